//! The shared cache, and shards.

use std::fs;
use std::process::Stdio;

use super::{bake, library, manifest, statuses, tree};
use crate::sandbox::Sandbox;

type Damage<'a> = &'a dyn Fn(&mut Vec<u8>);

fn entries(sandbox: &Sandbox) -> Vec<String> {
    tree(sandbox, "cache")
        .into_keys()
        .filter(|name| name.ends_with(".entry"))
        .map(|name| format!("cache/{name}"))
        .collect()
}

#[test]
fn shards_on_separate_checkouts_are_gathered_into_the_bytes_of_a_local_bake() {
    let gatherer = library(6);
    let cache = gatherer.path("cache").to_str().unwrap().to_owned();
    let mut shares = Vec::new();
    for shard in ["0/3", "1/3", "2/3"] {
        let checkout = library(6);
        if shard == "1/3" {
            // What is fresh on this machine must reach the cache too.
            bake(&checkout, &[]).exits(0);
        }
        let report = bake(&checkout, &["--shard", shard, "--cache", &cache]).exits(0).json();
        assert_eq!(report["atlases"], serde_json::json!([]));
        shares.push(report["materials"].as_array().unwrap().len());
    }
    assert!(shares.iter().sum::<usize>() == 6 && shares[1] > 0, "{shares:?}");

    assert_eq!(statuses(&bake(&gatherer, &["--cache", "cache"]).exits(0)).matches("cached").count(), 6);
    bake(&gatherer, &["--baked", "local"]).exits(0);
    assert_eq!(tree(&gatherer, "baked"), tree(&gatherer, "local"));
}

#[test]
fn shards_at_once_in_one_folder_lose_none_of_each_others_work() {
    let sandbox = library(12);
    let start = |index| {
        sandbox.command(&["bake", "--shard", &format!("{index}/6")]).stdout(Stdio::null()).spawn().unwrap()
    };
    for mut shard in (0..6).map(start).collect::<Vec<_>>() {
        assert!(shard.wait().unwrap().success());
    }
    assert_eq!(manifest(&sandbox)["materials"].as_object().unwrap().len(), 12);
    assert_eq!(statuses(&bake(&sandbox, &[]).exits(0)).matches("fresh").count(), 12);
    bake(&sandbox, &["--baked", "local"]).exits(0);
    assert_eq!(tree(&sandbox, "baked"), tree(&sandbox, "local"));
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let sandbox = library(1);
    bake(&sandbox, &["--cache", "cache"]).exits(0);
    let (cache, baked, entries) = (tree(&sandbox, "cache"), tree(&sandbox, "baked"), entries(&sandbox));
    let damages: [Damage; 5] = [
        &|entry| entry.clear(),
        &|entry| entry.truncate(entry.len() - 1),
        &|entry| *entry.last_mut().unwrap() ^= 1,
        &|entry| entry[130] ^= 1,
        &|entry| *entry = sandbox.read(&entries[0]),
    ];
    for (path, damage) in entries.iter().zip(damages).rev() {
        let mut entry = sandbox.read(path);
        damage(&mut entry);
        sandbox.write(path, entry);
        fs::remove_dir_all(sandbox.path("baked")).unwrap();
        assert_eq!(statuses(&bake(&sandbox, &["--cache", "cache"]).exits(0)), "m0 baked");
        assert_eq!((&tree(&sandbox, "cache"), &tree(&sandbox, "baked")), (&cache, &baked));
    }
    sandbox.write(&entries[0], "damaged");
    assert_eq!(statuses(&bake(&sandbox, &["--cache", "cache", "--verify"])), "m0 fresh");
    assert_eq!(tree(&sandbox, "cache"), cache);
}

#[test]
fn the_cache_serves_a_moved_material_but_not_other_settings() {
    let sandbox = library(2);
    bake(&sandbox, &["--cache", "cache"]).exits(0);
    fs::rename(sandbox.path("assets/m1_height.png"), sandbox.place("assets/walls/new_disp.png")).unwrap();
    sandbox.write("assets/m0.material.toml", "height_ratio = 0.1");
    assert_eq!(statuses(&bake(&sandbox, &["--cache", "cache"])), "m0 baked, walls/new cached");
    assert_eq!(statuses(&bake(&sandbox, &["--cache", "cache", "--force"])), "m0 baked, walls/new baked");
}

#[test]
fn trim_removes_what_was_used_longest_ago_and_no_other_file() {
    let sandbox = library(2);
    bake(&sandbox, &["m0", "--cache", "cache"]).exits(0);
    let used_later = entries(&sandbox);
    bake(&sandbox, &["--cache", "cache"]).exits(0);
    sandbox.write("cache/ab/notes.entry", "mine");
    std::thread::sleep(std::time::Duration::from_millis(20));
    assert_eq!(statuses(&bake(&sandbox, &["m0", "--cache", "cache", "--baked", "other"])), "m0 cached");

    let size: usize = used_later.iter().map(|entry| sandbox.read(entry).len()).sum();
    let report =
        sandbox.run(&["cache", "trim", "cache", "--max-size", &size.to_string(), "--json"]).exits(0).json();
    assert_eq!((&report["removed_entries"], &report["kept_bytes"]), (&4.into(), &size.into()));
    assert!(used_later.iter().all(|entry| sandbox.path(entry).exists()));
    sandbox.run(&["cache", "trim", "cache", "--max-size", "0"]).exits(0);
    assert_eq!(entries(&sandbox), ["cache/ab/notes.entry"]);
    sandbox.run(&["cache", "trim", "assets", "--max-size", "0"]).exits(2).says("not a relievo cache");
}

#[test]
fn a_newer_cache_is_refused_and_left_alone() {
    let sandbox = library(1);
    sandbox.write("cache/relievo-cache.json", r#"{"version": 2}"#);
    let before = tree(&sandbox, "cache");
    bake(&sandbox, &["--cache", "cache"]).exits(2).says("has version 2");
    sandbox.run(&["cache", "trim", "cache", "--max-size", "0"]).exits(2).says("has version 2");
    assert_eq!(tree(&sandbox, "cache"), before);
}

#[test]
fn a_cache_that_cannot_be_written_fails_no_material() {
    let sandbox = library(1);
    (0..=255).for_each(|folder| sandbox.write(&format!("cache/{folder:02x}"), "in the way"));
    sandbox.run(&["bake", "--cache", "cache"]).exits(0).says("warning").says("1 baked");
}

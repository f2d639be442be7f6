//! The manual's CI recipes, run as it prints them.

use super::{library, report};
use crate::lint::relief::{Maps, SOUND, height};
use crate::sandbox::Sandbox;
use crate::snapshots::{cases, files, write_scenario};

/// The `relievo` commands of the first code block under `heading`.
pub fn commands<'a>(page: &'a str, heading: &str) -> Vec<&'a str> {
    let block = page.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    assert_eq!(block.matches("actions/checkout").count(), block.matches("lfs: true").count());
    let lines = block.lines().map(|line| line.trim().trim_start_matches("- run: "));
    lines.filter_map(|line| line.strip_prefix("relievo ")).collect()
}

fn run(sandbox: &Sandbox, command: &str) -> crate::sandbox::Run {
    sandbox.run(&command.split(' ').collect::<Vec<_>>())
}

#[test]
fn the_ci_recipe_passes_a_sound_material_and_stops_at_an_inverted_height() {
    let [lint, test] = commands(include_str!("../../../docs/snapshots.md"), "## CI recipe")[..] else {
        panic!("the recipe has two commands");
    };
    let sandbox = Sandbox::new();
    SOUND.write(&sandbox, "a");
    write_scenario(&sandbox, "look", "a", "snapshot = false");
    run(&sandbox, lint).exits(0);
    run(&sandbox, test).exits(0);
    Maps { height: |u, v| 1.0 - height(u, v), ..SOUND }.write(&sandbox, "a");
    run(&sandbox, lint).exits(1).says("inverted-height");
}

#[test]
fn the_matrix_gathers_on_a_fresh_checkout_what_its_shards_uploaded() {
    let [shard, gather] = commands(include_str!("../../../docs/nightly.md"), "## A CI matrix")[..] else {
        panic!("the recipe has two commands");
    };
    let gatherer = library();
    for index in ["0", "1", "2", "3"] {
        let runner = library();
        run(&runner, &shard.replace("${{ matrix.index }}", index)).exits(0);
        files(&runner, "out").iter().for_each(|(path, bytes)| gatherer.write(&format!("out/{path}"), bytes));
    }
    run(&gatherer, gather).exits(0).says("6 materials: 6 cached");
    assert_eq!(cases(&report(&gatherer, "report")).len(), 8);
}

//! What is written, and that it is the same everywhere.

use super::{bake, levels, library, rough, save_rgb, tree};
use crate::sandbox::Sandbox;

#[test]
fn every_format_opens_in_both_containers_with_the_same_texels() {
    for (format, code) in
        [("r16", 1.0 / 65535.0), ("r8", 1.0 / 255.0), ("r16f", 1.0 / 2048.0), ("r32f", 2e-7), ("bc4", 0.25)]
    {
        let sandbox = Sandbox::new();
        for container in ["ktx2", "dds"] {
            sandbox.write_height(&format!("assets/in-{container}/a_height.png"), [37, 10], rough(0));
            sandbox.write(
                &format!("assets/in-{container}/a.material.toml"),
                format!("format = '{format}'\ncontainer = '{container}'"),
            );
        }
        bake(&sandbox, &[]).exits(0);
        let chain = levels(&sandbox, "in-ktx2/a/height.ktx2");
        assert_eq!(chain, levels(&sandbox, "in-dds/a/height.dds"));
        let sizes: Vec<_> = chain.iter().map(|level| (level.width, level.height)).collect();
        assert_eq!(sizes, [(37, 10), (18, 5), (9, 2), (4, 1), (2, 1), (1, 1)]);
        for (x, y) in (0..370).map(|index| (index % 37, index / 37)) {
            assert!((chain[0].at(x as usize, y as usize) - rough(0)(x, y)).abs() <= code / 2.0, "{format}");
        }
    }
}

#[test]
fn only_the_albedo_is_tagged_srgb() {
    let sandbox = library(1);
    bake(&sandbox, &[]).exits(0);
    for output in ["height", "min", "max", "normal", "albedo"] {
        let file = ktx2::Reader::new(sandbox.read(&format!("baked/m0/{output}.ktx2"))).unwrap();
        let expected =
            if output == "albedo" { ktx2::TransferFunction::SRGB } else { ktx2::TransferFunction::Linear };
        assert_eq!(file.transfer_function(), Some(expected), "{output}");
    }
}

#[test]
fn the_number_of_threads_and_the_memory_change_no_byte() {
    let sandbox = library(4);
    // Large enough to be decoded in several bands and compressed in several batches.
    sandbox.write_height("assets/large_height.png", [701, 450], rough(9));
    sandbox.write("assets/large.material.toml", "format = 'bc4'\noutputs = ['height']");
    bake(&sandbox, &["--jobs", "1", "--baked", "one"]).exits(0);
    bake(&sandbox, &["--jobs", "7", "--memory", "1M", "--baked", "seven"]).exits(0);
    assert_eq!(tree(&sandbox, "one"), tree(&sandbox, "seven"));
}

#[test]
fn a_height_is_the_same_streamed_and_held() {
    let sandbox = Sandbox::new();
    for name in ["streamed", "held"] {
        sandbox.write_height(&format!("assets/{name}_height.png"), [701, 801], rough(1));
    }
    sandbox.write("assets/held.material.toml", "outputs = ['max']");
    bake(&sandbox, &[]).exits(0);
    assert!(sandbox.read("baked/streamed/height.ktx2") == sandbox.read("baked/held/height.ktx2"));
}

/// Fails on a platform that rounds differently. A change that is meant must also raise the baker's version,
/// or caches will go on serving the old bytes.
#[test]
fn the_bytes_are_the_same_on_every_machine() {
    let sandbox = library(2);
    sandbox.write("assets/m0.material.toml", "encoding = 'srgb'\nformat = 'r32f'\nmax_size = 33");
    sandbox.write("assets/m1.material.toml", "format = 'bc4'\ncontainer = 'dds'\nnormalize = true");
    save_rgb(&sandbox, "assets/m2_normal.png", 30, |x, y| [100 + 2 * x as u8, 150 - (x * y / 20) as u8, 240]);
    sandbox.write(
        "assets/m2.material.toml",
        "height_from = 'normal'\nformat = 'r16f'\nwrap = ['clamp', 'repeat']",
    );
    bake(&sandbox, &[]).exits(0);
    let mut files = tree(&sandbox, "baked");
    files.remove("manifest.json");
    insta::assert_snapshot!(files.iter().map(|(name, hash)| format!("{hash} {name}\n")).collect::<String>());
}

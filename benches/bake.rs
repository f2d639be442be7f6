//! One 4096² 16-bit PNG to a mip chain, as whole processes, beside libvips.
//!
//!     cargo bench --bench bake [-- MAP.png]

mod common;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use common::{against, bake, median, random, seconds};
use image::{ImageBuffer, Luma};

const SIDE: u32 = 4096;
const RUNS: usize = 9;

type Map = ImageBuffer<Luma<u16>, Vec<u16>>;

fn main() {
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (project, source) = (scratch.path(), scratch.path().join("assets/wall_height.png"));
    fs::create_dir(project.join("assets")).unwrap();
    match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(own) => drop(fs::copy(own, &source).unwrap()),
        None => save(&bricks(), &source),
    }
    let map = image::open(&source).unwrap().into_luma16();
    println!(
        "{}×{} PNG of {} MiB, median of {RUNS} runs",
        map.width(),
        map.height(),
        fs::metadata(&source).unwrap().len() >> 20
    );

    let out = project.join("baked");
    let vips = || {
        let mut command = Command::new("vips");
        command.arg("tiffsave").arg(&source).arg(out.join("wall.tif"));
        command.args(["--pyramid", "--tile", "--depth", "onepixel"]);
        command
    };
    let ctt = |format: &str| {
        let mut command = Command::new("ctt");
        command.arg(&source).arg("-o").arg(out.join("wall.ktx2"));
        command.args(["--format", format, "--mipmap", "--input-color-space", "linear"]);
        command
    };
    let contenders: [(&str, &str, &dyn Fn() -> Command); 5] = [
        ("vips", "r16", &vips),
        ("ctt R16", "r16", &|| ctt("r16unorm")),
        ("ctt BC4", "bc4", &|| ctt("bc4")),
        ("relievo R16", "r16", &|| bake(project)),
        ("relievo BC4", "bc4", &|| bake(project)),
    ];
    let prepare = |format: &str| {
        let _ = fs::remove_dir_all(&out);
        fs::create_dir(&out).unwrap();
        fs::write(project.join("relievo.toml"), format!("defaults.format = \"{format}\"")).unwrap();
    };

    // In turns, so that a machine that slows down does so for all alike.
    let mut times = contenders.map(|_| Vec::new());
    for _ in 0..RUNS {
        for ((_, format, command), times) in contenders.iter().zip(&mut times) {
            prepare(format);
            times.extend(seconds(&mut command()));
        }
    }
    let times = times.map(|times| (!times.is_empty()).then(|| median(times)));
    let mut peaks = Vec::new();
    for ((name, format, command), time) in contenders.iter().zip(times) {
        prepare(format);
        peaks.push(time.and_then(|_| peak_mebibytes(&mut command())));
        let ratio =
            time.zip(times[0]).map_or(String::new(), |(time, vips)| format!("{:>6.2} × vips", time / vips));
        let peak = peaks[peaks.len() - 1].map_or(String::new(), |peak| format!("{peak:>6.0} MiB"));
        match time {
            Some(time) => println!("{name:<12}{:>7.0} ms{ratio}{peak}", time * 1e3),
            None => println!("{name:<12}not installed"),
        }
    }

    println!();
    if let [Some(vips), _, _, Some(r16), Some(bc4)] = times {
        against("R16, time over vips's", r16 / vips, 0.5);
        against("BC4, time over vips's", bc4 / vips, 0.9);
    }
    peaks[3].inspect(|&peak| against("R16, peak memory in MiB", peak, 40.0));
    against("BC4, RMSE of level 0 in 16-bit codes", bc4_rmse(&out.join("wall/height.ktx2"), &map), 130.0);
}

/// Bevelled bricks under fractal noise that reaches down to single texels, as a scan's does.
fn bricks() -> Map {
    let smooth = |t: f64| t * t * (3.0 - 2.0 * t);
    let octave = |x: u32, y: u32, number: u32| {
        let (cell, cells) = (1 << number, SIDE >> number);
        let corner = |dx, dy| random((x / cell + dx) % cells, (y / cell + dy) % cells, number) - 0.5;
        let [s, t] = [x, y].map(|along| smooth(f64::from(along % cell) / f64::from(cell)));
        let row = |dy| corner(0, dy) * (1.0 - s) + corner(1, dy) * s;
        (row(0) * (1.0 - t) + row(1) * t) * f64::from(cell).sqrt()
    };
    Map::from_fn(SIDE, SIDE, |x, y| {
        let v = f64::from(y) / f64::from(SIDE) * 16.0 + 0.3;
        let u = f64::from(x) / f64::from(SIDE) * 8.0 + 0.5 * (v.floor() % 2.0) + 0.2;
        let to_joint = (2.0 * u.fract().min(1.0 - u.fract())).min(v.fract().min(1.0 - v.fract()));
        let brick = smooth((to_joint * 20.0 - 1.0).clamp(0.0, 1.0))
            * (0.42 + 0.12 * random(u as u32 % 8, v as u32 % 16, 99));
        let noise: f64 = (0..10).map(|number| octave(x, y, number)).sum();
        Luma([((0.22 + brick + 0.0045 * noise) * 65535.0) as u16])
    })
}

/// With zlib's default effort, as paint programs save.
fn save(map: &Map, path: &Path) {
    use image::codecs::png::{CompressionType, FilterType, PngEncoder};
    let file = std::io::BufWriter::new(fs::File::create(path).unwrap());
    map.write_with_encoder(PngEncoder::new_with_quality(
        file,
        CompressionType::Level(6),
        FilterType::Adaptive,
    ))
    .unwrap();
}

/// The most resident memory of a process, where the system tells it under `/proc`.
fn peak_mebibytes(command: &mut Command) -> Option<f64> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?;
    let mut peak = None;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
        peak = kibibytes.or(peak);
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    peak.map(|kibibytes| kibibytes / 1024.0)
}

/// Decoded by the `ktx2` and `dds` crates, not by relievo.
fn bc4_rmse(baked: &Path, map: &Map) -> f64 {
    let file = ktx2::Reader::new(fs::read(baked).unwrap()).unwrap();
    let mut blocks = file.levels().next().unwrap().data;
    let mut decoded = vec![0f32; map.len()];
    let size = dds::Size::new(map.width(), map.height());
    let view =
        dds::ImageViewMut::new(bytemuck::cast_slice_mut(&mut decoded), size, dds::ColorFormat::GRAYSCALE_F32);
    dds::decode(&mut blocks, view.unwrap(), dds::Format::BC4_UNORM, &dds::DecodeOptions::default()).unwrap();
    let errors = decoded
        .iter()
        .zip(map.iter())
        .map(|(&decoded, &code)| f64::from(decoded) * 65535.0 - f64::from(code));
    (errors.map(|error| error * error).sum::<f64>() / map.len() as f64).sqrt()
}

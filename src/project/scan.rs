//! Lists the images and material files under the assets folder.

use std::collections::BTreeMap;
use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::material::Source;
use super::{MATERIAL_SUFFIX, OUTPUT_MARK, Project, naming};
use crate::diagnostic::{Diagnostic, Result};

/// Readable formats, in the order in which to take two files that differ in nothing else.
const EXTENSIONS: [&str; 13] =
    ["exr", "r32", "tif", "tiff", "r16", "raw", "png", "psd", "psb", "tga", "dds", "jpg", "jpeg"];
/// Images that cannot be read. They are listed, so that nobody waits for them in vain.
const FOREIGN_EXTENSIONS: [&str; 12] =
    ["avif", "bmp", "gif", "hdr", "heic", "jxl", "kra", "ktx", "ktx2", "pgm", "webp", "xcf"];

#[derive(Default)]
pub struct Listing {
    /// By path from the assets folder, which itself is "".
    pub folders: BTreeMap<String, Folder>,
    pub foreign: Vec<String>,
    pub unreadable: Vec<(String, Diagnostic)>,
}

#[derive(Default)]
pub struct Folder {
    pub images: Vec<Image>,
    /// Each material file's name without the suffix, and its path.
    pub material_files: Vec<(String, PathBuf)>,
}

pub struct Image {
    pub source: Source,
    pub stem: String,
    /// Lower is better.
    pub format_rank: usize,
}

impl Image {
    pub fn is_raw_terrain(&self) -> bool {
        matches!(EXTENSIONS[self.format_rank], "r16" | "r32" | "raw")
    }
}

/// Whether a file or folder of this name is hidden, or is litter from an editor, an archiver or a file server.
fn is_passed_over(name: &str) -> bool {
    name.starts_with(['.', '~'])
        || name.ends_with('~')
        || matches!(name, "__MACOSX" | "@eaDir" | "$RECYCLE.BIN")
}

pub fn list(project: &Project) -> Result<Listing> {
    let assets = &project.assets;
    std::fs::read_dir(assets).map_err(|error| {
        Diagnostic::io("read the assets folder", assets, error)
            .with_help("start a project with `relievo init`, or name the folder with -C or --assets")
    })?;
    let outputs: Vec<PathBuf> =
        project.output_folders().filter_map(|path| path.canonicalize().ok()).collect();
    let is_output = |entry: &DirEntry| {
        let is_entry = |output: &PathBuf| {
            output.file_name() == Some(entry.file_name())
                && entry.path().canonicalize().is_ok_and(|path| path == *output)
        };
        entry.file_type().is_dir()
            && (outputs.iter().any(is_entry) || entry.path().join(OUTPUT_MARK).exists())
    };
    let walk = WalkDir::new(assets).follow_links(true).min_depth(1).into_iter();
    let mut listing = Listing::default();
    for entry in
        walk.filter_entry(|entry| !is_passed_over(&entry.file_name().to_string_lossy()) && !is_output(entry))
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => listing.add(assets, entry.into_path()),
            Ok(_) => {}
            Err(error) => match (error.path(), error.io_error()) {
                // A link to nothing: reading it will say so.
                (Some(path), Some(cause)) if cause.kind() == NotFound && path.is_symlink() => {
                    listing.add(assets, path.into())
                }
                // A file that an editor has just renamed.
                (_, Some(cause)) if cause.kind() == NotFound => {}
                (Some(path), Some(cause)) => {
                    listing.unreadable.push((relative(assets, path), Diagnostic::io("read", path, cause)));
                }
                // A link back to a folder that is being listed already.
                _ => {}
            },
        }
    }
    for folder in listing.folders.values_mut() {
        folder.images.sort_by(|a, b| a.source.name.cmp(&b.source.name));
        folder.material_files.sort();
    }
    Ok(listing)
}

impl Listing {
    fn add(&mut self, assets: &Path, path: PathBuf) {
        let name = relative(assets, &path);
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", &name));
        let lower = file.to_ascii_lowercase();
        if lower.starts_with('.') {
            return;
        }
        if let Some(stem) = lower.strip_suffix(MATERIAL_SUFFIX) {
            let entry = (file[..stem.len()].to_owned(), path);
            self.folders.entry(folder.into()).or_default().material_files.push(entry);
            return;
        }
        let Some((stem, extension)) = lower.rsplit_once('.') else { return };
        let stem = &file[..stem.len()];
        let in_previews = || {
            let parent = folder.rsplit('/').next().unwrap_or(folder).to_ascii_lowercase();
            matches!(&*parent, "previews" | "thumbs" | "thumbnails")
        };
        if naming::is_preview_or_backup(stem) || in_previews() {
            return;
        }
        if let Some(format_rank) = EXTENSIONS.iter().position(|known| *known == extension) {
            let image = Image { stem: stem.into(), source: Source { path, name: name.clone() }, format_rank };
            self.folders.entry(folder.into()).or_default().images.push(image);
        } else if FOREIGN_EXTENSIONS.contains(&extension) {
            self.foreign.push(name);
        }
    }
}

fn relative(assets: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(assets).unwrap_or(path).iter().map(|part| part.to_string_lossy());
    naming::composed(&parts.collect::<Vec<_>>().join("/"))
}

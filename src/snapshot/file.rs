//! A snapshot on disk: an 8-bit RGB PNG, with its provenance as JSON in one text chunk.

use std::io::{self, Cursor};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Provenance;
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result};
use crate::plane::Picture;

const VERSION: u32 = 1;
const KEYWORD: &str = "relievo";
/// Pixels; no adapter renders more. Keeps a damaged header from claiming the machine's memory.
const LARGEST_SIDE: u32 = 16_384;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub picture: Picture,
    /// `None` where another program, such as a PNG optimiser, dropped the chunk.
    pub provenance: Option<Provenance>,
}

/// How hard to compress.
#[derive(Clone, Copy)]
pub enum Effort {
    /// For pictures that are looked at and thrown away.
    Quick,
    /// For pictures that go into version control.
    Compact,
}

#[derive(Serialize, Deserialize)]
struct Chunk<T> {
    version: u32,
    #[serde(flatten)]
    provenance: T,
}

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

impl Snapshot {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(bytes) = read_if_present(path)? else { return Ok(None) };
        let mut reader = open(&bytes).map_err(|error| unreadable(path, &bytes, &error))?;
        let provenance = provenance(&reader).map_err(|error| error.in_file(path))?;
        let picture = decode(&mut reader).map_err(|error| unreadable(path, &bytes, &error))?;
        Ok(Some(Self { picture, provenance }))
    }
}

/// Fails if a newer relievo wrote the file at `path`, which must then be left as it is.
pub(super) fn refuse_newer(path: &Path) -> Result<()> {
    if let Some(bytes) = read_if_present(path)?
        && let Ok(reader) = open(&bytes)
    {
        provenance(&reader).map_err(|error| error.in_file(path))?;
    }
    Ok(())
}

pub fn write_png(
    path: &Path,
    picture: &Picture,
    provenance: Option<&Provenance>,
    effort: Effort,
) -> Result<()> {
    atomic::write_with(path, |file| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width as u32, picture.height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(match effort {
            Effort::Quick => png::Compression::Fast,
            Effort::Compact => png::Compression::High,
        });
        if let Some(provenance) = provenance {
            let chunk = serde_json::to_string(&Chunk { version: VERSION, provenance })?;
            encoder.add_itxt_chunk(KEYWORD.into(), chunk)?;
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&rgb(picture))?;
        writer.finish()?;
        io::Write::write_all(file, &bytes)
    })
}

pub(super) fn rgb(picture: &Picture) -> Vec<u8> {
    picture.map(|[r, g, b, _]| [r, g, b]).texels.into_flattened()
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(|error| Diagnostic::io("read", path, error)),
    }
}

fn open(bytes: &[u8]) -> io::Result<Reader<'_>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    Ok(decoder.read_info()?)
}

fn provenance(reader: &Reader) -> Result<Option<Provenance>> {
    let chunk = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD);
    let Some(text) = chunk.and_then(|chunk| chunk.get_text().ok()) else { return Ok(None) };
    match serde_json::from_str::<Chunk<Option<Provenance>>>(&text) {
        Ok(Chunk { version, .. }) if version > VERSION => Err(Diagnostic::new(format!(
            "this snapshot has format version {version}, and this relievo knows only up to {VERSION}"
        ))
        .with_help("upgrade relievo; the file is left as it is")),
        other => Ok(other.ok().and_then(|chunk| chunk.provenance)),
    }
}

/// Takes grey, palette and alpha forms as well: optimisers choose them for the same pixels.
fn decode(reader: &mut Reader) -> io::Result<Picture> {
    let (width, height) = reader.info().size();
    let size = reader.output_buffer_size().filter(|_| width.max(height) <= LARGEST_SIDE);
    let mut samples =
        vec![0; size.ok_or_else(|| io::Error::other(format!("it claims {width}×{height} pixels")))?];
    let pixels = match reader.next_frame(&mut samples)?.color_type.samples() {
        3 => samples.as_chunks().0.iter().map(|&[r, g, b]| [r, g, b, 255]).collect(),
        4 => samples.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b, 255]).collect(),
        channels => samples.iter().step_by(channels).map(|&grey| [grey, grey, grey, 255]).collect(),
    };
    reader.finish()?;
    Ok(Picture::new(width as usize, height as usize, pixels))
}

fn unreadable(path: &Path, bytes: &[u8], error: &io::Error) -> Diagnostic {
    if bytes.starts_with(b"version https://git-lfs") {
        return Diagnostic::new("this snapshot is a Git LFS pointer, not a picture")
            .in_file(path)
            .with_help("run `git lfs pull`");
    }
    Diagnostic::new(format!("this snapshot is not a readable PNG: {error}")).in_file(path).with_help(
        "restore it from version control, or delete it and run `relievo test` and `relievo accept`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gradient() -> Picture {
        Picture::from_fn(9, 5, |x, y| [x as u8 * 20, y as u8 * 40, 7, 255])
    }

    #[test]
    fn picture_and_provenance_survive_and_other_readers_see_a_plain_png() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        let provenance =
            Provenance { scenario: [("material".into(), "壁".into())].into(), ..Default::default() };
        write_png(&path, &gradient(), Some(&provenance), Effort::Compact).unwrap();
        let expected = Snapshot { picture: gradient(), provenance: Some(provenance) };
        assert_eq!(Snapshot::read(&path), Ok(Some(expected)));
        assert_eq!(image::open(&path).unwrap().into_bytes(), rgb(&gradient()));
    }

    #[test]
    fn an_optimised_snapshot_keeps_its_pixels() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        image::GrayImage::from_fn(2, 1, |x, _| image::Luma([x as u8 * 9])).save(&path).unwrap();
        let picture = Picture::new(2, 1, vec![[0, 0, 0, 255], [9, 9, 9, 255]]);
        assert_eq!(Snapshot::read(&path), Ok(Some(Snapshot { picture, provenance: None })));
    }

    #[test]
    fn a_file_cut_off_anywhere_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.png");
        write_png(&path, &gradient(), None, Effort::Quick).unwrap();
        let whole = std::fs::read(&path).unwrap();
        for length in 0..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert!(Snapshot::read(&path).is_err(), "{length} bytes");
        }
    }
}

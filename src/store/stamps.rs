//! Remembers the hash of each file beside its size and times, so that an unchanged file is never read again.
//!
//! This is only a memo. Losing it costs one reading of every file, and no bake.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use super::hash::hash_stream;

/// When a file is read to learn its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reread {
    /// A file whose stamp has changed is an error.
    Never,
    IfStampChanged,
    Always,
}

/// What the file system says about a file without opening it. Times are nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    length: u64,
    modified: u64,
    /// On Unix, the time of the last change of any kind, which no program can set back.
    changed: u64,
    /// Tells a file from one that replaced it: its inode, or the time of its creation.
    identity: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        fs::metadata(path).map(|metadata| Self::from(&metadata))
    }

    /// Whether a write after `now` would have to change this stamp. File times advance in ticks: of up to
    /// 16 ms where they have fractions, and up to 2 s where they do not.
    fn is_settled(&self, now: SystemTime) -> bool {
        const SECOND: u64 = 1_000_000_000;
        let tick = if self.changed.is_multiple_of(SECOND) { 2 * SECOND } else { SECOND / 50 };
        self.changed.saturating_add(tick) < nanoseconds(now)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(u64::MAX, nanoseconds);
        #[cfg(unix)]
        let (changed, identity) = {
            use std::os::unix::fs::MetadataExt;
            (
                (metadata.ctime() as u64).wrapping_mul(1_000_000_000) + metadata.ctime_nsec() as u64,
                metadata.ino(),
            )
        };
        #[cfg(not(unix))]
        let (changed, identity) = (modified, metadata.created().map_or(0, nanoseconds));
        Self { length: metadata.len(), modified, changed, identity }
    }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}

/// Stamps and hashes of the files under one folder, by relative path.
#[derive(Default)]
pub struct Stamps {
    known: RwLock<HashMap<String, (Stamp, String)>>,
    unsaved: AtomicBool,
}

impl Stamps {
    /// A file that starts otherwise is ignored.
    const FIRST_LINE: &str = "relievo stamps 1";

    pub fn hash(&self, name: &str, path: &Path, reread: Reread) -> io::Result<String> {
        if reread != Reread::Always {
            let stamp = Stamp::of(path)?;
            if let Some((_, hash)) = self.known.read().unwrap().get(name).filter(|known| known.0 == stamp) {
                return Ok(hash.clone());
            }
        }
        if reread == Reread::Never {
            return Err(io::Error::other("its hash is not known"));
        }
        let (now, file) = (SystemTime::now(), File::open(path)?);
        let stamp = Stamp::from(&file.metadata()?);
        let (hash, _) = hash_stream(file)?;
        if stamp.is_settled(now) {
            self.remember(name, stamp, &hash);
        } else {
            self.known.write().unwrap().remove(name);
        }
        Ok(hash)
    }

    pub fn remember(&self, name: &str, stamp: Stamp, hash: &str) {
        self.known.write().unwrap().insert(name.to_owned(), (stamp, hash.to_owned()));
        self.unsaved.store(true, Ordering::Relaxed);
    }

    pub fn is_unsaved(&self) -> bool {
        self.unsaved.load(Ordering::Relaxed)
    }

    /// Adds what `file` knows; of two stamps for one name, the later stays.
    pub fn load(&self, file: &Path) {
        let text = fs::read_to_string(file).unwrap_or_default();
        let Some(lines) = text.strip_prefix(Self::FIRST_LINE).and_then(|rest| rest.strip_prefix('\n')) else {
            return;
        };
        let mut known = self.known.write().unwrap();
        known.reserve(lines.len() / 100);
        for (name, stamp, hash) in lines.lines().filter_map(parse_line) {
            let entry = known.entry(name.to_owned()).or_insert_with(|| (stamp, hash.to_owned()));
            if stamp.changed > entry.0.changed {
                *entry = (stamp, hash.to_owned());
            }
        }
    }

    /// The text that `load` reads, for the names that `keep` accepts.
    pub fn to_text(&self, keep: impl Fn(&str) -> bool) -> String {
        let known = self.known.read().unwrap();
        let kept = known.iter().filter(|(name, _)| !name.contains(['\n', '\r']) && keep(name));
        let lines = kept.map(|(name, (Stamp { length, modified, changed, identity }, hash))| {
            format!("{hash} {length:x} {modified:x} {changed:x} {identity:x} {name}\n")
        });
        [format!("{}\n", Self::FIRST_LINE)].into_iter().chain(lines).collect()
    }
}

fn parse_line(line: &str) -> Option<(&str, Stamp, &str)> {
    let mut fields = line.splitn(6, ' ');
    let hash = fields.next()?;
    let mut number = || u64::from_str_radix(fields.next()?, 16).ok();
    let stamp = Stamp { length: number()?, modified: number()?, changed: number()?, identity: number()? };
    Some((fields.next()?, stamp, hash))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_stamp_is_trusted_only_once_its_tick_has_passed() {
        let is_settled = |changed_ms: u64, now_ms| {
            let stamp = Stamp { length: 1, modified: 0, changed: changed_ms * 1_000_000, identity: 1 };
            stamp.is_settled(UNIX_EPOCH + Duration::from_millis(now_ms))
        };
        assert!(!is_settled(5_001, 5_016));
        assert!(is_settled(5_001, 5_030));
        // A file system that counts whole seconds.
        assert!(!is_settled(5_000, 6_900));
        assert!(is_settled(5_000, 7_100));
        // A server whose clock is ahead.
        assert!(!is_settled(9_001, 5_000));
    }

    #[test]
    fn a_remembered_hash_spares_the_reading_unless_asked() {
        let folder = tempfile::tempdir().unwrap();
        let (path, memo) = (folder.path().join("a b.png"), folder.path().join("memo"));
        fs::write(&path, "texels").unwrap();
        let first = Stamps::default();
        first.remember("a b.png", Stamp::of(&path).unwrap(), "remembered");
        fs::write(&memo, first.to_text(|_| true)).unwrap();

        let second = Stamps::default();
        second.load(&memo);
        assert_eq!(second.hash("a b.png", &path, Reread::IfStampChanged).unwrap(), "remembered");
        assert_eq!(
            second.hash("a b.png", &path, Reread::Always).unwrap(),
            blake3::hash(b"texels").to_hex()[..32]
        );
    }
}

use std::fs;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use notify::event::Flag;
use notify::{Event, EventKind};

use super::batch::Batch;
use super::*;

struct Watched {
    /// Dropped first, since Windows cannot remove a folder that is watched.
    watcher: Watcher,
    folder: tempfile::TempDir,
    notices: Receiver<Notice>,
}

impl Watched {
    fn start(poll: Option<Duration>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        fs::create_dir_all(at("assets/baked")).unwrap();
        let targets = Targets {
            trees: vec![at("assets"), at("later/scenarios")],
            entries: vec![at("relievo.toml")],
            ignored: vec![at("assets/baked")],
        };
        let (sender, notices) = mpsc::channel();
        let watcher = Watcher::start(targets, poll, move |notice| drop(sender.send(notice)));
        Self { folder, watcher, notices }
    }

    fn both_ways() -> [Self; 2] {
        [None, Some(Duration::from_millis(10))].map(Self::start)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), name).unwrap();
    }

    /// Everything reported up to the batch that names `name` itself, or with `or_above` a folder above it.
    fn until(&self, name: &str, or_above: bool) -> BTreeSet<PathBuf> {
        let (wanted, mut all) = (self.path(name), BTreeSet::new());
        while !all.iter().any(|path| *path == wanted || or_above && wanted.starts_with(path)) {
            match self.notices.recv_timeout(Duration::from_secs(20)) {
                Ok(Notice::Changed(paths)) => all.extend(paths),
                other => panic!("waiting for {name}: {other:?} after {all:?}"),
            }
        }
        all
    }
}

#[test]
fn outputs_hidden_files_and_strangers_are_not_reported() {
    for watched in Watched::both_ways() {
        for name in ["assets/baked/x.ktx2", "assets/.git/index", "notes.txt", "relievo.toml"] {
            watched.write(name);
        }
        assert_eq!(watched.until("relievo.toml", false), BTreeSet::from([watched.path("relievo.toml")]));
    }
}

#[test]
fn folders_that_come_later_or_are_replaced_are_watched() {
    for watched in Watched::both_ways() {
        watched.write("later/scenarios/a.toml");
        watched.until("later/scenarios/a.toml", true);
        watched.write("later/scenarios/b.toml");
        watched.until("later/scenarios/b.toml", false);

        watched.write("new/a.png");
        fs::rename(watched.path("assets"), watched.path("old")).unwrap();
        fs::rename(watched.path("new"), watched.path("assets")).unwrap();
        watched.until("assets/a.png", true);
        watched.write("assets/b.png");
        watched.until("assets/b.png", false);
    }
}

#[test]
fn an_overflow_reports_every_target_and_watching_goes_on() {
    let watched = Watched::start(None);
    let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
    watched.watcher.0.send(Signal::Event(Ok(overflow))).unwrap();
    let everything = ["assets", "later/scenarios", "relievo.toml"].map(|name| watched.path(name));
    assert_eq!(watched.until("assets", false), BTreeSet::from(everything));
    watched.write("assets/a.png");
    watched.until("assets/a.png", false);
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_watched_where_it_really_is() {
    for watched in Watched::both_ways() {
        watched.write("library/a.png");
        std::os::unix::fs::symlink(watched.path("library/a.png"), watched.path("assets/a.png")).unwrap();
        watched.until("assets/a.png", false);
        fs::write(watched.path("library/a.png"), "repainted").unwrap();
        watched.until("assets/a.png", false);
    }
}

#[test]
fn a_batch_waits_for_an_open_file_but_not_for_ever() {
    let start = Instant::now();
    let mut batch = Batch::default();
    assert_eq!(batch.due(), None);
    batch.add("a".into(), true, start);
    let while_open = batch.due().unwrap();
    batch.add("a".into(), false, start);
    assert!(batch.due().unwrap() < while_open);
    let much_later = start + Duration::from_secs(5);
    batch.add("log".into(), true, much_later);
    assert!(batch.due().unwrap() < much_later);
}

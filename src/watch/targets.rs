//! What to watch.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// None of these has to exist yet, and any may be removed or replaced while it is watched.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// Folders, with all that is under them.
    pub trees: Vec<PathBuf>,
    /// Single names. Of a folder, only its coming and going is noticed.
    pub entries: Vec<PathBuf>,
    /// Folders under the trees whose contents do not count.
    pub ignored: Vec<PathBuf>,
}

impl Targets {
    pub(super) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.trees.iter().chain(&self.entries)
    }

    /// Everything under the trees that counts, through links.
    pub(super) fn walk(&self) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
        self.trees.iter().flat_map(move |tree| {
            let counts = move |entry: &DirEntry| self.counts(tree, entry.path());
            WalkDir::new(tree).follow_links(true).into_iter().filter_entry(counts)
        })
    }

    /// Hidden names are left out: they are version control, editors' locks and unfinished saves.
    pub(super) fn counts(&self, tree: &Path, path: &Path) -> bool {
        let is_hidden = |below: &Path| below.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        path.strip_prefix(tree).is_ok_and(|below| !is_hidden(below))
            && !self.ignored.iter().any(|folder| path.starts_with(folder) && !tree.starts_with(folder))
    }
}

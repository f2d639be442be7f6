//! A report folder: `index.html`, `report.json`, `junit.xml`, and the pictures that they name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{CaseResult, Report, View, page, write_junit};
use crate::atomic;
use crate::diagnostic::{Diagnostic, Result};
use crate::plane::Picture;
use crate::project::mark_if_new;
use crate::scenario::CaseId;
use crate::snapshot::{Effort, Provenance, Snapshot, write_png};

const DOCUMENT: &str = "report.json";
const PAGE: &str = "index.html";
const JUNIT: &str = "junit.xml";
const PICTURES: &str = "pictures";

#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    /// A folder to write a report in, and the report that it holds now, if any.
    pub fn create(root: &Path) -> Result<(Self, Option<Report>)> {
        let folder = Self { root: root.into() };
        let elsewhere = "give the report a folder of its own";
        if root.join(DOCUMENT).exists() {
            let previous = Report::read(&root.join(DOCUMENT)).map_err(|error| {
                error.with_help(format!("it is left as it is; remove it, or {elsewhere}"))
            })?;
            return Ok((folder, Some(previous)));
        }
        if let Some(taken) = [PAGE, JUNIT].map(|name| root.join(name)).into_iter().find(|path| path.exists())
        {
            return Err(Diagnostic::new("a report would overwrite this file")
                .in_file(taken)
                .with_help(elsewhere));
        }
        let is_new = !root.exists();
        mark_if_new(root)?;
        if is_new {
            atomic::write(&root.join(".gitignore"), b"*\n")?;
        }
        Ok((folder, None))
    }

    /// A report that was written earlier. `path` is its folder or its JSON file.
    pub fn open(path: &Path) -> Result<(Self, Report)> {
        let document = if path.is_dir() { path.join(DOCUMENT) } else { path.into() };
        let report = Report::read(&document)?;
        Ok((Self { root: document.parent().unwrap_or(path).into() }, report))
    }

    /// The web page of a report in the folder `root`.
    pub fn page(root: &Path) -> PathBuf {
        root.join(PAGE)
    }

    /// The report folders directly inside `path`; or `path` itself, unless it is a folder with no report.
    pub fn within(path: &Path) -> Vec<PathBuf> {
        let holds_report = |path: &Path| path.join(DOCUMENT).is_file();
        match fs::read_dir(path) {
            Ok(entries) if !holds_report(path) => {
                let mut folders: Vec<_> =
                    entries.flatten().map(|entry| entry.path()).filter(|path| holds_report(path)).collect();
                folders.sort();
                folders
            }
            _ => vec![path.into()],
        }
    }

    /// Writes a picture and lists it in `case`.
    pub fn add_picture(
        &self,
        case: &mut CaseResult,
        view: View,
        picture: &Picture,
        provenance: Option<&Provenance>,
    ) -> Result<()> {
        write_png(&self.path(&case.id, view), picture, provenance, Effort::Quick)?;
        case.pictures.insert(view, link(&case.id, view));
        Ok(())
    }

    pub fn copy_pictures(
        &self,
        from: &Self,
        case: &mut CaseResult,
        views: impl Iterator<Item = View>,
    ) -> Result<()> {
        for view in views {
            let source = from.path(&case.id, view);
            let bytes = fs::read(&source).map_err(|error| Diagnostic::io("read", &source, error))?;
            atomic::write(&self.path(&case.id, view), &bytes)?;
            case.pictures.insert(view, link(&case.id, view));
        }
        Ok(())
    }

    /// A case's render, as `accept` takes it.
    pub fn render(&self, case: &CaseId) -> Result<Snapshot> {
        let path = self.path(case, View::New);
        Snapshot::read(&path)?.ok_or_else(|| {
            Diagnostic::new("the report lacks this render")
                .in_file(path)
                .with_help("fetch the whole report folder")
        })
    }

    /// Writes the documents, and removes the pictures that only the `previous` report had.
    pub fn write(&self, report: &Report, previous: Option<&Report>) -> Result<()> {
        // First, because it is what marks the other files as relievo's own.
        atomic::write_with(&self.root.join(DOCUMENT), |file| {
            std::io::Write::write_all(file, &serde_json::to_vec_pretty(report)?)
        })?;
        write_junit(report, &self.root.join(JUNIT))?;
        atomic::write(&Self::page(&self.root), page::render(report).as_bytes())?;

        let folded = |path: &PathBuf| path.to_string_lossy().to_lowercase();
        let kept: HashSet<_> = self.paths(report).map(|path| folded(&path)).collect();
        for stale in
            previous.into_iter().flat_map(|old| self.paths(old)).filter(|path| !kept.contains(&folded(path)))
        {
            // One that stays behind costs only its space.
            let _ = fs::remove_file(stale);
        }
        Ok(())
    }

    fn paths<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = PathBuf> {
        report.cases.iter().flat_map(|case| case.pictures.keys().map(|&view| self.path(&case.id, view)))
    }

    /// Made from the case's name, never from a path that a report states, so it cannot leave the folder.
    fn path(&self, case: &CaseId, view: View) -> PathBuf {
        self.root.join(link(case, view))
    }
}

fn link(case: &CaseId, view: View) -> String {
    let extension = match view {
        View::New => "new.png",
        View::Exact => "exact.png",
        View::Accepted => "accepted.png",
        View::Difference => "difference.png",
        View::Flip => "flip.png",
    };
    format!("{PICTURES}/{}", case.file(extension).to_string_lossy().replace('\\', "/"))
}

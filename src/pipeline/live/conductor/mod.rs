//! The thread that follows the files: it reads the project again, bakes, packs and exports.

mod baking;
mod reading;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

use super::agenda::Adapter;
use super::survey::Changes;
use super::world::{Losses, World};
use super::{Event, Options, Shared, Survey, Topic, inspector, lock, scenario_file};
use crate::diagnostic::{Diagnostic, Result};
use crate::pipeline::Cancel;
use crate::pipeline::bake::Baker;
use crate::project::Project;
use crate::scenario::Scene;
use crate::watch::{Notice, Targets, Watcher};

/// How long a file may be absent before it counts as deleted. Many programs save by removing the old file
/// and then renaming the new one.
const GRACE: Duration = Duration::from_secs(1);

pub enum Errand {
    Notice(Notice),
    Fix(String),
    Save(Box<Scene>),
    Restore(Losses),
    Rerun,
    Stop,
}

pub struct Conductor {
    shared: Arc<Shared>,
    options: Options,
    errands: Sender<Errand>,
    watcher: Option<(Targets, Watcher)>,
    baker: Baker,
    world: World,
    /// Atlases and exports may be behind. It stays set when a newer save cuts a batch short.
    is_unfinished: bool,
    problems: BTreeMap<Topic, Vec<Diagnostic>>,
}

impl Conductor {
    pub fn new(shared: Arc<Shared>, survey: Survey, options: Options, errands: Sender<Errand>) -> Self {
        let (baker, world) = (Baker::new(&survey.project), World::new(survey));
        Self {
            shared,
            options,
            errands,
            watcher: None,
            baker,
            world,
            is_unfinished: true,
            problems: BTreeMap::new(),
        }
    }

    pub fn run(mut self, inbox: &Receiver<Errand>) {
        self.watch();
        self.announce(None, &Changes::default());
        // Whatever was saved between the first reading and the first watch is caught by reading again.
        let Project { assets, scenarios, .. } = &*self.world.survey.project;
        let mut next = Some(Changes([assets.clone(), scenarios.clone()].into()));
        while let Some(changes) = next {
            self.resurvey(&changes);
            self.catch_up();
            next = self.collect(inbox);
        }
    }

    /// Waits for the next batch of changes, and runs errands meanwhile. `None`: stop.
    fn collect(&mut self, inbox: &Receiver<Errand>) -> Option<Changes> {
        let mut changes = Changes::default();
        let mut errand = inbox.recv().ok();
        let (mut deadline, mut remains) = (Instant::now() + GRACE, None);
        loop {
            let errands: Vec<Errand> = {
                let mut cancel = lock(&self.shared.cancel);
                *cancel = Cancel::default();
                errand.into_iter().chain(inbox.try_iter()).collect()
            };
            for errand in errands {
                match errand {
                    Errand::Notice(Notice::Changed(paths)) => changes.0.extend(paths),
                    Errand::Notice(Notice::FellBackToPolling(why)) => {
                        let problem = Diagnostic::new(format!(
                            "the system sends no file events ({why}), so folders are polled"
                        ));
                        self.report(Topic::Watcher, vec![problem.with_help("`relievo doctor` says more")]);
                    }
                    Errand::Fix(name) => {
                        self.shared.emit(Event::Reply(inspector::fix(&self.world.survey.project, &name)))
                    }
                    Errand::Save(scene) => {
                        let saved = scenario_file::save(&self.world.survey.project, &scene);
                        self.shared.emit(saved.map_or_else(|error| Event::Reply(Err(error)), Event::Saved));
                    }
                    Errand::Restore(Losses { materials, pages }) => {
                        self.world.unbaked.extend(materials);
                        if pages {
                            self.world.unpacked = None;
                        }
                    }
                    Errand::Rerun => {
                        changes.0.insert(self.world.survey.project_file());
                        self.shared.update(|agenda| {
                            if agenda.adapter == Adapter::Missing {
                                agenda.adapter = Adapter::Wanted;
                            }
                            agenda.is_baking = true;
                            agenda.outdate_all();
                        });
                    }
                    Errand::Stop => return None,
                }
            }
            if self.world.survey.misses_the_manifest(&changes) {
                // A bake must not race whoever is deleting the folder: wait until it has stopped shrinking.
                let entries = WalkDir::new(&self.world.survey.project.baked).into_iter().count();
                if remains.replace(entries).is_some_and(|before| entries < before) {
                    deadline = Instant::now() + GRACE;
                }
            } else if !self.world.survey.misses_a_file(&changes) {
                return Some(changes);
            }
            let Some(wait) = deadline.checked_duration_since(Instant::now()) else { return Some(changes) };
            errand = inbox.recv_timeout(wait).ok();
        }
    }

    fn attempt<T>(&mut self, topic: Topic, result: Result<T>) -> Option<T> {
        self.report(topic, result.as_ref().err().into_iter().cloned().collect());
        result.ok()
    }

    fn report(&mut self, topic: Topic, problems: Vec<Diagnostic>) {
        let before = if problems.is_empty() {
            self.problems.remove(&topic)
        } else {
            self.problems.insert(topic.clone(), problems.clone())
        };
        if before.unwrap_or_default() != problems {
            self.shared.emit(Event::Problems(topic, problems));
        }
    }
}

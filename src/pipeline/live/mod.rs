//! The pipeline that keeps running: it redoes what each save outdates, and tells a view about it.
//!
//! Three threads share an [`Agenda`], so that none waits for another's work: `conductor` reads the project
//! and bakes, `studio` renders and judges, and `inspector` lints.

mod agenda;
mod conductor;
mod decisions;
mod event;
mod inspector;
mod scenario_file;
mod studio;
mod survey;
#[cfg(test)]
mod tests;
mod world;

use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use agenda::Agenda;
use conductor::{Conductor, Errand};
pub use event::{Decision, Event, Focus, Preview, Request, Topic};
pub use survey::Survey;

use super::Cancel;
use crate::diagnostic::Diagnostic;
use crate::project::Overrides;

#[derive(Clone, Default)]
pub struct Options {
    pub overrides: Overrides,
    pub adapter: Option<String>,
    /// List the folders at this interval instead of relying on the system's events.
    pub poll: Option<Duration>,
}

/// Runs until it is dropped.
pub struct Live {
    shared: Arc<Shared>,
    errands: Sender<Errand>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    agenda: Mutex<Agenda>,
    changed: Condvar,
    /// Of the bake in progress.
    cancel: Mutex<Cancel>,
    on_event: Box<dyn Fn(Event) + Send + Sync>,
}

impl Live {
    /// `on_event` is called from several threads, at times under a lock: it must only pass the event on.
    pub fn start(survey: Survey, options: Options, on_event: impl Fn(Event) + Send + Sync + 'static) -> Self {
        let shared = Shared::new(on_event);
        let (errands, inbox) = mpsc::channel();
        let (adapter, sender, restorer) = (options.adapter.clone(), errands.clone(), errands.clone());
        let threads = vec![
            shared.spawn(move |shared| Conductor::new(shared, survey, options, sender).run(&inbox)),
            shared.spawn(move |shared| {
                studio::run(&shared, &restorer, || crate::render::Renderer::open(adapter.as_deref()))
            }),
        ];
        // Lint writes nothing, so nobody has to wait for it to stop.
        shared.spawn(|shared| inspector::run(&shared));
        Self { shared, errands, threads }
    }

    /// The error with which a view ends on [`Event::Crashed`].
    pub fn crash() -> Diagnostic {
        Diagnostic::new("relievo stopped on a fault of its own, shown above")
            .with_help("please report it; no file was damaged")
    }

    /// Returns at once.
    pub fn request(&self, request: Request) {
        let errand = match request {
            Request::Focus(focus) => return self.shared.update(|agenda| agenda.set_focus(*focus)),
            Request::Decide(decision) => return self.shared.update(|agenda| agenda.decisions.push(decision)),
            Request::Fix(material) => Errand::Fix(material),
            Request::SaveScenario(scene) => Errand::Save(scene),
            Request::Rerun => Errand::Rerun,
        };
        let _ = self.errands.send(errand);
    }
}

impl Drop for Live {
    /// Finishes what was asked for, and leaves no file half written and no frame on the GPU.
    fn drop(&mut self) {
        self.shared.update(|agenda| agenda.is_stopping = true);
        let _ = self.errands.send(Errand::Stop);
        self.shared.cancel_bake();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn new(on_event: impl Fn(Event) + Send + Sync + 'static) -> Arc<Self> {
        let (agenda, changed, cancel) = Default::default();
        Arc::new(Self { agenda, changed, cancel, on_event: Box::new(on_event) })
    }

    fn spawn(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) + Send + 'static) -> JoinHandle<()> {
        let shared = self.clone();
        thread::spawn(move || {
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(shared.clone()))).is_err() {
                shared.emit(Event::Crashed);
            }
        })
    }

    fn emit(&self, event: Event) {
        (self.on_event)(event);
    }

    fn cancel_bake(&self) {
        lock(&self.cancel).cancel();
    }

    /// Changes the agenda, sends the events that follow from that, and wakes the other threads.
    fn update<T>(&self, change: impl FnOnce(&mut Agenda) -> T) -> T {
        let mut agenda = lock(&self.agenda);
        let result = change(&mut agenda);
        agenda.settle();
        agenda.outbox.drain(..).for_each(&self.on_event);
        self.changed.notify_all();
        result
    }

    /// Sleeps until `take` finds something to do. `None`: there was nothing, and the pipeline is stopping.
    fn wait_for<T>(&self, mut take: impl FnMut(&mut Agenda) -> Option<T>) -> Option<T> {
        let mut agenda = lock(&self.agenda);
        loop {
            let work = take(&mut agenda);
            if work.is_some() || agenda.is_stopping {
                return work;
            }
            agenda = self.changed.wait(agenda).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

/// A panic has been reported as [`Event::Crashed`]; the other threads must still be able to stop.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Says which paths may have changed. What it reports is a hint to look again, never a fact.

mod batch;
mod native;
mod poll;
mod targets;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use native::{Native, Signal};
use poll::Poller;
pub use targets::Targets;

/// How often folders are listed when nobody chose an interval.
const FALLBACK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, PartialEq)]
pub enum Notice {
    /// Spelled as the targets were. A folder stands for everything under it.
    Changed(BTreeSet<PathBuf>),
    /// The system would not send events, for the reason given, so the folders are polled instead.
    FellBackToPolling(String),
}

/// Watches until it is dropped.
pub struct Watcher(Sender<Signal>);

impl Watcher {
    /// Every change made after this returns is noticed. With `poll`, folders are listed at that interval
    /// and the system's events are not used.
    pub fn start(targets: Targets, poll: Option<Duration>, notify: impl Fn(Notice) + Send + 'static) -> Self {
        let (sender, signals) = mpsc::channel();
        let fall_back = |error: notify::Error| Notice::FellBackToPolling(error.to_string());
        let native = match poll {
            Some(_) => None,
            None => Native::arm(&targets, sender.clone()).map_err(|error| notify(fall_back(error))).ok(),
        };
        let poller = native.is_none().then(|| Poller::new(&targets));
        thread::spawn(move || {
            let mut poller = poller;
            if let Some(Err(error)) = native.map(|native| native.run(&targets, &signals, &notify)) {
                poller = Some(Poller::new(&targets));
                notify(fall_back(error));
                notify(Notice::Changed(targets.all().cloned().collect()));
            }
            if let Some(poller) = poller {
                poller.run(poll.unwrap_or(FALLBACK_INTERVAL), &signals, &notify);
            }
        });
        Self(sender)
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Stop);
    }
}

#[cfg(test)]
mod tests;

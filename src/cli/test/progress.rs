//! Progress on standard error: a bar with the time left on a terminal, and plain lines in a log.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::cli::{Global, streams};
use crate::pipeline::test::Event;
use crate::text::printable;

/// A log gets a line at the start of each stage, and then one this often.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Progress<'a> {
    global: &'a Global,
    bar: ProgressBar,
    /// The current stage, and when a line was last logged.
    logged: Mutex<(&'static str, Instant)>,
}

impl<'a> Progress<'a> {
    pub fn new(global: &'a Global) -> Self {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
            .expect("a valid template");
        let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
        Self { global, bar, logged: Mutex::new(("", Instant::now())) }
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Adapter(name) => {
                self.bar.suspend(|| self.global.say(format!("adapter: {}", printable(name))))
            }
            Event::Removed(name) => {
                self.bar.suspend(|| self.global.say(format!("removed {}", printable(name))))
            }
            Event::Warning(warning) => self.bar.suspend(|| streams::warning(warning)),
            Event::Progress { stage, done, total } => self.advance(stage, done as u64, total as u64),
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn advance(&self, stage: &'static str, done: u64, total: u64) {
        let Ok(mut logged) = self.logged.lock() else { return };
        let is_new = logged.0 != stage;
        if is_new {
            self.bar.reset();
            self.bar.set_length(total);
            self.bar.set_message(stage);
        }
        // Threads report out of order.
        self.bar.set_position(done.max(self.bar.position()));
        if is_new || logged.1.elapsed() >= LOG_INTERVAL {
            *logged = (stage, Instant::now());
            if !std::io::stderr().is_terminal() {
                let left =
                    if is_new { String::new() } else { format!(", {} s left", self.bar.eta().as_secs()) };
                streams::log(format_args!("{stage} {done}/{total}{left}"));
            }
        }
    }
}

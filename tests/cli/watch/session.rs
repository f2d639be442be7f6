//! A running `relievo watch` whose lines a test reads.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use serde_json::Value;

use super::PATIENCE;
use crate::sandbox::Sandbox;

pub struct Session {
    pub child: Child,
    lines: Receiver<String>,
}

impl Session {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut child = sandbox.command(args).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    /// `watch --json`, past its start-up.
    pub fn settled(sandbox: &Sandbox, args: &[&str]) -> Self {
        let session = Self::start(sandbox, &[&["watch", "--json"], args].concat());
        session.batch();
        session
    }

    /// Like `settled`, with no adapter: quicker, for tests of files alone.
    pub fn baking(sandbox: &Sandbox) -> Self {
        Self::settled(sandbox, &["--adapter", "no such adapter"])
    }

    /// The lines before the next one that holds `text`.
    #[track_caller]
    pub fn lines_until(&self, text: &str) -> Vec<String> {
        let mut lines = Vec::new();
        loop {
            match self.lines.recv_timeout(PATIENCE) {
                Ok(line) if line.contains(text) => return lines,
                Ok(line) => lines.push(line),
                Err(error) => panic!("{error}, waiting for {text} after {lines:#?}"),
            }
        }
    }

    /// The events up to the next `idle`.
    #[track_caller]
    pub fn batch(&self) -> Vec<Value> {
        self.lines_until(r#"{"event":"idle"}"#)
            .iter()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// What happened to materials and cases, as "baked rock" or "case rock new", up to the `idle` that follows
    /// `last`. How changes fall into batches depends on timing; what comes of them does not.
    #[track_caller]
    pub fn story_through(&self, last: &str) -> Vec<String> {
        self.story_through_all(&[last])
    }

    /// The same, until all of `wanted` have happened, in any order.
    #[track_caller]
    pub fn story_through_all(&self, wanted: &[&str]) -> Vec<String> {
        let mut story = Vec::new();
        while !wanted.iter().all(|wanted| story.iter().any(|line| line == wanted)) {
            story.extend(self.batch().iter().filter_map(tell));
        }
        story
    }
}

fn tell(event: &Value) -> Option<String> {
    let field = |name: &str| event[name].as_str().unwrap();
    match field("event") {
        "case" => Some(format!("case {} {}", field("scenario"), field("status"))),
        kind @ ("baked" | "failed" | "removed") => Some(format!("{kind} {}", field("material"))),
        _ => None,
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

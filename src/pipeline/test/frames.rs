//! Keeps the GPU busy: several frames are in flight while other threads deal with the finished ones.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{Mutex, mpsc};
use std::thread;

use crate::diagnostic::Result;
use crate::pipeline::Cancel;
use crate::render::{Frame, Inputs, Renderer, Wants};
use crate::scenario::{Case, Metric};

const FRAMES_IN_FLIGHT: usize = 8;
/// Large frames hide their own latency, and each holds several targets of its size.
const PIXELS_IN_FLIGHT: u64 = 2048 * 2048;

/// Renders `cases` in order, and hands each one's index and frame to `consume` on some other thread.
/// Once cancelled, it hands over no more. `swim` is measured where a case asks for it.
pub fn frames(
    renderer: &mut Renderer,
    inputs: &Inputs,
    cases: &[&Case],
    wants: Wants,
    cancel: &Cancel,
    consume: &(dyn Fn(usize, Result<Frame>) + Sync),
) {
    // Threads of its own: the renderer prepares maps on rayon's, which must not all be waiting for it.
    let workers = thread::available_parallelism().map_or(1, NonZero::get).min(cases.len());
    let (sender, receiver) = mpsc::sync_channel(workers);
    let receiver = std::sync::Arc::new(Mutex::new(receiver));
    thread::scope(|scope| {
        // Only the workers own the receiver, so a send fails rather than waits if they have all panicked.
        for receiver in std::iter::repeat_n(receiver, workers) {
            scope.spawn(move || {
                while let Some((index, frame)) = receiver.lock().ok().and_then(|queue| queue.recv().ok()) {
                    if !cancel.is_cancelled() {
                        consume(index, frame);
                    }
                }
            });
        }
        let mut in_flight = VecDeque::new();
        for (index, case) in cases.iter().enumerate().take_while(|_| !cancel.is_cancelled()) {
            let wants = Wants { swim: case.asks_for(Metric::Swim), ..wants };
            in_flight.push_back((index, renderer.submit(inputs, &case.scene, wants)));
            let pixels = u64::from(case.scene.size[0]) * u64::from(case.scene.size[1]);
            // The first case is the one that somebody is waiting for.
            let is_last_or_first = index == 0 || index + 1 == cases.len();
            let room =
                if is_last_or_first { 0 } else { FRAMES_IN_FLIGHT.min((PIXELS_IN_FLIGHT / pixels) as usize) };
            for (index, pending) in in_flight.drain(..in_flight.len().saturating_sub(room)) {
                let _ = sender.send((index, pending.and_then(|pending| renderer.finish(pending))));
            }
        }
        drop(sender);
    });
}

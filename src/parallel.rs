//! Work on plain threads, for what waits on the GPU or on other threads and so must stay off rayon's.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Calls `work` with each of `0..count`, starting them in order, on a thread for each core.
pub fn for_each(count: usize, work: impl Fn(usize) + Sync) {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < count);
    let drain = || std::iter::from_fn(take).for_each(&work);
    thread::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(count) {
            scope.spawn(drain);
        }
        drain();
    });
}

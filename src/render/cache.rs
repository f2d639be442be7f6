//! Keeps the most recently used things, within a number of bytes.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnostic::Result;

pub trait Weigh {
    /// Bytes held, on the CPU and the GPU together.
    fn weight(&self) -> usize;

    /// A thing of the same lineage is an older version of this one, and is dropped when this one is made.
    fn lineage(&self) -> Option<&str> {
        None
    }
}

pub struct Cache<K, V> {
    budget: usize,
    /// The most things kept, however light: drivers count allocations too.
    capacity: usize,
    /// A clock, and each thing with the time of its last use.
    state: Mutex<(u64, Entries<K, V>)>,
}

type Entries<K, V> = HashMap<K, (u64, Arc<V>)>;

impl<K: Clone + Eq + Hash, V: Weigh> Cache<K, V> {
    pub fn new(budget: usize, capacity: usize) -> Self {
        Self { budget, capacity, state: Mutex::default() }
    }

    /// No lock is held while `make` runs, so it may use this cache, and other threads may too.
    pub fn get_or_make(&self, key: &K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        {
            let (clock, entries) = &mut *self.lock();
            *clock += 1;
            if let Some((used, value)) = entries.get_mut(key) {
                *used = *clock;
                return Ok(value.clone());
            }
        }
        let value = Arc::new(make()?);
        let (clock, entries) = &mut *self.lock();
        entries.retain(|_, (_, other)| value.lineage().is_none() || other.lineage() != value.lineage());
        let mut held = value.weight() + entries.values().map(|(_, other)| other.weight()).sum::<usize>();
        while held > self.budget || entries.len() >= self.capacity {
            let oldest = entries.iter().min_by_key(|(_, (used, _))| *used).map(|(key, _)| key.clone());
            let Some((_, dropped)) = oldest.and_then(|key| entries.remove(&key)) else { break };
            held -= dropped.weight();
        }
        entries.insert(key.clone(), (*clock, value.clone()));
        Ok(value)
    }

    pub fn clear(&self) {
        self.lock().1.clear();
    }

    fn lock(&self) -> MutexGuard<'_, (u64, Entries<K, V>)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Thing(usize, Option<&'static str>);

    impl Weigh for Thing {
        fn weight(&self) -> usize {
            self.0
        }

        fn lineage(&self) -> Option<&str> {
            self.1
        }
    }

    /// Whether the thing had to be made.
    fn misses(cache: &Cache<char, Thing>, key: char, lineage: Option<&'static str>) -> bool {
        let mut made = false;
        let make = || {
            made = true;
            Ok(Thing(10, lineage))
        };
        cache.get_or_make(&key, make).unwrap();
        made
    }

    #[test]
    fn the_least_recently_used_goes_first() {
        for cache in [Cache::new(20, 99), Cache::new(999, 2)] {
            let made: String = "abacab".chars().filter(|&key| misses(&cache, key, None)).collect();
            assert_eq!(made, "abcb");
        }
    }

    #[test]
    fn a_new_version_replaces_the_old() {
        let cache = Cache::new(999, 99);
        assert!("aba".chars().all(|key| misses(&cache, key, Some("brick"))));
    }
}

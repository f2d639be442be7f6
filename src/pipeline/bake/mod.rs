//! Brings the baked folder up to date.

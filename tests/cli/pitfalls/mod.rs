//! `pitfalls`.

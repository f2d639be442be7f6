//! The results of a run, and the forms they take: lines, JSON, JUnit and a web page.

mod case;

pub use case::{CaseResult, Check, Status, View, figure};

//! Scenario files, and the cases that they expand to.

mod metric;
pub mod scene;

pub use metric::{Metric, Metrics};
pub use scene::Scene;

//! Drives baking, linting and testing, and reports what happens as events.

pub mod bake;
mod cancel;
pub mod export;
pub mod lint;
pub mod live;
pub mod nightly;
pub mod test;

pub use cancel::Cancel;

//! Drives baking, linting and testing, and reports what happens as events. A [`Session`] is the way in.

pub mod bake;
mod cancel;
mod event;
pub mod export;
pub mod lint;
pub mod live;
pub mod nightly;
mod overview;
mod session;
pub mod test;

pub use cancel::Cancel;
pub use event::{Event, Preview, Topic};
pub use session::Session;

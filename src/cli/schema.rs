//! `relievo schema`.

use super::{Global, Verdict};
use crate::diagnostic::{Diagnostic, Result};

#[derive(clap::Args, Default)]
pub struct Args {}

pub fn run(_: &Global, _: Args) -> Result<Verdict> {
    Err(Diagnostic::new("`schema` is not built yet"))
}

//! relievo bakes height maps, renders them where they break, and measures each render against the
//! exact surface. `docs/architecture.md` describes how the modules fit together.

mod atomic;
mod bake;
mod cli;
mod diagnostic;
mod export;
mod lint;
mod pipeline;
mod plane;
mod prepare;
mod project;
mod render;
mod report;
mod sample;
mod scenario;
mod shard;
mod snapshot;
mod source;
mod store;
mod text;
mod texture;
mod toml_file;
mod tui;
mod tune;
mod watch;

fn main() -> std::process::ExitCode {
    cli::run()
}

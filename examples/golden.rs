//! A golden-file test of a rig with custom nodes: render a take, and compare it with a render that is known to be good.
//!
//! ```sh
//! cargo run --example golden               # exits with 1 and names what differs
//! cargo run --example golden -- --accept   # after a change that is meant
//! ```

#[allow(dead_code)]
#[path = "custom_nodes.rs"]
mod custom_nodes;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facewire::{Config, Renderer, Take};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if std::env::args().any(|argument| argument == "--accept") {
        render(&file("expected.jsonl"))?;
    }
    let folder = tempfile::tempdir()?;
    let rendered = folder.path().join("rendered.jsonl");
    render(&rendered)?;
    let comparison = facewire::compare(file("expected.jsonl"), rendered, 1e-5)?;
    println!("{comparison}");
    Ok(if comparison.is_same() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Runs the take and its cues through the rig.
pub fn render(output: &Path) -> Result<(), Box<dyn Error>> {
    let mut renderer = Renderer::new(Config::load(file("rig.toml"), &custom_nodes::registry())?);
    renderer.load_cues(file("cues.toml"))?;
    for warning in renderer.render_to(&Take::open(file("take.csv"))?, output)? {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

/// One of the example's files.
pub fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/golden").join(name)
}

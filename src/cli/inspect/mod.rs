//! `facewire inspect`: one file a kind of thing that it describes.

mod avatar;
mod clip;

use std::path::{Path, PathBuf};

use super::{Failure, Outcome, console};
use crate::asset::{AssetError, Avatar, Clip};
use crate::curve::CurveNames;
use crate::text::Printable;

const LABEL_WIDTH: usize = 28;
const LINE_WIDTH: usize = 100;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An avatar (.vrm) or a clip (.vrma, .bvh)
    file: PathBuf,
}

/// What there is to say of a file, for scripts and for people.
struct Report {
    json: serde_json::Value,
    /// Each with a label.
    lines: Vec<(String, String)>,
}

pub(super) fn run(Arguments { file }: &Arguments, json: bool) -> Outcome {
    let report = describe(file).map_err(|error| Failure::Run(error.to_string()))?;
    if json {
        console::print_json(&report.json);
    } else {
        report.lines.iter().for_each(|(label, text)| print_wrapped(label, text));
    }
    Ok(())
}

/// The extension says what to try first, and whose error to show. A misnamed file is still described.
fn describe(file: &Path) -> Result<Report, AssetError> {
    let names = CurveNames::default();
    let avatar = || Avatar::load(file).map(|avatar| avatar::describe(&avatar));
    let clip = || Clip::load(file, &names).map(|clip| clip::describe(&clip, &names));
    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("vrma" | "bvh") => clip().or_else(|error| avatar().map_err(|_| error)),
        _ => avatar().or_else(|error| clip().map_err(|_| error)),
    }
}

/// Breaks a long list after its commas.
fn print_wrapped(label: &str, text: &str) {
    let mut line = format!("{label:LABEL_WIDTH$}");
    for (place, item) in text.split_inclusive(", ").enumerate() {
        if place > 0 && line.len() + item.len() > LINE_WIDTH {
            console::print(Printable(std::mem::replace(&mut line, " ".repeat(LABEL_WIDTH)).trim_end()));
        }
        line += item;
    }
    console::print(Printable(&line));
}

fn list(names: &[&str]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

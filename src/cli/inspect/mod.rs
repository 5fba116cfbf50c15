//! `facewire inspect`: one file a kind of thing that it describes.

mod avatar;

use std::path::PathBuf;

use super::{Failure, Outcome, console};
use crate::asset::Avatar;
use crate::text::Printable;

const LABEL_WIDTH: usize = 28;
const LINE_WIDTH: usize = 100;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// An avatar (.vrm)
    file: PathBuf,
}

/// What there is to say of a file, for scripts and for people.
struct Report {
    json: serde_json::Value,
    /// Each with a label.
    lines: Vec<(String, String)>,
}

pub(super) fn run(Arguments { file }: &Arguments, json: bool) -> Outcome {
    let report = Avatar::load(file).map(|avatar| avatar::describe(&avatar));
    let report = report.map_err(|error| Failure::Run(error.to_string()))?;
    if json {
        console::print_json(&report.json);
    } else {
        report.lines.iter().for_each(|(label, text)| print_wrapped(label, text));
    }
    Ok(())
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

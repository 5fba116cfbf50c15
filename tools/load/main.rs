//! Loading a config with a 200 MB avatar, beside the same without the bulk. See docs/performance.md.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use facewire::{Config, Registry};

const BULK_BYTES: u32 = 200_000_000;
const ROUNDS: usize = 101;
const TARGET: Duration = Duration::from_millis(50);

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if !std::env::args().any(|argument| argument == "--bench") {
        println!("run this with: cargo bench --bench load");
        return Ok(ExitCode::SUCCESS);
    }
    let folder = tempfile::tempdir()?;
    let models = ["small.vrm", "large.vrm"].map(|name| folder.path().join(name));
    let mut write = Command::new(env!("CARGO_BIN_EXE_facewire"));
    let written = write.args(["avatar", "--perfect-sync", "-o"]).arg(&models[0]).output()?;
    if !written.status.success() {
        return Err(String::from_utf8_lossy(&written.stderr).into());
    }
    write_with_bulk(&fs::read(&models[0])?, &models[1])?;

    let configs = models
        .each_ref()
        .map(|model| format!("[[performer]]\navatar = {}", toml::Value::from(model.to_string_lossy().as_ref())));
    let registry = Registry::default();
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for model in [round % 2, 1 - round % 2] {
            times[model].push(timed(|| Config::parse(&configs[model], &registry))?);
        }
    }
    for (model, times) in models.iter().zip(&mut times) {
        times.sort();
        let megabytes = fs::metadata(model)?.len() as f64 / 1e6;
        println!("{megabytes:6.1} MB: median {:.2?}, slowest {:.2?}", times[ROUNDS / 2], times[ROUNDS - 1]);
    }
    let [small, large] = times.map(|times| times[ROUNDS / 2]);
    println!("large ÷ small: {:.2}", large.div_duration_f64(small));
    println!("reading all of the large file once: {:.2?}", timed(|| fs::read(&models[1]))?);
    println!("target, under {TARGET:?}: {}", if large < TARGET { "met" } else { "MISSED" });
    Ok(if large < TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration, E> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed())
}

/// Lengthens the binary chunk, which is where a model's meshes and textures are.
fn write_with_bulk(glb: &[u8], path: &Path) -> Result<(), Box<dyn Error>> {
    let word = |at: usize| u32::from_le_bytes([glb[at], glb[at + 1], glb[at + 2], glb[at + 3]]);
    let (json_end, binary_length) = (20 + word(12) as usize, word(20 + word(12) as usize) + BULK_BYTES);
    let mut document: serde_json::Value = serde_json::from_slice(&glb[20..json_end])?;
    document["buffers"][0]["byteLength"] = binary_length.into();
    let mut json = serde_json::to_vec(&document)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let json_length = u32::try_from(json.len())?;

    let mut file = File::create_new(path)?;
    let total = 28 + json_length + binary_length;
    file.write_all(&[*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes(), json_length.to_le_bytes(), *b"JSON"].concat())?;
    file.write_all(&[&json, &binary_length.to_le_bytes()[..], &glb[json_end + 4..]].concat())?;
    io::copy(&mut io::repeat(0x55).take(BULK_BYTES.into()), &mut file)?;
    Ok(file.sync_all()?)
}

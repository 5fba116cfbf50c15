//! Rendering: its speed, its memory, and the cost of one pose. See docs/performance.md.

mod evaluation;
mod three_vrm;

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use facewire::{Registry, Renderer, Take};

type Outcome<T> = Result<T, Box<dyn Error>>;

const HOUR: u32 = 3600;
const ROUNDS: usize = 3;
const LEAST_SPEED: f64 = 500.0;
const MOST_MEGABYTES: f64 = 50.0;
const CONFIG: &str = "[[input]]\nprotocol = 'live-link-face'\n[[performer]]\n";
const SMOOTHING: &str =
    "[[performer.curve_node]]\ntype = 'modify-curve'\nmode = 'weighted-moving-average'\nalpha = 0.5\ncurves = ['*']\n";

fn main() -> Outcome<ExitCode> {
    if std::env::args().nth(1).is_some_and(|command| command == "render") {
        // This is the `facewire` program, which then says how much memory it took.
        let status = facewire::cli::main(Registry::default());
        println!("{}", fs::read_to_string("/proc/self/status").unwrap_or_default());
        return Ok(status);
    } else if !std::env::args().any(|argument| argument == "--bench") {
        println!("run this with: cargo bench --bench offline");
        return Ok(ExitCode::SUCCESS);
    }
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("rig.toml"), format!("{CONFIG}{SMOOTHING}"))?;
    if std::env::args().any(|argument| argument == "--three-vrm") {
        return three_vrm::measure(folder).map(|()| ExitCode::SUCCESS);
    }
    let met = [evaluation::measure(folder)?, speed(folder)?, memory(folder)?];
    Ok(if met == [true; 3] { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn speed(folder: &Path) -> Outcome<bool> {
    write_take(folder, HOUR, 10)?;
    let (mut rendered, mut copied) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        rendered.push(render(folder, HOUR)?.0);
        copied.push(copy_numbers(folder)?);
    }
    let (rendered, copied) = (median(&mut rendered), median(&mut copied));
    let speed = f64::from(HOUR) / rendered;
    println!("an hour to CSV: {rendered:.2} s, {speed:.0} x real time (target: {LEAST_SPEED})");
    println!("its numbers parsed and printed again: {copied:.2} s; ratio {:.2}", rendered / copied);
    Ok(speed >= LEAST_SPEED)
}

fn memory(folder: &Path) -> Outcome<bool> {
    let peak = |hours: u32| -> Outcome<_> {
        write_take(folder, hours * HOUR, 1)?;
        Ok(render(folder, hours * HOUR)?.1)
    };
    let Some((one, ten)) = peak(1)?.zip(peak(10)?) else {
        println!("peak memory is measured on Linux only");
        return Ok(true);
    };
    println!(
        "peak memory: {one:.1} MB for an hour, {ten:.1} MB for ten (target: {MOST_MEGABYTES}); ratio {:.2}",
        ten / one
    );
    Ok(ten < MOST_MEGABYTES)
}

/// Seconds, and peak megabytes where the system tells. The output is deleted.
fn render(folder: &Path, seconds: u32) -> Outcome<(f64, Option<f64>)> {
    let start = Instant::now();
    let mut command = Command::new(std::env::current_exe()?);
    let output =
        command.args(["render", "take.csv", "-c", "rig.toml", "-o", "out.csv"]).current_dir(folder).output()?;
    let (elapsed, report) = (start.elapsed().as_secs_f64(), String::from_utf8(output.stdout)?);
    if !report.starts_with(&format!("Wrote {} poses", seconds * 60)) {
        return Err(format!("the render failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    fs::remove_file(folder.join("out.csv"))?;
    let kilobytes =
        report.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    Ok((elapsed, kilobytes.map(|kilobytes: f64| kilobytes / 1024.0)))
}

/// The baseline: the take through the `csv` crate and the standard library's numbers, with no engine.
fn copy_numbers(folder: &Path) -> Outcome<f64> {
    let start = Instant::now();
    let mut reader = csv::Reader::from_path(folder.join("take.csv"))?;
    let (mut out, mut row) = (BufWriter::new(File::create(folder.join("copy.csv"))?), csv::StringRecord::new());
    while reader.read_record(&mut row)? {
        write!(out, "{},{}", &row[0], &row[1])?;
        for cell in row.iter().skip(2) {
            write!(out, ",{:.10}", cell.parse::<f32>()?)?;
        }
        writeln!(out)?;
    }
    out.into_inner()?.sync_data()?;
    let elapsed = start.elapsed().as_secs_f64();
    fs::remove_file(folder.join("copy.csv"))?;
    Ok(elapsed)
}

/// `take.csv`: a Live Link Face take at 60 fps, with all 61 values moving.
fn write_take(folder: &Path, seconds: u32, decimals: usize) -> Outcome<Take> {
    let path = folder.join("take.csv");
    fs::write(folder.join("seed.csv"), "time,jawOpen\n0,0\n")?;
    let config = facewire::Config::parse(CONFIG, &Registry::default())?;
    Renderer::new(config).render_to(&Take::open(folder.join("seed.csv"))?, &path)?;
    let header = fs::read_to_string(&path)?.lines().next().unwrap_or_default().to_owned();
    let value = |frame: u32, column: u32| {
        0.3 + 0.3 * (f64::from(frame * (1 + column % 7) + 9 * column) * std::f64::consts::TAU / 600.0).sin()
    };
    let cycle: Vec<String> =
        (0..600).map(|frame| (0..61).map(|column| format!(",{:.decimals$}", value(frame, column))).collect()).collect();
    let mut out = BufWriter::new(File::create(&path)?);
    writeln!(out, "{header}")?;
    for (frame, values) in (0..seconds * 60).zip(cycle.iter().cycle()) {
        let second = frame / 60;
        writeln!(
            out,
            "{:02}:{:02}:{:02}:{:02}.000,61{values}",
            second / HOUR,
            second / 60 % 60,
            second % 60,
            frame % 60
        )?;
    }
    out.into_inner().map_err(io::Error::from)?.sync_data()?;
    Ok(Take::open(path)?)
}

fn median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

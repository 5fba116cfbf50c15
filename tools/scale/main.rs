//! A whole cast through one bridge: its cost, where it saturates, and what it does past that. See docs/performance.md.

#[allow(dead_code, unused_imports, reason = "shared with other benchmarks and the product tests")]
#[path = "../common/mod.rs"]
mod common;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::thread::sleep;
use std::time::{Duration, Instant};

use clap::Parser;

use common::cast::{self, Cast, Wire, latency, lost};
use common::support::{Folder, Running};
use common::usage::{cpu_time, peak_megabytes};
use common::{micros, verdict};

/// Untimed, while the bridge first hears each phone and places its threads.
const WARM_UP: Duration = Duration::from_millis(1500);
const TARGET_CAST: usize = 256;
const MAX_P99_MICROS: f64 = 2000.0;
const MAX_MEGABYTES: f64 = 200.0;
/// By how much one cast's cost varies between runs.
const COST_NOISE: f64 = 1.2;

/// Sends many phones through one bridge, each out as a VMC skeleton. Exits with 1 if a target is missed.
#[derive(Parser)]
struct Options {
    /// Casts to measure. `1024x240` is 1024 performers at 240 Hz
    #[arg(value_parser = size, default_values = ["1", "10", "100", "200", "256", "384", "512", "1024"])]
    casts: Vec<(usize, u32)>,
    /// How long each cast performs
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=60))]
    seconds: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn size(text: &str) -> Result<(usize, u32), &'static str> {
    let (performers, hertz) = text.split_once('x').unwrap_or((text, "60"));
    let size = performers.parse().ok().zip(hertz.parse().ok());
    size.filter(|size| matches!(size, (1..=1024, 1..=240))).ok_or("expected up to 1024 performers, at up to 240 Hz")
}

struct Figures {
    is_offered_in_full: bool,
    frames_a_second: f64,
    lost_percent: f64,
    datagrams_a_pose: f64,
    /// In microseconds: the median, the 99th percentile and the worst.
    latency: [f64; 3],
    cores: f64,
    micros_a_pose: f64,
    megabytes: f64,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if !options.bench || !cfg!(target_os = "linux") {
        println!("run this on Linux with: cargo bench --bench scale");
        return ExitCode::SUCCESS;
    }
    println!("cast            frames/s   lost % datagrams median µs   p99 µs worst µs   core %   µs a pose      MB");
    let (time, mut verdicts, mut least_cost) = (Duration::from_secs(options.seconds), Vec::new(), f64::INFINITY);
    for &(performers, hertz) in &options.casts {
        let cast = Cast { hertz, ..Cast::new(performers) };
        let figures = through_facewire(&cast, "", time);
        print(&format!("{performers} at {hertz} Hz"), &figures);
        if hertz == 60 && performers <= TARGET_CAST {
            let is_linear = figures.micros_a_pose <= least_cost * COST_NOISE;
            let claim = format!("a pose costs no more among {performers} than in any cast before");
            verdicts.extend(least_cost.is_finite().then_some((claim, is_linear)));
            least_cost = least_cost.min(figures.micros_a_pose);
        }
        if (performers, hertz) == (TARGET_CAST, 60) {
            let is_whole =
                figures.is_offered_in_full && figures.lost_percent == 0.0 && figures.datagrams_a_pose.fract() == 0.0;
            let is_met = is_whole && figures.latency[1] < MAX_P99_MICROS && figures.megabytes < MAX_MEGABYTES;
            let claim = format!("{performers} lose nothing, p99 under {MAX_P99_MICROS} µs, under {MAX_MEGABYTES} MB");
            verdicts.push((claim, is_met));
            let (socat, listen) = common::socat(&cast.receiver);
            print("  socat", &measure(&cast, socat.id(), listen, Wire::LiveLinkFace, time));
            print("  one bundle", &through_facewire(&cast, "bundle_bytes = 16384", time));
            print("  in step", &through_facewire(&Cast { is_in_step: true, ..cast }, "", time));
        }
    }
    verdicts.iter().for_each(|(claim, is_met)| println!("{claim}: {}", verdict(*is_met)));
    if verdicts.iter().all(|(_, is_met)| *is_met) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn through_facewire(cast: &Cast, output_keys: &str, time: Duration) -> Figures {
    let folder = Folder::new();
    folder.write("cast.toml", cast::config_with(output_keys, cast.performers, cast.address()));
    let bridge = Running::in_folder(folder, &["run", "-c", "cast.toml"]);
    measure(cast, bridge.process.id(), bridge.input(), Wire::Vmc, time)
}

fn measure(cast: &Cast, process: u32, listen: SocketAddr, wire: Wire, time: Duration) -> Figures {
    let (show, (from, until, cpu)) = cast.perform(listen, wire, || {
        sleep(WARM_UP);
        let (from, cpu) = (Instant::now(), cpu_time(process));
        sleep(time);
        (from, Instant::now(), cpu_time(process) - cpu)
    });
    let (trips, seconds) = (show.between(from, until), (until - from).as_secs_f64());
    let offered = seconds * cast.performers as f64 * f64::from(cast.hertz);
    Figures {
        is_offered_in_full: trips.len() as f64 > 0.98 * offered,
        micros_a_pose: micros(cpu) / (trips.len() - lost(trips)) as f64,
        frames_a_second: trips.len() as f64 / seconds,
        lost_percent: 100.0 * lost(trips) as f64 / trips.len() as f64,
        datagrams_a_pose: show.datagrams as f64 / (show.trips.len() - lost(&show.trips)) as f64,
        latency: [50, 99, 100].map(|percent| latency(trips, percent)),
        cores: cpu.as_secs_f64() / seconds,
        megabytes: peak_megabytes(process),
    }
}

fn print(name: &str, figures: &Figures) {
    let Figures { frames_a_second, lost_percent, datagrams_a_pose, latency: [median, p99, worst], megabytes, .. } =
        figures;
    let (percent, cost) = (100.0 * figures.cores, figures.micros_a_pose);
    let remark = if figures.is_offered_in_full { "" } else { "  the generator fell behind" };
    println!(
        "{name:<15}{frames_a_second:>9.0}{lost_percent:>9.3}{datagrams_a_pose:>10.2}{median:>10.0}{p99:>9.0}{worst:>9.0}\
         {percent:>9.1}{cost:>12.1}{megabytes:>8.1}{remark}"
    );
}

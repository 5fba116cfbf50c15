//! Latency beside `socat`, and the cost of idling. See docs/performance.md.

#[allow(dead_code, unused_imports, reason = "shared with other benchmarks and the product tests")]
#[path = "../common/mod.rs"]
mod common;
mod idle;
mod relay;
mod scenarios;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use common::verdict;
use relay::Relay;
use scenarios::{MAX_P99_RATIO, Program, SCENARIOS};

/// Measures packet-in to last-packet-out latency beside socat. Exits with 1 if a target is missed.
#[derive(Parser)]
struct Options {
    /// Run only the scenarios whose name contains this
    #[arg(default_value = "")]
    filter: String,
    /// Add the Python relays. `python3` must have tests/peers/requirements.txt installed
    #[arg(long)]
    python: bool,
    /// Rounds for each relay
    #[arg(long, default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Timed packets in a round
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    packets: u32,
    /// How long to watch an idle bridge; 0 skips that
    #[arg(long, default_value_t = 8)]
    idle_seconds: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let options = Options::parse();
    if !options.bench {
        println!("run this with: cargo bench --bench latency");
        return ExitCode::SUCCESS;
    }
    let mut is_met = compare_latency(&options);
    if options.idle_seconds > 0 {
        is_met &= idle::report(Duration::from_secs(options.idle_seconds));
    }
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn compare_latency(options: &Options) -> bool {
    let scenarios = SCENARIOS.iter().filter(|scenario| options.python || !matches!(scenario.program, Program::Python));
    let scenarios: Vec<_> = scenarios.filter(|scenario| scenario.name.contains(&options.filter)).collect();
    let mut relays = vec![Relay::socat()];
    relays.extend(scenarios.iter().map(|scenario| Relay::of(scenario)));
    // Each round starts with another relay, so that drift and order favour none.
    for round in 0..options.rounds as usize {
        for turn in 0..relays.len() {
            let index = (round + turn) % relays.len();
            relays[index].run_round(options.packets);
        }
    }

    println!("{} rounds of {} packets, one every 16.7 ms", options.rounds, options.packets);
    println!(
        "facewire has {} priority\n",
        if relays.iter().any(Relay::is_real_time) { "real-time" } else { "ordinary" }
    );
    println!("{:<26}{:>10}{:>10}{:>9}{:>10}{:>9}", "", "datagrams", "median µs", "× socat", "p99 µs", "× socat");
    let ratios = |relay: &Relay| (relay.median() / relays[0].median(), relay.p99() / relays[0].p99());
    let row = |name: &str, relay: &Relay| {
        let (datagrams, median, p99, (ratio, p99_ratio)) =
            (relay.mean_datagrams(), relay.median(), relay.p99(), ratios(relay));
        format!("{name:<26}{datagrams:>10.1}{median:>10.0}{ratio:>9.2}{p99:>10.0}{p99_ratio:>9.2}")
    };
    println!("{}", row("socat", &relays[0]));
    let mut is_met = true;
    for (scenario, relay) in scenarios.iter().zip(&relays[1..]) {
        print!("{}", row(scenario.name, relay));
        if let Program::Facewire { max_ratio, .. } = scenario.program {
            let meets = ratios(relay).0 <= max_ratio && ratios(relay).1 <= MAX_P99_RATIO;
            print!("  at most {max_ratio} and {MAX_P99_RATIO}: {}", verdict(meets));
            is_met &= meets;
        }
        println!();
    }
    is_met
}

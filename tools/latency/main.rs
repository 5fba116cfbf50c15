//! Latency beside `socat`, and the cost of idling. See docs/performance.md.

mod idle;
mod relay;
mod scenarios;
#[allow(dead_code, unused_imports, reason = "shared with the product tests")]
#[path = "../../tests/product/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use relay::Relay;
use scenarios::SCENARIOS;

/// Measures packet-in to last-packet-out latency beside socat. Exits with 1 if a target is missed.
#[derive(Parser)]
struct Options {
    /// Run only the scenarios whose name contains this
    #[arg(default_value = "")]
    filter: String,
    /// Rounds for each relay
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..))]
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
    let scenarios: Vec<_> = SCENARIOS.iter().filter(|scenario| scenario.name.contains(&options.filter)).collect();
    let mut relays = vec![Relay::socat()];
    relays.extend(scenarios.iter().map(|scenario| Relay::facewire(scenario)));
    // Each round starts with another relay, so that drift and order favour none.
    for round in 0..options.rounds as usize {
        for turn in 0..relays.len() {
            let index = (round + turn) % relays.len();
            relays[index].run_round(options.packets);
        }
    }

    println!("{} rounds of {} packets, one every 16.7 ms\n", options.rounds, options.packets);
    println!("{:<28}{:>10}{:>10}{:>10}{:>10}  target", "", "datagrams", "median µs", "p99 µs", "× socat");
    let baseline = relays[0].percentile_micros(50);
    let row = |name: &str, relay: &Relay| {
        let (median, p99) = (relay.percentile_micros(50), relay.percentile_micros(99));
        format!("{name:<28}{:>10.1}{median:>10.0}{p99:>10.0}{:>10.2}", relay.mean_datagrams(), median / baseline)
    };
    println!("{}", row("socat", &relays[0]));
    let mut is_met = true;
    for (scenario, relay) in scenarios.iter().zip(&relays[1..]) {
        let meets = relay.percentile_micros(50) / baseline <= scenario.max_ratio;
        println!("{}  at most {}: {}", row(scenario.name, relay), scenario.max_ratio, verdict(meets));
        is_met &= meets;
    }
    is_met
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

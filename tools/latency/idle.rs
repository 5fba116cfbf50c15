//! What the built-in pipeline costs while no tracker sends. Reads Linux's /proc.

use std::time::{Duration, Instant};

use crate::common::support::{Folder, Running, Tap};
use crate::common::usage::{cpu_time, peak_megabytes};
use crate::common::verdict;

/// The built-in config takes two seconds to slow to its idle rate.
const SETTLING: Duration = Duration::from_millis(2500);
const MAX_CPU_PERCENT: f64 = 1.0;
const MAX_MEGABYTES: f64 = 20.0;

/// Returns whether the targets are met.
pub fn report(watch: Duration) -> bool {
    if !cfg!(target_os = "linux") {
        println!("\nidle: measured on Linux only");
        return true;
    }
    let (folder, tap) = (Folder::new(), Tap::new());
    folder.write("idle.toml", built_in_config_on_loopback(&folder, &tap));
    let bridge = Running::in_folder(folder, &["run", "-c", "idle.toml"]);
    let process = bridge.process.id();
    let launched = Instant::now();
    while launched.elapsed() < SETTLING {
        tap.receive();
    }

    let (start, cpu_at_start) = (Instant::now(), cpu_time(process));
    let mut datagrams = 0;
    while start.elapsed() < watch {
        tap.receive();
        datagrams += 1;
    }
    let seconds = start.elapsed().as_secs_f64();
    let percent = 100.0 * (cpu_time(process) - cpu_at_start).as_secs_f64() / seconds;
    let megabytes = peak_megabytes(process);

    let (is_light, is_small) = (percent < MAX_CPU_PERCENT, megabytes < MAX_MEGABYTES);
    println!("\nidle for {seconds:.0} s, sending {:.0} datagrams a second", f64::from(datagrams) / seconds);
    println!("  {percent:.2} % of a core, under {MAX_CPU_PERCENT}: {}", verdict(is_light));
    println!("  {megabytes:.1} MB resident at the peak, under {MAX_MEGABYTES}: {}", verdict(is_small));
    is_light && is_small
}

/// What `init` writes, with only its addresses changed.
fn built_in_config_on_loopback(folder: &Folder, tap: &Tap) -> String {
    folder.run(&["init"]).exits(0);
    let mut config: toml::Table = folder.read("facewire.toml").parse().unwrap();
    for server in ["osc", "http"] {
        config["control"][server] = "127.0.0.1:0".into();
    }
    for (section, key, address) in [("input", "listen", "127.0.0.1:0"), ("output", "to", &tap.address().to_string())] {
        for table in config[section].as_array_mut().unwrap() {
            table[key] = address.into();
        }
    }
    config.to_string()
}

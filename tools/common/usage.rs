//! What a process has used, from Linux's /proc.

use std::fs;
use std::time::Duration;

/// The scheduler's own count, over all threads. Clock ticks are too coarse for 1 %.
pub fn cpu_time(process: u32) -> Duration {
    // A thread may end between the listing and the reading.
    let of_thread = |thread: fs::DirEntry| {
        let fields = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        Some(Duration::from_nanos(fields.split(' ').next()?.parse().ok()?))
    };
    fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten().filter_map(of_thread).sum()
}

pub fn has_real_time_thread(process: u32) -> bool {
    let policy = |thread: fs::DirEntry| {
        let fields = fs::read_to_string(thread.path().join("stat")).ok()?;
        fields.rsplit_once(") ")?.1.split(' ').nth(38).map(String::from)
    };
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.filter_map(policy).any(|policy| policy == "1")
}

pub fn megabytes(process: u32) -> f64 {
    memory(process, "VmRSS:")
}

pub fn peak_megabytes(process: u32) -> f64 {
    memory(process, "VmHWM:")
}

/// Sockets included.
pub fn open_files(process: u32) -> usize {
    fs::read_dir(format!("/proc/{process}/fd")).unwrap().count()
}

fn memory(process: u32, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    1024.0 * line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1e6
}

//! `kill -9` in the middle of a take.

use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::common::cast::{self, Cast, Wire};
use crate::common::support::net::eventually;
use crate::common::support::{Folder, curve};
use crate::common::{Signal, signal};
use crate::{Form, start};

/// The recorder flushes every half second.
const MAX_LOSS: Duration = Duration::from_millis(600);

pub fn killed_while_recording(form: Form) -> String {
    let kills = form.pick(1, 10);
    let worst = (0..kills).map(|number| kill_after(Duration::from_millis(1000 + 57 * number))).max().unwrap();
    assert!(form == Form::Short || worst < MAX_LOSS, "a take lacks its last {worst:?}");
    format!("{kills} takes open, unbroken up to at most {:.2} s before the kill", worst.as_secs_f64())
}

/// Returns how much is missing from the end of the take.
fn kill_after(time: Duration) -> Duration {
    let cast = Cast::new(4);
    let bridge = start(&cast::config(cast.performers, cast.address()), &["--record", "take.mcap"]);
    let size = || bridge.folder.path("take.mcap").metadata().unwrap().len();
    let (show, killed_at) = cast.perform(bridge.input(), Wire::Vmc, || {
        eventually("frames in the take", || {
            sleep(time);
            (size() > 50_000).then_some(())
        });
        signal(&bridge.process, Signal::Kill);
        Instant::now()
    });
    let (numbers, warnings) = recorded_frames(&bridge.folder);
    assert!(!warnings.is_empty(), "a take that was cut off says so");
    assert!(!numbers.is_empty() && numbers.iter().copied().eq(0..numbers.len()), "the take has gaps: {numbers:?}");
    killed_at.saturating_duration_since(show.trips[numbers.len() - 1].sent_at)
}

/// The numbers of the frames in `take.mcap`, in order, and the warnings about it.
pub fn recorded_frames(folder: &Folder) -> (Vec<usize>, String) {
    let rendered = folder.run(&["render", "take.mcap"]).exits(0);
    let poses = rendered.stdout.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let tracked = poses.filter(|pose| pose["tracking"] == true);
    let mut numbers: Vec<usize> = tracked.map(|pose| cast::number(curve(&pose, "tongueOut"))).collect();
    numbers.dedup();
    (numbers, rendered.stderr.lines().filter(|line| line.starts_with("warning")).collect())
}

//! Twenty real minutes of a small cast, recorded and watched, with socat under the same load beside it.

use std::thread::sleep;
use std::time::Instant;

use crate::common::cast::{self, Cast, Show, Wire, latency, lost};
use crate::common::usage::megabytes;
use crate::common::viewer::Viewer;
use crate::common::{percentile, socat};
use crate::{Form, assert_none_lost, start};

const MAX_GROWTH_MEGABYTES: f64 = 1.0;
/// Of the median's ratio to socat's, from the first half to the second.
const MAX_SLOWING: f64 = 1.15;

pub fn with_flat_memory_and_latency(form: Form) -> String {
    let (windows, window) = (form.pick(2, 10), form.seconds(1, 120));
    let [cast, twin] = [(); 2].map(|()| Cast::new(form.pick(2, 8)));
    let bridge = start(&cast::config_with_every_frame(cast.performers, cast.address()), &["--record", "take.mcap"]);
    let (viewer, (_socat, socat_listens)) = (Viewer::attach(bridge.address("control.http")), socat(&twin.receiver));
    let watch = || {
        let sample = |_| {
            let from = Instant::now();
            sleep(window);
            (from, Instant::now(), megabytes(bridge.process.id()))
        };
        (0..windows).map(sample).collect::<Vec<_>>()
    };
    let (show, (baseline, samples)) =
        cast.perform(bridge.input(), Wire::Vmc, || twin.perform(socat_listens, Wire::LiveLinkFace, watch));
    assert!(viewer.leave() > 0, "the viewer was sent poses");

    let (mut report, mut ratios) = (format!("{} of {} frames lost", lost(&show.trips), show.trips.len()), Vec::new());
    for &(from, until, megabytes) in &samples {
        let figures = |show: &Show| [50, 99].map(|percent| latency(show.between(from, until), percent));
        let ([median, p99], [socat_median, socat_p99]) = (figures(&show), figures(&baseline));
        ratios.push(median / socat_median);
        report += &format!(
            "\n  {megabytes:.1} MB, median {median:.0} µs ({:.2} × socat), p99 {p99:.0} µs ({:.2} × socat)",
            median / socat_median,
            p99 / socat_p99
        );
    }
    let [early, late] = [&ratios[..windows / 2], &ratios[windows / 2..]].map(|half| percentile(half.to_vec(), 50));
    let is_flat = samples[windows - 1].2 - samples[0].2 < MAX_GROWTH_MEGABYTES && late < early * MAX_SLOWING;
    assert!(form == Form::Short || is_flat, "{report}");
    assert_none_lost(form, &show, &bridge);
    report
}

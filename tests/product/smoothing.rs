//! The smoothing presets against their targets, and `tune`.

use serde_json::{Value, json};

use crate::support::*;

fn tune(folder: &Folder, arguments: &[&str]) -> Value {
    serde_json::from_str(&folder.run(&[&["tune", "--json"], arguments].concat()).exits(0).stdout).unwrap()
}

fn figures(cost: &Value) -> [Option<f64>; 3] {
    ["jitter", "lag_ms", "blink_peak"].map(|key| cost[key].as_f64())
}

/// Both real captures at 60 frames a second. The filter was fitted on the first.
fn real_takes(folder: &Folder) -> [String; 2] {
    let packets = std::fs::read(data("captures/live-link-face/wire-180-packets.bin")).unwrap();
    let row = |(frame, record): (usize, &[u8])| {
        let values = Face::parse(&record[4..]).values;
        format!("{},{}\n", frame as f64 / 60.0, values[..52].iter().map(f32::to_string).collect::<Vec<_>>().join(","))
    };
    let take = data("captures/live-link-face/take-short-60fps.csv");
    let header: Vec<String> =
        std::fs::read_to_string(&take).unwrap().split(',').skip(2).take(52).map(String::from).collect();
    folder.write(
        "wire.csv",
        format!("time,{}\n{}", header.join(","), packets.chunks(324).enumerate().map(row).collect::<String>()),
    );
    [take.display().to_string(), "wire.csv".into()]
}

#[test]
#[ignore = "needs FACEWIRE_TEST_DATA"]
fn the_preset_meets_its_targets_and_the_measure_gives_the_known_figures() {
    let folder = Folder::new();
    folder.write("euro.toml", "[[input]]\nprotocol = 'osc'\n[[performer]]\ncurve_node = [{ type = 'one-euro' }]");
    let preset = |name| repository(name).display().to_string();
    let cases = [
        (preset("config/smooth.toml"), 0.0..0.2, -3.0..3.0, 0.98..1.02),
        (preset("config/moving-average.toml"), 0.39..0.52, 9.0..13.0, 0.8..1.0),
        ("euro.toml".into(), 0.2..0.36, 2.5..5.5, 0.96..1.01),
    ];
    for take in real_takes(&folder) {
        for (config, jitter, lag, peak) in &cases {
            let found = figures(&tune(&folder, &[&take, "-c", config])["with_noise"]);
            println!("{take} {config} {found:.3?}");
            assert!(
                jitter.contains(&found[0].unwrap())
                    && lag.contains(&found[1].unwrap())
                    && peak.contains(&found[2].unwrap())
            );
        }
    }
}

#[test]
fn tune_finds_the_noise_and_writes_a_config_that_removes_it() {
    // Twelve uniform numbers add up to a near-normal one, of deviation 1.
    let mut state = 1u64;
    let mut uniform = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / (1u64 << 53) as f64 - 0.5
    };
    let mut normal = || (0..12).map(|_| uniform()).sum::<f64>();
    let rows: String = (0..1200)
        .map(|frame| format!("{},{},{}\n", f64::from(frame) / 60.0, 0.3 + 0.02 * normal(), 0.3 + 0.004 * normal()))
        .collect();
    let folder = Folder::new();
    folder.write("take.csv", format!("time,jawOpen,browInnerUp\n{rows}"));
    let report = tune(&folder, &["take.csv", "-o", "tuned.toml"]);
    for (group, deviation) in [("@mouth", 0.02), ("@brows", 0.004)] {
        assert!((report["noise"][group].as_f64().unwrap() / deviation - 1.0).abs() < 0.12, "{report}");
    }
    assert!(
        figures(&report["as_it_is"])[0].unwrap() < 0.1 && report["as_it_is"]["blink_peak"] == json!(null),
        "{report}"
    );
    folder.run(&["check", "tuned.toml"]).exits(0);
    assert_mentions(&folder.run(&["tune", "take.csv", "-o", "tuned.toml"]).exits(1).stderr, &["already exists"]);
}

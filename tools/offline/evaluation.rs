//! The time from a performer's first curve node to its finished pose.

use std::cell::Cell;
use std::fmt;
use std::path::Path;
use std::time::Instant;

use facewire::glam::{Quat, Vec3};
use facewire::{
    BoneId, Build, Config, ControlPose, CurveNode, CurveSet, Node, NodeType, Registry, Renderer, SettingError,
    SkeletalControl, Step,
};

use crate::{CONFIG, Outcome, ROUNDS, SMOOTHING, median, write_take};

const MOST_MICROSECONDS: f64 = 10.0;

thread_local! {
    pub static STARTED: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn measure(folder: &Path) -> Outcome<bool> {
    let mut registry = Registry::default();
    registry.add_curve_node::<Stopwatch>().add_skeletal_control::<Dance>();
    let plain = format!("{CONFIG}[[performer.curve_node]]\ntype = 'stopwatch'\n{SMOOTHING}");
    let mut layered = plain.clone();
    for (layer, blend) in ["override", "additive", "override", "additive"].into_iter().enumerate() {
        let clip = folder.join(format!("{layer}.vrma"));
        let dance = Config::parse(
            &format!("{CONFIG}[[performer.pose_node]]\ntype = 'dance'\npace = {}", layer + 2),
            &registry,
        )?;
        Renderer::new(dance).render_to(&write_take(folder, 3 + layer as u32, 10)?, &clip)?;
        layered += &format!(
            "[[performer.reaction]]\nname = 'layer{layer}'\nclip = '{}'\nblend = '{blend}'\nweight = 0.5\nplay_rate = 0.9\nloop = true\nplay = 'always'\n",
            clip.display()
        );
    }
    let take = write_take(folder, 300, 10)?;
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for ((config, layers), times) in [(&plain, 0), (&layered, 4)].into_iter().zip(&mut times) {
            Renderer::new(Config::parse(config, &registry)?).render(&take, |pose| {
                times.extend(STARTED.take().map(|start| start.elapsed().as_secs_f64() * 1e6));
                assert_eq!((pose.layers().count(), pose.curves().count() >= 52), (layers, true));
                Ok(())
            })?;
        }
    }
    let [plain, layered] = times.each_mut().map(|times| (median(times), times[times.len() * 99 / 100]));
    println!("a pose with no layers: median {:.2} us, 99th percentile {:.2} us", plain.0, plain.1);
    println!(
        "with four layers: median {:.2} us (target: {MOST_MICROSECONDS}), 99th percentile {:.2} us; ratio {:.2}",
        layered.0,
        layered.1,
        layered.0 / plain.0
    );
    Ok(layered.0 < MOST_MICROSECONDS)
}

pub struct Stopwatch;

#[derive(serde::Deserialize)]
pub struct NoSettings {}

impl NodeType for Stopwatch {
    const NAME: &str = "stopwatch";
    const TITLE: &str = "Stopwatch";
    const DESCRIPTION: &str = "Notes when it runs.";
    const CATEGORY: &str = "Benchmarks";
    const SETTINGS: &[(&str, &str)] = &[];

    type Settings = NoSettings;

    fn build(_: NoSettings, _: &mut Build<'_>) -> Result<Self, SettingError> {
        Ok(Self)
    }
}

impl CurveNode for Stopwatch {
    fn process(&mut self, _: &mut CurveSet, _: &Step<'_>) {
        STARTED.set(Some(Instant::now()));
    }
}

impl Node for Stopwatch {
    fn debug(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Ok(())
    }
}

/// Makes the clips.
struct Dance {
    bones: Vec<BoneId>,
    pace: f32,
}

#[derive(serde::Deserialize)]
struct DanceSettings {
    pace: f32,
}

impl NodeType for Dance {
    const NAME: &str = "dance";
    const TITLE: &str = "Dance";
    const DESCRIPTION: &str = "Keeps every bone of the built-in humanoid moving.";
    const CATEGORY: &str = "Benchmarks";
    const SETTINGS: &[(&str, &str)] = &[("pace", "radians a second")];

    type Settings = DanceSettings;

    fn build(DanceSettings { pace }: DanceSettings, build: &mut Build<'_>) -> Result<Self, SettingError> {
        Ok(Self { bones: build.skeleton().bones().collect(), pace })
    }
}

impl SkeletalControl for Dance {
    fn evaluate(&mut self, pose: &mut ControlPose<'_>, step: &Step<'_>) {
        for (place, &bone) in self.bones.iter().enumerate() {
            let phase = self.pace * step.time() as f32 + place as f32;
            pose.turn(bone, Quat::from_scaled_axis(0.4 * Vec3::new(phase.sin(), phase.cos(), 0.2)));
        }
    }
}

impl Node for Dance {
    fn debug(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Ok(())
    }
}

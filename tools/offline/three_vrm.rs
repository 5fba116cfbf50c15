//! Posing a model and weighing its expressions, beside three-vrm doing so for the same model.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use facewire::{BoneId, Config, Registry, Renderer, Space};

use crate::evaluation::{STARTED, Stopwatch};
use crate::{CONFIG, Outcome, ROUNDS, median, write_take};

const AIM: f64 = 10.0;

/// The ratio is an aim, so a miss fails nothing.
pub fn measure(folder: &Path) -> Outcome<()> {
    let (model, poses) = (folder.join("model.vrm"), folder.join("poses.jsonl"));
    output_of(Command::new(env!("CARGO_BIN_EXE_facewire")).args(["avatar", "--perfect-sync", "-o"]).arg(&model))?;
    let mut registry = Registry::default();
    registry.add_curve_node::<Stopwatch>();
    let config = format!("{CONFIG}avatar = '{}'\n[[performer.curve_node]]\ntype = 'stopwatch'", model.display());
    let (renderer, take) = (|| Config::parse(&config, &registry).map(Renderer::new), write_take(folder, 60, 10)?);
    renderer()?.render_to(&take, &poses)?;

    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/peers/time_update.mjs");
    let (mut ours, mut theirs, mut bones) = (Vec::new(), Vec::new(), Vec::<BoneId>::new());
    for _ in 0..ROUNDS {
        renderer()?.render(&take, |pose| {
            bones.iter().for_each(|&bone| _ = black_box(pose.bones().transform(bone, Space::Raw)));
            ours.extend(STARTED.take().map(|start| start.elapsed().as_secs_f64() * 1e6));
            if bones.is_empty() {
                let skeleton = pose.bones().skeleton();
                bones.extend(skeleton.bones().filter(|&bone| skeleton.name(bone) != skeleton.node_name(bone)));
                assert_eq!(bones.len(), 55, "the humanoid bones");
            }
            Ok(())
        })?;
        theirs.push(output_of(Command::new("node").args([&script, &model, &poses]).arg("3"))?.trim().parse()?);
    }
    let (ours, theirs) = (median(&mut ours), median(&mut theirs));
    println!(
        "humanoid and expressions: {ours:.2} us; three-vrm {theirs:.2} us; {:.1} x as fast (aim: {AIM})",
        theirs / ours
    );
    Ok(())
}

fn output_of(command: &mut Command) -> Outcome<String> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

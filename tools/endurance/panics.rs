//! A panic must close the take and end the process, whichever thread it is on. This program plays the faulty one.

use std::fmt;
use std::process::{Command, ExitCode};
use std::thread::sleep;
use std::time::Duration;

use facewire::{Build, CurveNode, CurveSet, Node, NodeType, Registry, SettingError, Step};

use crate::Form;
use crate::common::cast::{self, Cast, Wire};
use crate::common::support::process::Process;
use crate::common::support::{Folder, Running, assert_mentions};
use crate::sudden_death::recorded_frames;

pub fn on_each_thread(_: Form) -> String {
    let threads = ["facewire-eval", "facewire-watch"];
    threads.into_iter().for_each(panic_on);
    format!("on {}: the take is closed, and the process ends with a message", threads.join(" and "))
}

fn panic_on(thread: &str) {
    let (cast, folder) = (Cast::new(1), Folder::new());
    let config = cast::config(1, cast.address());
    folder.write("cast.toml", &config);
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["run", "-c", "cast.toml", "--record", "take.mcap"]).current_dir(folder.path(""));
    command.env("FACEWIRE_CONFIG_DIR", folder.path("saved"));
    let bridge = Running::once_ready(Process::spawn(&mut command), folder);
    let listen = bridge.input();
    let (show, ended) = cast.perform(listen, Wire::Vmc, || {
        sleep(Duration::from_millis(300));
        let fuse = format!("[[performer.curve_node]]\ntype = 'fuse'\nthread = '{thread}'\n[[output]]");
        bridge.folder.write("cast.toml", config.replace("[[output]]", &fuse));
        bridge.process.finish().exits(1)
    });
    assert_mentions(&ended.stderr, &[thread, "the fuse has blown", "facewire stops"]);
    let (numbers, warnings) = recorded_frames(&bridge.folder);
    assert_eq!(warnings, "", "the take was closed");
    assert!(numbers.len() >= 10 && numbers.iter().copied().eq(0..numbers.len()), "the take has gaps: {numbers:?}");
    // The evaluation thread makes no pose once it has panicked, but any other thread's panic leaves it a moment.
    let last_pose = show.trips.iter().rposition(|trip| trip.latency.is_some()).unwrap();
    assert!(thread != "facewire-eval" || numbers.len() > last_pose + 1, "the take holds the fatal frame");
}

pub fn faulty_program() -> ExitCode {
    let mut registry = Registry::default();
    registry.add_curve_node::<Fuse>();
    facewire::cli::main(registry)
}

#[derive(serde::Deserialize)]
struct Fuse {
    thread: String,
}

impl Fuse {
    fn blow(&self) {
        assert_ne!(std::thread::current().name(), Some(&*self.thread), "the fuse has blown");
    }
}

impl NodeType for Fuse {
    const NAME: &str = "fuse";
    const TITLE: &str = "Fuse";
    const DESCRIPTION: &str = "Panics when it is built or run on that thread.";
    const CATEGORY: &str = "Tests";

    type Settings = Self;

    fn build(fuse: Self, _: &mut Build<'_>) -> Result<Self, SettingError> {
        fuse.blow();
        Ok(fuse)
    }
}

impl CurveNode for Fuse {
    fn process(&mut self, _: &mut CurveSet, _: &Step<'_>) {
        self.blow();
    }
}

impl Node for Fuse {
    fn debug(&self, _: &mut dyn fmt::Write) -> fmt::Result {
        Ok(())
    }
}

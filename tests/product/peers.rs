//! Other people's implementations on the far end of each socket.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::live_link::{HEAD_YAW, JAW_OPEN};
use crate::support::net::free_address;
use crate::support::process::Process;
use crate::support::*;

fn python(script: &str, arguments: &[&str]) -> Process {
    // `-B` keeps compiled imports out of the repository.
    Process::spawn(Command::new("python3").arg("-B").arg(repository("tests/peers").join(script)).args(arguments))
}

/// Sends one frame through an output to a script, which prints its address and then what it has read.
fn read_by(script: &str, protocol: &str) -> (Face, Value) {
    let peer = python(script, &["receive"]);
    let address = peer.wait_for("its address", |stdout, _| stdout.lines().next().map(String::from));
    let bridge = Running::start(&one_phone(&format!("[[output]]\nprotocol = '{protocol}'\nto = '{address}'"), &[]));
    let sent = Phone::new("iPhone", bridge.input()).send(&[(JAW_OPEN, 0.5), (HEAD_YAW, -0.25)]);
    (sent, serde_json::from_str(peer.finish().exits(0).stdout.lines().nth(1).unwrap()).unwrap())
}

/// The pose that a script's frame becomes.
fn sent_by(script: &str, protocol: &str) -> Value {
    let tap = Tap::new();
    let bridge = Running::start(&one_input(protocol, "", &[("json", &tap)]));
    python(script, &["send", &bridge.input().port().to_string()]).finish().exits(0);
    tap.json()
}

#[test]
#[ignore = "needs pylivelinkface"]
fn pylivelinkface_reads_the_output() {
    let (sent, read) = read_by("live_link_face.py", "live-link-face");
    let values = json!({ "JawOpen": 0.5, "HeadYaw": -0.25 });
    assert_eq!(read, json!({ "subject": "main", "frame": sent.frame, "fps": 60, "values": values }));
}

#[test]
#[ignore = "needs pylivelinkface"]
fn pylivelinkface_drives_the_input() {
    let pose = sent_by("live_link_face.py", "live-link-face");
    assert_eq!(
        ["jawOpen", "mouthLeft", "mouthRight", "headYaw"].map(|name| curve(&pose, name)),
        [0.5, 0.75, 0.0, -0.25]
    );
}

#[test]
#[ignore = "needs python-osc"]
fn python_osc_reads_the_output() {
    let (_, read) = read_by("osc.py", "osc");
    assert_eq!([&read["/jawOpen"], &read["/headYaw"], &read["/tongueOut"]], [0.5, -0.25, 0.0]);
}

#[test]
#[ignore = "needs python-osc"]
fn python_osc_drives_the_input() {
    assert_eq!(sent_by("osc.py", "osc")["curves"], json!({ "jawOpen": 0.5, "mouthLeft": 0.75, "tongueOut": 1.0 }));
}

#[test]
#[ignore = "needs oscsend"]
fn oscsend_drives_the_input_from_a_new_port_each_time() {
    let tap = Tap::new();
    let bridge = Running::start(&one_input("osc", "", &[("json", &tap)]));
    let port = bridge.input().port().to_string();
    for (message, name, expected) in [
        ("/jawOpen f 0.5", "jawOpen", 0.5),
        ("/jawOpen d 0.25", "jawOpen", 0.25),
        ("/face si tongueOut 1", "tongueOut", 1.0),
    ] {
        Process::spawn(Command::new("oscsend").args(["127.0.0.1", &port]).args(message.split(' '))).finish().exits(0);
        assert_eq!(curve(&tap.json(), name), expected);
    }
}

#[test]
#[ignore = "needs oscdump"]
fn oscdump_reads_the_vmc_output() {
    // oscdump can neither report a port that it chose nor bind to one interface.
    let address = free_address();
    let dump = Process::spawn(Command::new("oscdump").args(["-L", &address.port().to_string()]));
    let bridge = Running::start(&one_phone(&format!("[[output]]\nprotocol = 'vmc'\nto = '{address}'"), &[]));
    let mut phone = Phone::new("iPhone", bridge.input());
    let text = dump.wait_for("two poses", |stdout, _| {
        phone.send(&[(JAW_OPEN, 0.5)]);
        (stdout.matches("/VMC/Ext/T f").count() >= 2).then(|| stdout.to_owned())
    });
    assert_mentions(
        &text,
        &["/VMC/Ext/Bone/Pos sfffffff \"Head\"", "/VMC/Ext/Blend/Val sf \"JawOpen\" 0.500000", "/VMC/Ext/OK i 1"],
    );
}

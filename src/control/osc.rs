//! Control over OSC: `/facewire/PERFORMER/COMMAND`.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rosc::{OscMessage, OscType};

use super::bone;
use crate::engine::Request;
use crate::protocol::osc::wire;
use crate::protocol::{MAX_DATAGRAM, Refusal};
use crate::runtime::{Handle, Throttle};
use crate::text::{self, Line, Printable};

/// The first refusals are all logged, since someone who is trying commands by hand needs each answer.
const UNTHROTTLED_REFUSALS: u64 = 20;

pub(super) async fn serve(socket: tokio::net::UdpSocket, allowed: Vec<IpAddr>, handle: Arc<Handle>) {
    let mut buffer = vec![0; MAX_DATAGRAM];
    let (started, mut throttle, mut refusals) = (Instant::now(), Throttle::default(), 0);
    let mut refuse = |reason: &str| {
        refusals += 1;
        let unthrottled = (refusals <= UNTHROTTLED_REFUSALS).then(String::new);
        if let Some(repeats) = unthrottled.or_else(|| throttle.pass(refusals, started.elapsed().into())) {
            tracing::warn!("OSC control: {}{repeats}", Printable(Line::new(reason).as_str()));
        }
    };
    loop {
        let Ok((length, sender)) = socket.recv_from(&mut buffer).await else {
            tokio::time::sleep(Duration::from_millis(10)).await;
            continue;
        };
        let host = sender.ip().to_canonical();
        if !host.is_loopback() && !allowed.contains(&host) {
            refuse(&format!("{host} is not in `allow`"));
            continue;
        }
        wire::read(&buffer[..length], |message| {
            // Whether the sender listens is its own affair.
            let reply = &mut |datagram: &[u8]| drop(socket.try_send_to(datagram, sender));
            let message = message.map_err(|Refusal(problem, detail)| problem.describe(detail));
            message.and_then(|message| obey(&message, &handle, reply)).unwrap_or_else(|reason| refuse(&reason));
        });
    }
}

fn obey(message: &OscMessage, handle: &Handle, reply: &mut dyn FnMut(&[u8])) -> Result<(), String> {
    let parts = message.addr.strip_prefix("/facewire/").and_then(|rest| rest.split_once('/'));
    let (performer, command) = parts.ok_or_else(|| format!("`{}` is not /facewire/PERFORMER/COMMAND", message.addr))?;
    let request = match (command, &message.args[..]) {
        ("curve", [OscType::String(name)]) => Request::ReleaseCurve { name: name.clone() },
        ("curve", [OscType::String(name), value]) if let Some(value) = wire::number(value) => {
            Request::SetCurve { name: name.clone(), value: value as f32 }
        }
        ("curve", _) => return Err("/curve takes a name and a number, or the name alone to release it".into()),
        ("bone", [OscType::String(name)]) => Request::ReleaseBone { name: name.clone() },
        ("bone", [OscType::String(name), OscType::String(space), rest @ ..]) => {
            Request::SetBone { name: name.clone(), edit: bone::edit(space, rest)? }
        }
        ("bone", _) => return Err("/bone takes a name, `local` or `component`, and three angles".into()),
        ("bone/get", arguments) => return bone::answer(performer, arguments, handle, reply),
        _ => {
            return Err(format!(
                "there is no command `{command}`; {}",
                text::suggest(command, ["curve", "bone", "bone/get"])
            ));
        }
    };
    handle.request(performer, &request, crate::node::layers::Cause::Osc).map_err(|error| error.0)
}

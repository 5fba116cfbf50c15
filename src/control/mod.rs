//! Commands from outside the process.

mod bone;
mod osc;

use std::net::SocketAddr;
use std::sync::Arc;

use crate::config::{Addresses, ControlPlan};
use crate::runtime::{BridgeError, BusyPort, Handle, Worker, socket};

/// The control servers. They have a thread of their own, so that a burst of commands delays no tracker.
#[derive(Default)]
pub(crate) struct Control {
    pub osc: Option<SocketAddr>,
    _worker: Option<Worker>,
}

impl Control {
    pub fn start(
        plan: ControlPlan,
        addresses: &Addresses,
        busy: BusyPort,
        handle: &Arc<Handle>,
    ) -> Result<Self, BridgeError> {
        let socket = match addresses.control_osc.map(socket::listen) {
            Some(Ok(socket)) => socket,
            Some(Err(reason)) if busy == BusyPort::Refuse => {
                return Err(BridgeError::System(format!("OSC control: {reason}")));
            }
            Some(Err(reason)) => {
                tracing::warn!("OSC control is off: {reason}");
                return Ok(Self::default());
            }
            None => return Ok(Self::default()),
        };
        let osc = Some(socket.local_addr()?);
        let worker = Worker::for_tasks("control", || {
            tokio::spawn(osc::serve(tokio::net::UdpSocket::from_std(socket)?, plan.allow, handle.clone()));
            Ok(())
        })?;
        Ok(Self { osc, _worker: Some(worker) })
    }
}

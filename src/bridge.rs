//! A running bridge.

use std::net::SocketAddr;

use crate::config::Config;
use crate::control::Control;
use crate::engine::{Request, RequestError};
use crate::frame::Pose;
use crate::node::layers::Cause;
use crate::runtime::{BridgeError, BusyPort, Runtime};

/// Runs a config on threads of its own, until it is dropped. It logs through `tracing`.
///
/// ```
/// use facewire::{Bridge, Config, Registry};
///
/// let config = "[[input]]\nname = 'phone'\nprotocol = 'live-link-face'\nlisten = '127.0.0.1:0'";
/// let bridge = Bridge::start(Config::parse(config, &Registry::default())?)?;
/// assert_ne!(bridge.input_address("phone").unwrap().port(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Bridge {
    pub(crate) control: Control,
    pub(crate) runtime: Runtime,
}

impl Bridge {
    /// Binds every socket and starts the threads.
    pub fn start(config: Config) -> Result<Self, BridgeError> {
        Self::start_with(config, BusyPort::Refuse)
    }

    pub(crate) fn start_with(config: Config, busy: BusyPort) -> Result<Self, BridgeError> {
        let addresses = config.addresses()?;
        let runtime = Runtime::start(config.inputs, config.engine, config.outputs, &addresses, busy)?;
        Ok(Self { control: Control::start(config.control, &addresses, busy, &runtime.handle)?, runtime })
    }

    /// Where the named input listens, with the real port in place of 0.
    pub fn input_address(&self, name: &str) -> Option<SocketAddr> {
        self.runtime.input_address(name)
    }

    /// Steers a performer. The change shows in its next pose.
    pub fn request(&self, performer: &str, request: &Request) -> Result<(), RequestError> {
        self.runtime.handle.request(performer, request, Cause::Library)
    }

    /// A copy of the named performer's latest pose.
    pub fn pose(&self, performer: &str) -> Option<Pose> {
        self.runtime.handle.pose(performer).ok()
    }
}

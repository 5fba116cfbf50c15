//! The `[control]` section.

use std::net::{IpAddr, Ipv4Addr};

use super::Addresses;
use super::address::Endpoint;
use crate::settings::{SettingError, Table};

#[derive(Clone, Debug, Default)]
pub(crate) struct ControlPlan {
    pub osc: Option<Endpoint>,
    /// The machines besides this one that may send OSC commands.
    pub allow: Vec<IpAddr>,
}

impl ControlPlan {
    pub(super) fn read(table: &mut Table<'_>) -> Result<Self, SettingError> {
        let plan = Self {
            osc: Endpoint::read(table, "osc", Ipv4Addr::LOCALHOST)?,
            allow: table.optional("allow")?.unwrap_or_default(),
        };
        table.finish().map(|()| plan)
    }

    pub(super) fn check_exposure(&self, addresses: &Addresses) -> Result<(), SettingError> {
        match self.osc.as_ref().zip(addresses.control_osc) {
            Some((osc, address)) if !address.ip().is_loopback() && self.allow.is_empty() => Err(osc
                .error("OSC control beyond this machine needs a list of the machines that may use it".into())
                .with_help("add a line such as: allow = [\"192.168.1.20\"]")),
            _ => Ok(()),
        }
    }
}

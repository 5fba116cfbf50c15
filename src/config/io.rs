//! The `[[input]]` and `[[output]]` sections.

use std::net::{IpAddr, Ipv4Addr};

use super::address::Endpoint;
use super::delivery::{Answering, Timing};
use super::{Loader, check_name, find};
use crate::asset::Avatar;
use crate::engine::{InputPlan, Performer};
use crate::protocol::shaping::Shaping;
use crate::protocol::{self, Decoder, Encoder, InputContext, InputProtocol};
use crate::replay::{FileInput, frames};
use crate::settings::{SettingError, Table, fingerprint, within};

pub(crate) struct Input {
    pub name: String,
    pub protocol: &'static InputProtocol,
    /// Only a live bridge needs it, so its absence is an error for later.
    pub listen: Result<Endpoint, SettingError>,
    pub subject: Option<String>,
    /// The tracker to ask, for protocols that must be asked.
    pub phone: Option<Endpoint>,
    /// The only hosts that may send. Empty allows all.
    pub allow: Vec<IpAddr>,
    pub decoder: Box<dyn Decoder>,
    /// The take that stands in for a tracker.
    pub file: Option<FileInput>,
    /// Equal for inputs whose decoders would be built alike.
    pub fingerprint: u64,
    /// The fingerprint of its section alone.
    section: u64,
}

impl Input {
    /// Gives raw bones the model that they belong to. The first offer counts.
    pub(super) fn offer_avatar(&mut self, avatar: &Avatar) {
        if let Some(slot) = self.decoder.sender_skeleton() {
            let skeleton = slot.get_or_insert_with(|| avatar.skeleton.clone());
            self.fingerprint = fingerprint((self.section, skeleton.fingerprint));
        }
    }
}

pub(crate) struct Output {
    pub protocol: &'static str,
    /// For an output that answers requests, where it listens.
    pub to: Endpoint,
    pub answering: Option<Answering>,
    pub ttl: Option<u32>,
    pub timing: Timing,
    pub performer: usize,
    /// Whether each frame of a burst is sent on, rather than only the newest.
    pub every_frame: bool,
    /// Whether it mirrors, scales, selects or renames.
    pub is_shaped: bool,
    pub encoder: Box<dyn Encoder>,
    /// Equal for outputs whose encoders would be built alike.
    pub fingerprint: u64,
}

impl Loader<'_> {
    pub(super) fn input(
        &mut self,
        table: &mut Table<'_>,
        earlier: &[Input],
    ) -> Result<(Input, InputPlan), SettingError> {
        let subject: Option<String> = table.optional("subject")?;
        let file = self.file(table, subject.as_deref())?;
        let protocol = match &file {
            Some(file) => file.protocol,
            None => protocol::input(&table.required::<String>("protocol", "\"live-link-face\"")?)?,
        };
        let name =
            table.optional("name")?.unwrap_or_else(|| match earlier.iter().any(|input| input.name == protocol.name) {
                true => format!("{}-{}", protocol.name, earlier.len() + 1),
                false => protocol.name.to_owned(),
            });
        check_name("an input", &name, earlier.iter().map(|input| &*input.name))?;
        let listen = match file {
            Some(_) => Ok(Endpoint::private(table, "file")),
            None => Endpoint::read(table, "listen", Ipv4Addr::UNSPECIFIED)?
                .ok_or_else(|| table.missing("listen", "\"0.0.0.0:11112\"")),
        };
        if subject.is_some() && file.is_none() && !protocol.has_subjects {
            return Err(SettingError::new("subject", format!("{} has no subjects", protocol.name))
                .with_help("give each sender a port of its own"));
        }
        let plan = InputPlan { name: name.clone(), mirror: table.optional("mirror")?.unwrap_or(false) };
        let avatar = table.has("avatar").then(|| self.avatar(table)).transpose()?;
        let (phone, allow) = (Endpoint::host(table, "phone")?, table.optional("allow")?.unwrap_or_default());
        let mut decoder = (protocol.build)(table, &InputContext { names: &self.names })?;
        if phone.is_some() && decoder.handshakes(0).is_empty() {
            return Err(SettingError::new("phone", format!("{} is not asked to send", protocol.name))
                .with_help("type this PC's address into the tracker instead; `allow` limits who is heard"));
        }
        let answered_port = format!(":{}", protocol::ifacialmocap::PORT);
        if let (Some(_), Ok(listen), "ifacialmocap") = (&phone, &listen, protocol.name)
            && !listen.text.ends_with(&answered_port)
        {
            let warning = listen.error("iFacialMocap answers only to its own port".into());
            self.warnings.push(warning.with_help(format!("listen on 0.0.0.0{answered_port}")));
        }
        if let Some(avatar) = avatar {
            *decoder.sender_skeleton().ok_or_else(|| {
                SettingError::new("avatar", "an input's `avatar` is only for vmc with space = \"raw\"")
                    .with_help("the avatar to animate belongs under [[performer]]")
            })? = Some(avatar.skeleton.clone());
        }
        let section = fingerprint((table.fingerprint(), file.as_ref().map(|file| file.fingerprint)));
        Ok((
            Input { name, protocol, listen, subject, phone, allow, decoder, file, fingerprint: section, section },
            plan,
        ))
    }

    fn file(&mut self, table: &mut Table<'_>, subject: Option<&str>) -> Result<Option<FileInput>, SettingError> {
        let Some(written) = table.optional::<String>("file")? else {
            if table.clone().optional::<String>("protocol")?.is_some_and(|protocol| protocol == frames::INPUT.name) {
                return Err(table.missing("file", "\"take.csv\""));
            }
            return match ["loop", "speed"].into_iter().find(|key| table.has(key)) {
                Some(key) => Err(SettingError::new(key, format!("`{key}` is only for an input with a `file`"))),
                None => Ok(None),
            };
        };
        if table.has("listen") {
            return Err(SettingError::new("listen", "an input has either a `file` or a `listen`, not both")
                .with_help("for both, write two inputs"));
        }
        let (file, flaws) = FileInput::load(&self.path("file", &written)?, subject, table, &self.names)?;
        let named = table.optional::<String>("protocol")?;
        if let Some(named) = named.filter(|named| named != file.protocol.name && named != protocol::auto::NAME) {
            return Err(SettingError::new("protocol", format!("the take is not a recording of {named} datagrams"))
                .with_help("leave `protocol` out: a file says what it holds"));
        }
        let warning = |flaw| table.locate(SettingError::new("file", format!("the take has a flaw: {flaw}")));
        self.warnings.extend(flaws.iter().map(warning));
        Ok(Some(file))
    }

    pub(super) fn output(&mut self, table: &mut Table<'_>, performers: &[Performer]) -> Result<Output, SettingError> {
        let protocol = protocol::output(&table.required::<String>("protocol", "\"vmc\"")?)?;
        let (listen, answering) = Answering::read(table, protocol.name)?.unzip();
        let to = match listen {
            Some(listen) => listen,
            None => Endpoint::read(table, "to", Ipv4Addr::LOCALHOST)?
                .ok_or_else(|| table.missing("to", "\"127.0.0.1:39539\""))?,
        };
        let ttl = table.optional("ttl")?.map(|ttl: i64| within("ttl", ttl, 1..=255)).transpose()?.map(|ttl| ttl as u32);
        let timing = Timing::read(table)?;
        let names = performers.iter().map(|performer| performer.pose().performer());
        let performer = match table.optional::<String>("performer")? {
            Some(name) => find("performer", "performer", &name, names)?,
            None if performers.len() == 1 => 0,
            None => return Err(table.missing("performer", &format!("\"{}\"", performers[0].pose().performer()))),
        };
        let every_frame = table.optional("every_frame")?.unwrap_or(false);
        let pose = performers[performer].pose();
        let shaping = Shaping::read(table, pose)?;
        if let Some(shaping) = &shaping {
            self.warn_of_slips(table, shaping);
            self.warn_of_lost_names(table, protocol.name);
        }
        let is_shaped = shaping.is_some();
        let encoder = protocol.encoder(table, shaping, pose)?;
        let fingerprint = fingerprint((table.fingerprint(), pose.layout()));
        Ok(Output {
            protocol: protocol.name,
            to,
            answering,
            ttl,
            timing,
            performer,
            every_frame,
            is_shaped,
            encoder,
            fingerprint,
        })
    }

    /// A curve under a name that the output has no place for is not sent at all.
    fn warn_of_lost_names(&mut self, table: &Table<'_>, protocol: &str) {
        let written = table.whole();
        let new_names =
            written["rename"].as_object().into_iter().flat_map(|names| names.values()).filter_map(|name| name.as_str());
        let help = match protocol {
            "live-link-face" | "ifacialmocap" | "vrchat" => {
                "its fields are fixed; rename only to another built-in curve"
            }
            "unreal-json" if written.get("parameters").is_none() => "list it in `parameters`",
            "vmc"
                if written["blends"] == "expressions"
                    || (written.get("blends").is_none() && written["profile"] == "vseeface") =>
            {
                "only the avatar's expressions are sent; add blends = \"both\" to send curves too"
            }
            _ => return,
        };
        for name in new_names.filter(|name| crate::curve::builtin::find(name).is_none()) {
            let warning = SettingError::new("rename", format!("this output has no place for a curve named `{name}`"));
            self.warnings.push(table.locate(warning.with_help(help)));
        }
    }

    /// An unknown name may be a tracker's own, so only one that is close to a known name draws a warning.
    fn warn_of_slips(&mut self, table: &Table<'_>, shaping: &Shaping) {
        for (key, named) in shaping.named() {
            for name in named.iter().filter(|&id| !self.names.is_known(id)).map(|id| self.names.name(id)) {
                if let Some(nearest) = self.names.nearest(name) {
                    let warning = SettingError::new(key, format!("no curve is named `{name}` so far"));
                    self.warnings.push(table.locate(warning.with_help(format!("did you mean `{nearest}`?"))));
                }
            }
        }
    }
}

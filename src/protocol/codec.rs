//! Decoding and encoding as a library offers them.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::intake::{Intake, Listener, Port};
use super::shaping::Shaping;
use super::{Encoder, InputContext, OutputProtocol, Problem};
use crate::curve::{CurveId, CurveNames};
use crate::frame::{Frame, Pose};
use crate::settings::{SettingError, Table};
use crate::text::Printable;
use crate::time::Timestamp;

/// An unknown protocol, a bad setting, or something wrong with a datagram.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct CodecError(String);

impl CodecError {
    fn of_setting(error: SettingError) -> Self {
        Self(error.help.map_or_else(|| error.message.clone(), |help| format!("{}; {help}", error.message)))
    }
}

/// Decodes one tracker's datagrams just as a bridge's input does.
///
/// ```
/// use std::time::Duration;
/// use facewire::{CurveId, FrameDecoder};
///
/// let mut decoder = FrameDecoder::new("osc", "")?;
/// let mut results = decoder.receive(b"/jawOpen\0\0\0\0,f\0\0\x3f\0\0\0", Duration::ZERO);
/// results.extend(decoder.finish());
/// let frame = results.remove(0)?;
/// assert_eq!(frame.curves().get(CurveId::builtin("jawOpen").unwrap()), Some(0.5));
/// # Ok::<(), facewire::CodecError>(())
/// ```
pub struct FrameDecoder {
    names: CurveNames,
    intake: Intake,
}

impl FrameDecoder {
    /// `settings` holds the protocol's own keys as TOML, and may be empty.
    pub fn new(protocol: &str, settings: &str) -> Result<Self, CodecError> {
        let (names, protocol) = (CurveNames::default(), super::input(protocol).map_err(CodecError::of_setting)?);
        let mut decoder = Table::parse(settings)
            .and_then(|table| (protocol.build)(&table, &InputContext { names: &names }))
            .map_err(CodecError::of_setting)?;
        if decoder.sender_skeleton().is_some() {
            return Err(CodecError("raw bones need an avatar, which only a config can name".into()));
        }
        Ok(Self { names, intake: Intake::new(vec![Port::new(protocol, None, decoder)]) })
    }

    /// The name of a curve in one of this decoder's frames.
    pub fn curve_name(&self, id: CurveId) -> &str {
        self.names.name(id)
    }

    /// The frames that this datagram ends, and what is wrong with it. `arrival` may count from any origin.
    pub fn receive(&mut self, datagram: &[u8], arrival: Duration) -> Vec<Result<Frame, CodecError>> {
        let mut results = Results(Vec::new());
        self.intake.receive(datagram, SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), arrival.into(), &mut results);
        results.0
    }

    /// Ends a frame that is still being assembled.
    pub fn finish(&mut self) -> Vec<Result<Frame, CodecError>> {
        let mut results = Results(Vec::new());
        self.intake.poll(Timestamp::NEVER, &mut results);
        results.0
    }
}

struct Results(Vec<Result<Frame, CodecError>>);

impl Listener for Results {
    fn frame(&mut self, _: usize, frame: &Frame) {
        self.0.push(Ok(frame.clone()));
    }

    fn problem(&mut self, _: usize, problem: Problem, detail: fmt::Arguments<'_>) {
        self.0.push(Err(CodecError(Printable(&problem.describe(&detail.to_string())).to_string())));
    }
}

/// Encodes one performer's poses just as a bridge's output does.
///
/// ```
/// use facewire::{Bridge, Config, PoseEncoder, Registry};
///
/// let bridge = Bridge::start(Config::parse("[[performer]]", &Registry::default())?)?;
/// let mut encoder = PoseEncoder::new("vmc", "bones = 'face'")?;
/// for datagram in encoder.encode(&bridge.pose("main").unwrap())? {
///     assert!(datagram.starts_with(b"#bundle"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PoseEncoder {
    protocol: &'static OutputProtocol,
    settings: String,
    fitted: Option<Fitted>,
}

/// An encoder, and what it has learnt from the pose that it was built for.
struct Fitted {
    encoder: Box<dyn Encoder>,
    layout: u64,
    names: CurveNames,
}

impl PoseEncoder {
    /// `settings` holds the protocol's own keys as TOML, and may add `mirror`, `curves`, `gain` and `rename`.
    pub fn new(protocol: &str, settings: &str) -> Result<Self, CodecError> {
        let protocol = Table::parse(settings).and_then(|_| super::output(protocol)).map_err(CodecError::of_setting)?;
        Ok(Self { protocol, settings: settings.into(), fitted: None })
    }

    /// The pose's datagrams, in the order to send them.
    ///
    /// Settings can name an avatar's parts, so the first pose is where a bad one is refused. A pose of another
    /// performer, avatar, bridge or render starts a new stream.
    pub fn encode(&mut self, pose: &Pose) -> Result<Vec<Vec<u8>>, CodecError> {
        let fits = |fitted: &Fitted| fitted.layout == pose.layout() && fitted.names.is_same_table(&pose.names);
        let fitted = self.fitted.take().filter(fits).map_or_else(|| self.fit(pose), Ok);
        let mut datagrams = Vec::new();
        let encoder = &mut self.fitted.insert(fitted.map_err(CodecError::of_setting)?).encoder;
        encoder.encode(pose, &mut |datagram| datagrams.push(datagram.into()));
        Ok(datagrams)
    }

    fn fit(&self, pose: &Pose) -> Result<Fitted, SettingError> {
        let mut table = Table::parse(&self.settings)?;
        let shaping = Shaping::read(&mut table, pose)?;
        let encoder = self.protocol.encoder(&table, shaping, pose)?;
        if encoder.plugin().is_some() {
            let reason = format!("{} is a conversation, not datagrams, so it needs a bridge", self.protocol.name);
            return Err(SettingError::new("protocol", reason));
        }
        Ok(Fitted { encoder, layout: pose.layout(), names: pose.names.clone() })
    }
}

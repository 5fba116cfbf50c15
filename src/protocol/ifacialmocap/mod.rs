//! The text protocol of iFacialMocap and Facemotion3d.

mod decode;
mod encode;

use super::{Identity, InputProtocol, OutputProtocol, stranger};

/// Both the phone's and the receiver's.
pub(crate) const PORT: u16 = 49983;
const REQUEST: &str = "iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719";

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "ifacialmocap",
    has_subjects: false,
    identify: |datagram| if is_ifacialmocap(datagram) { Ok(Identity::default()) } else { Err(stranger(datagram)) },
    build: |table, context| Ok(Box::new(decode::TextDecoder::configure(table.clone(), context)?)),
};

pub(crate) const OUTPUT: OutputProtocol = OutputProtocol {
    name: "ifacialmocap",
    build: |table, pose| {
        table.finish()?;
        Ok(Box::new(encode::TextEncoder::new(pose)))
    },
};

pub(crate) const CLASH_ADVICE: &str = "both ends of iFacialMocap want port 49983, and on one PC only one can have it; \
    for an app on this PC, use protocol = \"vmc\", or `to` in place of `listen`";

/// Whether an app asks for frames over UDP, in either version.
pub(crate) fn is_request(datagram: &[u8]) -> bool {
    datagram.starts_with(REQUEST.as_bytes())
}

pub(super) fn is_ifacialmocap(datagram: &[u8]) -> bool {
    let has = |word: &[u8]| datagram.windows(word.len()).take(8192).any(|window| window == word);
    !datagram.iter().take(16).any(u8::is_ascii_control)
        && !matches!(datagram, [b'/' | b'{' | b'<', ..])
        && (has(b"head#") || (has(b"|") && (has(b"jawOpen") || has(b"trackingStatus"))))
}

//! The text protocol of iFacialMocap and Facemotion3d.

mod decode;

use super::{Identity, InputProtocol, stranger};

/// Both the phone's and the receiver's.
pub(crate) const PORT: u16 = 49983;
const REQUEST: &str = "iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719";

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "ifacialmocap",
    has_subjects: false,
    identify: |datagram| if is_ifacialmocap(datagram) { Ok(Identity::default()) } else { Err(stranger(datagram)) },
    build: |table, context| Ok(Box::new(decode::TextDecoder::configure(table.clone(), context)?)),
};

pub(super) fn is_ifacialmocap(datagram: &[u8]) -> bool {
    let has = |word: &[u8]| datagram.windows(word.len()).take(8192).any(|window| window == word);
    !datagram.iter().take(16).any(u8::is_ascii_control)
        && !matches!(datagram, [b'/' | b'{' | b'<', ..])
        && (has(b"head#") || (has(b"|") && (has(b"jawOpen") || has(b"trackingStatus"))))
}

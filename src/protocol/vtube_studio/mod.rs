//! VTube Studio: the JSON that its phone app and MeowFace send.

mod phone;

pub(crate) use phone::anonymous;

use super::{Identity, InputProtocol, stranger};

pub(super) const INPUT: InputProtocol = InputProtocol {
    name: "vtube-studio",
    has_subjects: false,
    identify: |datagram| if is_vtube_studio(datagram) { Ok(Identity::default()) } else { Err(stranger(datagram)) },
    build: |table, context| Ok(Box::new(phone::PhoneDecoder::configure(table.clone(), context)?)),
};

pub(super) fn is_vtube_studio(datagram: &[u8]) -> bool {
    let has = |word: &[u8]| datagram.windows(word.len()).any(|window| window == word);
    datagram.trim_ascii_start().starts_with(b"{") && (has(b"\"FaceFound\"") || has(b"\"BlendShapes\""))
}

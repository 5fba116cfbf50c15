//! VTube Studio: the JSON that its phone app and MeowFace send, and the plugin API of its PC program.

mod conversation;
mod mapping;
mod phone;
mod plugin;

pub(crate) use conversation::{Conversation, Ending, News, is_token};
pub(crate) use phone::anonymous;
pub(super) use plugin::OUTPUT;
pub(crate) use plugin::{Plugin, Sample};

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

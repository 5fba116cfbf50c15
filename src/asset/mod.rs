//! Avatars: VRM files, and the humanoid that is built in.

mod attachment;
mod builtin_clips;
mod bvh;
mod clip;
mod expression;
mod gltf;
mod humanoid;
mod look_at;
mod meta;
#[cfg(test)]
mod tests;
mod vrm;
mod vrma;
pub(crate) mod writer;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(crate) use attachment::load_attachment;
pub(crate) use builtin_clips::{BUILTIN_CLIPS, Manner, builtin_clip};
pub(crate) use clip::{Clip, ClipBuilder, MAX_KEYS as MAX_CLIP_KEYS};
pub(crate) use expression::{Expression, Override};
pub(crate) use look_at::LookAt;
pub(crate) use meta::Meta;
pub(crate) use vrm::{LEGACY_PRESETS, preset_from_legacy};

use crate::skeleton::Skeleton;
use crate::text::{self, Printable};

/// A model or clip that cannot be used, and why.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct AssetError(String);

impl AssetError {
    fn about(path: &Path, reason: &str) -> Self {
        Self(Printable(&format!("cannot use {}: {reason}", path.display())).to_string())
    }
}

/// What posing a VRM model needs: its skeleton and its expressions. Meshes and textures are never read.
#[derive(Debug)]
pub struct Avatar {
    pub(crate) skeleton: Arc<Skeleton>,
    pub(crate) expressions: Vec<Expression>,
    pub(crate) look_at: LookAt,
    pub(crate) meta: Meta,
    /// Flaws in the file that were worked around.
    pub(crate) warnings: Vec<String>,
}

impl Avatar {
    /// Opens a VRM 0.x or 1.0 file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, AssetError> {
        read(path.as_ref(), |file, length| vrm::read(&gltf::Document::read(file, length)?))
    }

    /// A humanoid of average build, with all 55 bones and every preset expression.
    pub fn builtin() -> Self {
        humanoid::avatar()
    }

    /// The model's node tree.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }
}

/// Hands a file and its length to `parse`, and names the file in any error.
fn read<T>(path: &Path, parse: impl FnOnce(&mut dyn Read, u64) -> Result<T, String>) -> Result<T, AssetError> {
    let parsed = text::open_file(path).and_then(|mut file| {
        let length = file.metadata().map_err(|error| error.to_string())?.len();
        parse(&mut file, length)
    });
    parsed.map_err(|reason| AssetError::about(path, &reason))
}

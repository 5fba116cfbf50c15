//! A performer's `base`, and the clips that a config names.

use std::sync::Arc;

use super::Loader;
use crate::asset::{Avatar, Clip};
use crate::engine::Base;
use crate::settings::{SettingError, Table};
use crate::{take, text};

impl Loader<'_> {
    pub(super) fn base(&mut self, performer: &mut Table<'_>, avatar: &Avatar) -> Result<Base, SettingError> {
        match performer.optional::<String>("base")?.as_deref() {
            None | Some("relaxed") => Ok(Base::relaxed(&avatar.skeleton)),
            Some("t-pose") => Ok(Base::t_pose(&avatar.skeleton)),
            Some(name) if name.starts_with("builtin:") => {
                Ok(Base::looping(self.any_clip(performer, "base", name)?.0, &avatar.skeleton))
            }
            Some(path) if path.contains(['.', '/', '\\']) || self.path("base", path)?.exists() => {
                Ok(Base::looping(self.clip(performer, "base", path)?, &avatar.skeleton))
            }
            Some(other) => Err(SettingError::new("base", format!("unknown base pose `{other}`"))
                .with_help(text::suggest(other, ["relaxed", "t-pose", "the path of a clip or a take"]))),
        }
    }

    /// The clip at the path written under `key`. Each file is read once.
    pub(super) fn clip(&mut self, table: &Table<'_>, key: &str, written: &str) -> Result<Arc<Clip>, SettingError> {
        let path = self.path(key, written)?;
        if let Some((_, clip)) = self.clips.iter().find(|(loaded, _)| *loaded == path) {
            return Ok(clip.clone());
        }
        let clip = Arc::new(take::load_clip(&path, &self.names).map_err(|error| SettingError::new(key, error))?);
        let is_empty = clip.bones().next().is_none() && clip.curves().is_empty() && clip.size() == Default::default();
        let warning = match &clip.warnings[..] {
            [] => is_empty.then(|| "the clip moves no humanoid bone and no expression".to_owned()),
            [only] => Some(format!("the clip has a flaw: {only}")),
            [first, others @ ..] => Some(format!("the clip has a flaw: {first} (and {} more)", others.len())),
        };
        self.warnings.extend(warning.map(|warning| table.locate(SettingError::new(key, warning))));
        self.clips.push((path, clip.clone()));
        Ok(clip)
    }
}

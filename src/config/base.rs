//! A performer's `base`.

use super::Loader;
use crate::asset::Avatar;
use crate::engine::Base;
use crate::settings::{SettingError, Table};
use crate::text;

impl Loader<'_> {
    pub(super) fn base(&mut self, performer: &mut Table<'_>, avatar: &Avatar) -> Result<Base, SettingError> {
        match performer.optional::<String>("base")?.as_deref() {
            None | Some("relaxed") => Ok(Base::relaxed(&avatar.skeleton)),
            Some("t-pose") => Ok(Base::t_pose(&avatar.skeleton)),
            Some(other) => Err(SettingError::new("base", format!("unknown base pose `{other}`"))
                .with_help(text::suggest(other, ["relaxed", "t-pose"]))),
        }
    }
}

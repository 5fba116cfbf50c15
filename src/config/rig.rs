//! A performer's face and head settings.

use super::Loader;
use crate::asset::Avatar;
use crate::engine::{FaceRig, HeadRig};
use crate::settings::{SettingError, Table};

impl Loader<'_> {
    pub(super) fn rig(
        &mut self,
        _performer: &mut Table<'_>,
        avatar: &Avatar,
    ) -> Result<(FaceRig, HeadRig), SettingError> {
        Ok((FaceRig::new(avatar, &self.names), HeadRig))
    }
}

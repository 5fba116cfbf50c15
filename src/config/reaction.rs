//! The `[[performer.reaction]]` sections.

use std::sync::Arc;

use super::{Loader, check_name, located};
use crate::asset::{BUILTIN_CLIPS, Clip, Manner, builtin_clip};
use crate::node::Build;
use crate::node::layers::{Reaction, Stack};
use crate::settings::{SettingError, Table};
use crate::text;

const MAX_REACTIONS: usize = 256;

impl Loader<'_> {
    pub(super) fn reactions(&mut self, performer: &mut Table<'_>, mut build: Build<'_>) -> Result<Stack, SettingError> {
        let tables = performer.tables("reaction", MAX_REACTIONS)?;
        let mut names: Vec<String> = Vec::new();
        for mut table in tables.clone() {
            let name: String = table.required("name", "\"hit\"")?;
            located(&mut table, |_| check_name("a reaction", &name, names.iter().map(String::as_str)))?;
            names.push(name);
        }
        let mut reactions = Vec::new();
        for (place, mut table) in tables.into_iter().enumerate() {
            let load = &mut |table: &Table<'_>, key: &str, written: &str| self.any_clip(table, key, written);
            reactions.push(located(&mut table, |table| Reaction::read(table, place, &names, load, &mut build))?);
            self.warnings.extend(build.warnings.drain(..).map(|warning| table.locate(warning)));
        }
        Ok(Stack::new(reactions))
    }

    /// A built-in clip or a file. Each is made once.
    pub(super) fn any_clip(
        &mut self,
        table: &Table<'_>,
        key: &str,
        written: &str,
    ) -> Result<(Arc<Clip>, Manner), SettingError> {
        let Some(name) = written.strip_prefix("builtin:") else {
            return Ok((self.clip(table, key, written)?, Manner::default()));
        };
        if let Some((_, clip, manner)) = self.builtin_clips.iter().find(|(made, ..)| made == name) {
            return Ok((clip.clone(), *manner));
        }
        let (clip, manner) = builtin_clip(name).map(|(clip, manner)| (Arc::new(clip), manner)).ok_or_else(|| {
            let advice = text::suggest(name, BUILTIN_CLIPS.iter().copied());
            SettingError::new(key, format!("there is no built-in clip `{name}`"))
                .with_help(format!("{advice} Or set `{key}` to a file"))
        })?;
        self.builtin_clips.push((name.into(), clip.clone(), manner));
        Ok((clip, manner))
    }
}

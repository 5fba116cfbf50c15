//! The `[record]` section.

use std::path::PathBuf;
use std::time::Duration;

use super::Loader;
use crate::settings::{SettingError, Table, within};

const MAX_BUFFER_SECONDS: f64 = 600.0;
const MAX_SLATE_BYTES: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct RecordPlan {
    pub folder: PathBuf,
    pub slate: Option<String>,
    /// How much of the past is kept in memory, to be saved on request.
    pub buffer: Duration,
}

impl RecordPlan {
    pub fn check_slate(slate: &str) -> Result<(), String> {
        (slate.len() <= MAX_SLATE_BYTES).then_some(()).ok_or(format!("a slate has at most {MAX_SLATE_BYTES} bytes"))
    }
}

impl Loader<'_> {
    pub(super) fn record(&self, table: &mut Table<'_>) -> Result<RecordPlan, SettingError> {
        let folder = self.path("folder", &table.optional("folder")?.unwrap_or(String::from("takes")))?;
        let slate: Option<String> = table.optional("slate")?;
        slate
            .as_deref()
            .map_or(Ok(()), RecordPlan::check_slate)
            .map_err(|reason| SettingError::new("slate", reason))?;
        let buffer = within("buffer", table.optional("buffer")?.unwrap_or(0.0), 0.0..=MAX_BUFFER_SECONDS)?;
        table.finish().map(|()| RecordPlan { folder, slate, buffer: Duration::from_secs_f64(buffer) })
    }
}

//! Does what the interface asks of the keymap files.

use super::KeyFiles;
use crate::keymap::Owner;
use crate::ui::{KeyNews, KeyTask};

impl KeyFiles {
    pub fn perform(&self, owner: Option<&Owner>, task: KeyTask) -> KeyNews {
        let report = match (&task, owner) {
            (KeyTask::Survey, _) => return KeyNews::Importable(self.importable()),
            (KeyTask::Edit(edit), Some(owner)) => self.edit(owner, edit).map(|done| vec![done]),
            (KeyTask::Import, _) => self.import(),
            _ => Ok(Vec::new()),
        };
        match report {
            Ok(report) => {
                let keymap = self.load(owner).map_err(|error| format!("{error:#}"));
                KeyNews::Loaded { task, report, keymap }
            }
            Err(error) => KeyNews::Failed(format!("{error:#}")),
        }
    }
}

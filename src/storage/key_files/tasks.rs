//! Does what the interface asks of the keymap files.

use std::path::PathBuf;

use super::KeyFiles;
use crate::game::profile::Owner;
use crate::keymap::Keymap;
use crate::keymap::edit::Edit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeyTask {
    Load,
    /// Loads the keymap, and restarts its Lua scripts.
    Reload,
    Edit(Edit),
    Import,
    /// Look for the GTK client's files.
    Survey,
}

/// The lines that tell the player what a task has done.
type Report = anyhow::Result<Vec<String>>;

/// The result of a [`KeyTask`].
pub enum KeyOutcome {
    Loaded { task: KeyTask, report: Vec<String>, keymap: Result<Keymap, String> },
    Failed(String),
    Importable(Vec<PathBuf>),
}

impl KeyFiles {
    pub fn perform(&self, owner: Option<&Owner>, task: KeyTask) -> KeyOutcome {
        let report = match (&task, owner) {
            (KeyTask::Survey, _) => return KeyOutcome::Importable(self.importable()),
            (KeyTask::Edit(edit), Some(owner)) => self.edit(owner, edit).map(|done| vec![done]),
            (KeyTask::Import, _) => self.import(),
            _ => Ok(Vec::new()),
        };
        self.outcome(owner, task, report)
    }

    /// Loads the keymap after a task that has succeeded.
    pub fn outcome(&self, owner: Option<&Owner>, task: KeyTask, report: Report) -> KeyOutcome {
        match report {
            Ok(report) => {
                let keymap = self.load(owner).map_err(|error| format!("{error:#}"));
                KeyOutcome::Loaded { task, report, keymap }
            }
            Err(error) => KeyOutcome::Failed(format!("{error:#}")),
        }
    }
}

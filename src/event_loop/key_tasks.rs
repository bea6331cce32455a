//! Does what the interface asks of the keymap files.

use super::KeyFiles;
use crate::keymap::Owner;
use crate::ui::{KeyNews, KeyTask};

pub fn perform(files: &KeyFiles, owner: &Owner, task: &KeyTask) -> KeyNews {
    let report = match task {
        KeyTask::Load => Ok(Vec::new()),
        KeyTask::Edit(edit) => files.edit(owner, edit).map(|sentence| vec![sentence]),
        KeyTask::Import => files.import(),
        KeyTask::Survey => return KeyNews::Importable(files.importable()),
    };
    match report {
        Ok(report) => KeyNews::Loaded {
            report,
            keymap: files.load(Some(owner)).map_err(|error| format!("{error:#}")),
        },
        Err(error) => KeyNews::Failed(format!("{error:#}")),
    }
}

//! Keeps a character's quick slots, Lua store and own bindings in step with the relay's save space.
//!
//! One request is under way at a time. What changes meanwhile goes with the next.

use std::collections::HashSet;

use crate::game::profile::{Base, Change, Owner, Profile};
use crate::keymap::document::portable::Bindings;
use crate::relay::space::{Answer, Contents, Reply, Request, Space};
use crate::relay::sync::entry::{Import, Local, describe};
use crate::relay::sync::layout::Remote;
use crate::relay::sync::merge::{Merge, pending};
use crate::storage::KeyFiles;
use crate::storage::atomic::WriteError;
use crate::storage::key_files::synced::CharacterFile;
use crate::text::Text;

/// After so many stale answers in a row, the next request waits for a change on this machine.
const MAX_RETRIES: u8 = 3;
const MAX_NAMES_IN_NOTICE: usize = 5;

/// The character, and what this machine has saved for it.
type Machine<'a> = (&'a Owner, &'a Profile, &'a KeyFiles);

/// Syncs the character whose space was opened last. Each game needs a new `Syncer`, because the
/// relay's answers do not name the server.
#[derive(Default)]
pub struct Syncer {
    character: String,
    /// `None` if there is no space that can be used.
    remote: Option<Remote>,
    /// What `remote` will be once the relay has applied the request that is under way.
    expected: Option<Remote>,
    retries: u8,
    /// The local entries at the last merge. There is no new merge until they or the space change.
    merged: Option<Local>,
    file: CharacterFile,
    /// The bindings in `file`, if it loads. Cached, because reading them loads the whole keymap.
    bindings: Option<Bindings>,
    notices: Vec<String>,
    shown_notices: HashSet<String>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct SyncStep {
    /// Must be on disk before `request` is sent. If they cannot be saved, discard the step.
    pub changes: Vec<Change>,
    /// The keymap is to be loaded again.
    pub keys_changed: bool,
    pub request: Option<Request>,
    pub notices: Vec<String>,
    /// Why the keymap file cannot be written for now. The step is to be discarded.
    pub write_error: Option<String>,
}

impl Syncer {
    pub fn handle_answer(&mut self, Answer { character, reply }: Answer) {
        if matches!(reply, Reply::Opened(_) | Reply::Unavailable(_)) {
            *self = Self { character, ..Self::default() };
        } else if character != self.character || self.remote.is_none() {
            return;
        }
        match reply {
            Reply::Opened(contents) => self.set_remote(contents),
            Reply::Unavailable(reason) => {
                self.notify(format!("Sync is off. The relay says: {}.", Text::clean(&reason)))
            }
            Reply::Done(revision, _) => {
                // Another revision answers an old request, sent before the space was reopened.
                if let Some(new) = self.expected.take_if(|new| new.space.revision() == revision) {
                    (self.remote, self.merged, self.retries) = (Some(new), None, 0);
                }
            }
            Reply::Stale(contents) => {
                self.set_remote(contents);
                self.retries = self.retries.saturating_add(1);
                match self.retries > MAX_RETRIES {
                    true => self.fail("another client keeps changing them there"),
                    false => self.merged = None,
                }
            }
            Reply::Failed(reason) => self.fail(&Text::clean(&reason)),
        }
    }

    /// Call after an answer or a change to the profile or keymap, until it gives an empty step.
    pub fn sync(&mut self, owner: &Owner, profile: &Profile, key_files: &KeyFiles) -> SyncStep {
        let mut step = SyncStep::default();
        if owner.character != self.character {
            return step;
        }
        if let Some(remote) = self.remote.take_if(|_| self.expected.is_none()) {
            let local = self.read_local(owner, profile, key_files);
            if self.merged.as_ref() != Some(&local) {
                step = self.merge(local, &remote, (owner, profile, key_files));
            }
            self.remote = Some(remote);
        }
        SyncStep { notices: std::mem::take(&mut self.notices), ..step }
    }

    /// Forgets the last step, whose changes were not saved and whose request was not sent.
    pub fn discard_step(&mut self) {
        (self.expected, self.merged) = (None, None);
    }

    fn set_remote(&mut self, contents: Contents) {
        self.expected = None;
        self.remote = Space::from_contents(contents).ok().and_then(Remote::read);
        if self.remote.is_none() {
            let notice = "Sync is off: the relay's save space is in a format that this glyphfire \
                          does not know, and is left alone.";
            self.notify(notice.into());
        }
    }

    fn fail(&mut self, reason: &str) {
        self.expected = None;
        self.notify(format!("Your changes are kept here, but not on the relay: {reason}."));
    }

    /// Shows each notice only once until the space is opened again.
    fn notify(&mut self, notice: String) {
        if self.shown_notices.insert(notice.clone()) {
            self.notices.push(notice);
        }
    }

    fn read_local(&mut self, owner: &Owner, profile: &Profile, key_files: &KeyFiles) -> Local {
        let file = key_files.character_file(owner);
        // Mending another layer can make the same file readable.
        if file != self.file || self.bindings.is_none() {
            self.bindings = key_files.own_bindings(owner, &file).unwrap_or_else(|error| {
                self.notify(format!("Bindings do not sync for now: {error}."));
                None
            });
            self.file = file;
        }
        let key = owner.profile_key();
        Local::new(
            profile.slots.get(&key).unwrap_or(&Default::default()),
            profile.stores.get(&key).unwrap_or(&Default::default()),
            self.bindings.as_ref(),
        )
    }

    fn merge(&mut self, local: Local, remote: &Remote, machine: Machine) -> SyncStep {
        let (owner, profile, key_files) = machine;
        let (mut step, key) = (SyncStep::default(), owner.profile_key());
        let saved = profile.bases.get(&key).into_iter().flatten().find(|it| it.space == remote.id);
        let saved = saved.cloned().unwrap_or_else(|| Base::new(&remote.id));
        let mut base = saved.clone();
        // A missing or blank file is likely an accident, which must not delete bindings everywhere.
        if self.file == CharacterFile::Lost {
            base.forget_bindings();
        }
        let Merge { imports, exports, conflicts, refused } = base.merge(&local, &remote.entries);
        if !refused.is_empty() {
            let names = list(&refused);
            self.notify(format!("Not taken from the relay, as unsafe or not understood: {names}."));
        }

        let (mut changes, mut bindings) = (Vec::new(), Vec::new());
        for (name, import) in imports {
            changes.push(match import {
                Import::Slot(slot, command) => Change::Slot { owner: key.clone(), slot, command },
                Import::Stored(field, value) => {
                    Change::Stored { owner: key.clone(), values: vec![(field, value)] }
                }
                Import::Binding(keys, binding) => {
                    base.pending_imports.extend(pending([&name], &remote.entries));
                    bindings.push((keys, binding));
                    continue;
                }
            });
            base.imported(&name, &remote.entries);
        }

        // The keymap file and the base cannot be saved in one write. So this step saves the base
        // with the imports as pending, and the next step writes the keymap file.
        if !bindings.is_empty() && base.pending_imports != saved.pending_imports {
            self.merged = None;
        } else {
            if let Some(old) = self.bindings.as_ref().filter(|_| !bindings.is_empty()) {
                match key_files.import_bindings(owner, old, bindings) {
                    Ok(()) => {
                        let imported = std::mem::take(&mut base.pending_imports);
                        imported.keys().for_each(|name| base.imported(name, &remote.entries));
                        step.keys_changed = true;
                    }
                    Err(error) if error.is::<WriteError>() => {
                        step.write_error = Some(format!("{error:#}"));
                        return step;
                    }
                    Err(error) => {
                        self.notify(format!("The relay's bindings are not synced: {error}"))
                    }
                }
            }
            if !exports.is_empty() {
                let mut new_base = base.clone();
                let entries = new_base.export(&exports, &local.entries, &remote.entries);
                match remote.changed_to(entries) {
                    Some((operations, expected)) => {
                        (base, self.expected) = (new_base, Some(expected));
                        let (character, revision) =
                            (self.character.clone(), remote.space.revision());
                        step.request = Some(Request { character, revision, operations });
                    }
                    None => self.fail("they do not fit in the save space"),
                }
            }
            if step.request.is_some() && !conflicts.is_empty() {
                let names = list(&conflicts);
                self.notify(format!("Also changed elsewhere: {names}. This machine's is kept."));
            }
            self.merged = Some(local);
        }

        if base != saved || !changes.is_empty() {
            changes.push(Change::Merged { owner: key, base });
            step.changes.push(Change::Together(changes));
        }
        step
    }
}

fn list(names: &[String]) -> String {
    let named: Vec<_> = names.iter().take(MAX_NAMES_IN_NOTICE).map(|name| describe(name)).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

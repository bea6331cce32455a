//! Keeps a character's quick slots, Lua store and own bindings in step with the relay's save space.
//!
//! One request is under way at a time. What changes meanwhile goes with the next.

use std::collections::HashSet;

use crate::game::profile::Owner;
use crate::game::profile::{Base, Change, Profile};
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
const MAX_NAMED: usize = 5;

/// For the character whose space was opened last. Answers do not name the server, so each
/// connection needs a new one.
#[derive(Default)]
pub struct Syncer {
    character: String,
    /// `None` if there is no space that can be used.
    remote: Option<Remote>,
    /// What the request that is under way will make of it.
    expected: Option<Remote>,
    retries: u8,
    /// What was last merged. Nothing is done until this or the space changes.
    merged: Option<Local>,
    file: CharacterFile,
    /// Those of `file`, if it could be read. Reading them loads the whole keymap.
    bindings: Option<Bindings>,
    notices: Vec<String>,
    told: HashSet<String>,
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
            Reply::Opened(contents) => self.take_in(contents),
            Reply::Unavailable(reason) => {
                self.tell(format!("Nothing roams, for the relay says: {}.", Text::clean(&reason)))
            }
            Reply::Done(revision, _) => {
                // Any other answers a request from before the space was opened again.
                if let Some(new) = self.expected.take_if(|new| new.space().revision() == revision) {
                    (self.remote, self.merged, self.retries) = (Some(new), None, 0);
                }
            }
            Reply::Stale(contents) => {
                self.take_in(contents);
                self.retries = self.retries.saturating_add(1);
                match self.retries > MAX_RETRIES {
                    true => self.fail("another client keeps changing them there"),
                    false => self.merged = None,
                }
            }
            Reply::Failed(reason) => self.fail(&Text::clean(&reason)),
        }
    }

    /// Due after an answer, and after any change to the profile or the keymap files, its own included.
    pub fn sync(&mut self, owner: &Owner, profile: &Profile, key_files: &KeyFiles) -> SyncStep {
        let mut synced = SyncStep::default();
        if owner.character != self.character {
            return synced;
        }
        if let Some(remote) = self.remote.take_if(|_| self.expected.is_none()) {
            let local = self.look(owner, profile, key_files);
            if self.merged.as_ref() != Some(&local) {
                synced = self.merge(local, &remote, owner, profile, key_files);
            }
            self.remote = Some(remote);
        }
        SyncStep { notices: std::mem::take(&mut self.notices), ..synced }
    }

    /// Forgets the last step, whose changes were not saved and whose request was not sent.
    pub fn discard_step(&mut self) {
        (self.expected, self.merged) = (None, None);
    }

    fn take_in(&mut self, contents: Contents) {
        self.expected = None;
        self.remote = Space::from_contents(contents).ok().and_then(Remote::read);
        if self.remote.is_none() {
            let notice = "Nothing roams: the relay's save space is in a format that this glyphfire \
                          does not know, and is left alone.";
            self.tell(notice.into());
        }
    }

    fn fail(&mut self, reason: &str) {
        self.expected = None;
        self.tell(format!("Your changes are kept here, but not on the relay: {reason}."));
    }

    /// Once for each opening of the space.
    fn tell(&mut self, notice: String) {
        if self.told.insert(notice.clone()) {
            self.notices.push(notice);
        }
    }

    fn look(&mut self, owner: &Owner, profile: &Profile, key_files: &KeyFiles) -> Local {
        let file = key_files.character_file(owner);
        // Mending another layer can make the same file readable.
        if file != self.file || self.bindings.is_none() {
            self.bindings = key_files.character_bindings(owner, &file).unwrap_or_else(|error| {
                self.tell(format!("Bindings do not roam for now: {error}."));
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

    fn merge(
        &mut self,
        local: Local,
        remote: &Remote,
        owner: &Owner,
        profile: &Profile,
        key_files: &KeyFiles,
    ) -> SyncStep {
        let (mut synced, key) = (SyncStep::default(), owner.profile_key());
        let saved = profile.bases.get(&key).into_iter().flatten().find(|it| it.space == remote.id);
        let saved = saved.cloned().unwrap_or_else(|| Base::new(&remote.id));
        let mut base = saved.clone();
        // A file is more often lost than meant to take the bindings of every machine with it.
        if self.file == CharacterFile::Lost {
            base.forget_bindings();
        }
        let Merge { imports, exports, conflicts, refused } = base.merge(&local, &remote.entries);
        if !refused.is_empty() {
            let names = list(&refused);
            self.tell(format!("Not taken from the relay, as unsafe or not understood: {names}."));
        }

        let (mut changes, mut bindings) = (Vec::new(), Vec::new());
        for (name, import) in imports {
            changes.push(match import {
                Import::Slot(slot, command) => Change::Slot { owner: key.clone(), slot, command },
                Import::Stored(field, value) => {
                    Change::Stored { owner: key.clone(), values: vec![(field, value)] }
                }
                Import::Binding(keys, binding) => {
                    base.taking.extend(pending([&name], &remote.entries));
                    bindings.push((keys, binding));
                    continue;
                }
            });
            base.imported(&name, &remote.entries);
        }

        // The keymap file cannot be written together with the base, so the base must say first what
        // is coming. The next call goes on from there.
        if !bindings.is_empty() && base.taking != saved.taking {
            self.merged = None;
        } else {
            if let Some(old) = self.bindings.as_ref().filter(|_| !bindings.is_empty()) {
                match key_files.copy_in(owner, old, bindings) {
                    Ok(()) => {
                        let taken = std::mem::take(&mut base.taking);
                        taken.keys().for_each(|name| base.imported(name, &remote.entries));
                        synced.keys_changed = true;
                    }
                    Err(error) if error.is::<WriteError>() => {
                        synced.write_error = Some(format!("{error:#}"));
                        return synced;
                    }
                    Err(error) => self.tell(format!("The relay's bindings are not taken: {error}")),
                }
            }
            if !exports.is_empty() {
                synced.request = self.request(&mut base, &exports, &local, remote);
            }
            if synced.request.is_some() && !conflicts.is_empty() {
                let names = list(&conflicts);
                self.tell(format!("Also changed elsewhere: {names}. This machine's is kept."));
            }
            self.merged = Some(local);
        }

        if base != saved || !changes.is_empty() {
            changes.push(Change::Merged { owner: key, base });
            synced.changes.push(Change::Together(changes));
        }
        synced
    }

    fn request(
        &mut self,
        base: &mut Base,
        exports: &[String],
        local: &Local,
        remote: &Remote,
    ) -> Option<Request> {
        let mut offering = base.clone();
        let entries = offering.offer(exports, &local.entries, &remote.entries);
        let Some((operations, expected)) = remote.changed_to(entries) else {
            self.fail("they do not fit in the save space");
            return None;
        };
        (*base, self.expected) = (offering, Some(expected));
        let revision = remote.space().revision();
        Some(Request { character: self.character.clone(), revision, operations })
    }
}

fn list(names: &[String]) -> String {
    let named: Vec<_> = names.iter().take(MAX_NAMED).map(|name| describe(name)).collect();
    match names.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

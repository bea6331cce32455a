//! Merges this machine's entries with the relay's, against the base: what both last agreed on.
//!
//! After a kill or a lost link, a write may or may not have happened, and a wrong guess would undo a later
//! change. So the base notes each write beforehand, and each request leaves a receipt in the space.

use std::collections::BTreeSet;
use std::iter::repeat_with;

use super::Entries;
use super::entry::{Import, Local};
use crate::game::profile::{Base, Pending};
use crate::relay::wire::hash;

/// A receipt's name is this character and the machine's name. With its value it fills one row.
const RECEIPT: char = 'r';
const MACHINE_LENGTH: usize = 5;
const MAX_RECEIPTS: usize = 8;
const MAX_PENDING_EXPORTS: usize = 8;

#[derive(Default)]
pub struct Merge {
    pub imports: Vec<(String, Import)>,
    /// The names of the entries that the relay is to take from this machine, or to delete.
    pub exports: Vec<String>,
    /// The exports that overwrite another machine's change.
    pub conflicts: Vec<String>,
    /// The relay's entries that are malformed or may not be synced. They stay on the relay.
    pub refused: Vec<String>,
}

fn fingerprint(entries: &Entries, name: &str) -> Option<String> {
    entries.get(name).map(|value| hex::encode(hash(value)))
}

pub fn pending<'a>(names: impl IntoIterator<Item = &'a String>, entries: &Entries) -> Pending {
    names.into_iter().map(|name| (name.clone(), fingerprint(entries, name))).collect()
}

impl Base {
    pub fn new(space: &str) -> Self {
        let machine = repeat_with(fastrand::alphanumeric).take(MACHINE_LENGTH).collect();
        Self { space: space.into(), machine, ..Self::default() }
    }

    /// Records the entries on which both sides agree, and decides which side wins each other one.
    pub fn merge(&mut self, local: &Local, remote: &Entries) -> Merge {
        self.resolve_pending(local, remote);
        let names = local.entries.keys().chain(remote.keys()).chain(self.agreed.keys());
        let names: BTreeSet<String> = names.filter(|name| local.merges(name)).cloned().collect();
        let mut merge = Merge::default();
        for name in names {
            let (ours, theirs) = (fingerprint(&local.entries, &name), fingerprint(remote, &name));
            let base = self.agreed.get(&name);
            if ours == theirs {
                self.agree(name, ours);
            } else if ours.as_ref() == base || ours.is_none() && theirs.as_ref() != base {
                // A change wins over a deletion, whichever side made it.
                match Import::of(&name, remote.get(&name).map(Vec::as_slice)) {
                    Some(import) => merge.imports.push((name, import)),
                    None => merge.refused.push(name),
                }
            } else {
                if theirs.is_some() && theirs.as_ref() != base {
                    merge.conflicts.push(name.clone());
                }
                merge.exports.push(name);
            }
        }
        merge
    }

    /// Records an import that is on disk, or will be saved in the same write as this base.
    pub fn imported(&mut self, name: &str, remote: &Entries) {
        self.agree(name.into(), fingerprint(remote, name));
    }

    /// Records the exports as pending under a new receipt, and gives the relay's new entries.
    pub fn export(&mut self, names: &[String], local: &Entries, remote: &Entries) -> Entries {
        let mut entries = remote.clone();
        for name in names {
            entries.remove(name);
            entries.extend(local.get(name).map(|value| (name.clone(), value.clone())));
        }
        let receipts = remote.keys().filter(|it| it.starts_with(RECEIPT));
        for name in receipts.filter(|it| **it != self.receipt_name()).skip(MAX_RECEIPTS - 1) {
            entries.remove(name);
        }
        let receipt = fastrand::u32(..);
        entries.insert(self.receipt_name(), receipt.to_le_bytes().into());
        // An earlier request may still be on its way, so its exports stay pending.
        let exports = &mut self.pending_exports;
        exports.push((receipt, pending(names, local)));
        exports.drain(..exports.len().saturating_sub(MAX_PENDING_EXPORTS));
        entries
    }

    /// Finds out which pending exports and imports have happened, and records those as agreed.
    fn resolve_pending(&mut self, local: &Local, remote: &Entries) {
        let stored = remote.get(&self.receipt_name());
        let is_applied =
            |receipt: u32| stored.is_some_and(|stored| *stored == receipt.to_le_bytes());
        let applied = self.pending_exports.iter().find(|exports| is_applied(exports.0));
        if let Some((_, exports)) = applied.cloned() {
            // The other requests were made for an older revision, so they can no longer apply.
            self.pending_exports.clear();
            exports.into_iter().for_each(|(name, value)| self.agree(name, value));
        }
        let imports: Pending =
            self.pending_imports.extract_if(.., |name, _| local.merges(name)).collect();
        for (name, value) in imports {
            if fingerprint(&local.entries, &name) == value {
                self.agree(name, value);
            }
        }
    }

    fn agree(&mut self, name: String, fingerprint: Option<String>) {
        match fingerprint {
            Some(fingerprint) => self.agreed.insert(name, fingerprint),
            None => self.agreed.remove(&name),
        };
    }

    fn receipt_name(&self) -> String {
        format!("{RECEIPT}{}", self.machine)
    }
}

//! Merges this machine's entries with the relay's, against the base that both last had.
//!
//! After a kill or a cut, a write may or may not have happened, and a wrong guess would undo a later
//! change. So the base notes each write beforehand, and each request leaves a receipt in the space.

use std::collections::BTreeSet;
use std::iter::repeat_with;

use super::Entries;
use super::entry::{Import, Local};
use crate::game::profile::{Base, Pending};
use crate::relay::wire::hash;

/// The kind of entry. Its name goes on with the machine's, and with its value it fills one row.
const RECEIPT: char = 'r';
const MACHINE_LENGTH: usize = 5;
const MAX_RECEIPTS: usize = 8;
const MAX_OFFERS: usize = 8;

#[derive(Default)]
pub struct Merge {
    pub imports: Vec<(String, Import)>,
    /// The names of the entries that the relay is to take from this machine, or to delete.
    pub exports: Vec<String>,
    /// Those exports that write over another machine's change.
    pub conflicts: Vec<String>,
    /// The relay's entries that are malformed or may not roam. They stay there.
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

    /// Takes in what the two sides turn out to agree on, and tells what to do about the rest.
    pub fn merge(&mut self, local: &Local, remote: &Entries) -> Merge {
        self.settle(local, remote);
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

    /// For an import that is saved, or will be together with this base.
    pub fn imported(&mut self, name: &str, remote: &Entries) {
        self.agree(name.into(), fingerprint(remote, name));
    }

    /// Notes the exports as offered, and gives all that the relay is to hold.
    pub fn offer(&mut self, exports: &[String], local: &Entries, remote: &Entries) -> Entries {
        let mut entries = remote.clone();
        for name in exports {
            entries.remove(name);
            entries.extend(local.get(name).map(|value| (name.clone(), value.clone())));
        }
        let receipts = remote.keys().filter(|it| it.starts_with(RECEIPT));
        for name in receipts.filter(|it| **it != self.receipt_name()).skip(MAX_RECEIPTS - 1) {
            entries.remove(name);
        }
        let receipt = fastrand::u32(..);
        entries.insert(self.receipt_name(), receipt.to_le_bytes().into());
        // An earlier request may still be on its way, so its offer is kept.
        self.offers.push((receipt, pending(exports, local)));
        self.offers.drain(..self.offers.len().saturating_sub(MAX_OFFERS));
        entries
    }

    /// Finds out which of the writes that were noted have happened.
    fn settle(&mut self, local: &Local, remote: &Entries) {
        let left = remote.get(&self.receipt_name());
        let is_applied = |receipt: u32| left.is_some_and(|left| *left == receipt.to_le_bytes());
        if let Some((_, offer)) = self.offers.iter().find(|offer| is_applied(offer.0)).cloned() {
            // The others were made for contents that are gone.
            self.offers.clear();
            offer.into_iter().for_each(|(name, value)| self.agree(name, value));
        }
        let taken: Pending = self.taking.extract_if(.., |name, _| local.merges(name)).collect();
        for (name, value) in taken {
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

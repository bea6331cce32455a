//! What is remembered from one game to the next.
//!
//! A profile is altered only by a [`Change`], so that the same change can be made to the copy on disk,
//! which another client may have altered meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::action::SLOTS;
use crate::protocol::request::may_hold_password;
use crate::script::store::{Store, update};
use crate::world::attitudes::{Attitude, Corrections};

const MAX_SERVERS: usize = 8;
const MAX_HISTORY: usize = 500;
const MAX_BASES: usize = 8;

/// A command line for each quick slot; an empty one is unfilled.
pub type Slots = [String; SLOTS];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    version: u32,
    /// Recently visited servers. Here and in `history`, the newest entry is last.
    pub servers: Vec<String>,
    pub history: Vec<String>,
    /// Quick slots and Lua stores are keyed by [`Owner::profile_key`].
    pub slots: BTreeMap<String, Slots>,
    pub stores: BTreeMap<String, Store>,
    /// Whether importing the GTK client's keys has been offered.
    pub offered_import: bool,
    /// Each character's sync bases, one for each relay's save space, newest last.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bases: BTreeMap<String, Vec<Base>>,
    /// Which creatures are friends or foes, by server and map.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub corrections: BTreeMap<String, Corrections>,
    /// The shipped scripts that each character has switched on.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub scripts: BTreeMap<String, BTreeSet<String>>,
}

/// A character on a server, as the owner of quick slots, a Lua store and bindings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The address as the player typed it, with any port; `solo` for the private world.
    pub server: String,
    pub character: String,
}

impl Owner {
    /// The character's key in the profile's maps: `server/character`.
    pub fn profile_key(&self) -> String {
        format!("{}/{}", self.server, self.character)
    }
}

/// The base of a three-way merge: the last state that this machine and one relay's save space shared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Base {
    /// The id in the space's header.
    pub space: String,
    /// The name under which this machine's receipt is kept in the space.
    pub machine: String,
    /// A hash of each entry's value, by its name.
    pub agreed: BTreeMap<String, String>,
    /// The requests that are not known to have been applied, each with its receipt.
    #[serde(rename = "offers")]
    pub pending_exports: Vec<(u32, Pending)>,
    /// The bindings that are not known to have been written to the keymap file.
    #[serde(rename = "taking")]
    pub pending_imports: Pending,
}

impl Base {
    /// The first character of the name of an entry that is a binding.
    pub const BINDING: char = 'k';

    /// Makes the relay's bindings count as new, and not as deleted on this machine.
    pub fn forget_bindings(&mut self) {
        self.agreed.retain(|name, _| !name.starts_with(Self::BINDING));
        for (_, exports) in &mut self.pending_exports {
            exports.retain(|name, _| !name.starts_with(Self::BINDING));
        }
    }
}

/// Hashes of changed entries by name, as in [`Base::agreed`]; `None` is a deletion.
pub type Pending = BTreeMap<String, Option<String>>;

/// One change to a [`Profile`]. `KeymapLost` means that the character's keymap file is missing or blank.
/// `Together` is saved in one write, so that a base is never on disk without the values that it describes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Visited(String),
    Typed(String),
    Slot { owner: String, slot: usize, command: String },
    Stored { owner: String, values: Vec<(String, Option<Value>)> },
    Script { owner: String, name: String, is_on: bool },
    OfferedImport,
    Corrected { map: String, name: String, attitude: Attitude },
    Merged { owner: String, base: Base },
    KeymapLost { owner: String },
    Together(Vec<Change>),
}

impl Default for Profile {
    fn default() -> Self {
        Self {
            version: Self::VERSION,
            servers: Vec::new(),
            history: Vec::new(),
            slots: BTreeMap::new(),
            stores: BTreeMap::new(),
            offered_import: false,
            bases: BTreeMap::new(),
            corrections: BTreeMap::new(),
            scripts: BTreeMap::new(),
        }
    }
}

impl Profile {
    pub const VERSION: u32 = 1;

    pub fn parse(json: &str) -> anyhow::Result<Self> {
        let profile: Self = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        ensure!(profile.version == Self::VERSION, "it has format version {}", profile.version);
        Ok(profile)
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Visited(server) => push_latest(&mut self.servers, server, MAX_SERVERS),
            Change::Typed(line) => {
                push_latest(&mut self.history, line, MAX_HISTORY);
                // An earlier release knew fewer of the commands that take a password.
                self.history.retain(|line| !may_hold_password(line));
            }
            Change::Stored { owner, values } => {
                update(self.stores.entry(owner).or_default(), values)
            }
            Change::Script { owner, name, is_on } => {
                let names = self.scripts.entry(owner).or_default();
                names.remove(&name);
                names.extend(is_on.then_some(name));
            }
            Change::OfferedImport => self.offered_import = true,
            Change::Corrected { map, name, attitude } => {
                self.corrections.entry(map).or_default().insert(name, attitude);
            }
            Change::Merged { owner, base } => {
                let bases = self.bases.entry(owner).or_default();
                bases.retain(|other| other.space != base.space);
                if bases.len() >= MAX_BASES {
                    // First writes that failed must not crowd out the bases of other relays.
                    bases.remove(bases.iter().position(|it| it.agreed.is_empty()).unwrap_or(0));
                }
                bases.push(base);
            }
            Change::KeymapLost { owner } => {
                self.bases.get_mut(&owner).into_iter().flatten().for_each(Base::forget_bindings)
            }
            Change::Together(changes) => changes.into_iter().for_each(|change| self.apply(change)),
            Change::Slot { owner, slot, command } => {
                if let Some(slot) = self.slots.entry(owner).or_default().get_mut(slot) {
                    *slot = command;
                }
            }
        }
    }
}

fn push_latest(list: &mut Vec<String>, entry: String, max: usize) {
    list.retain(|earlier| *earlier != entry);
    list.push(entry);
    list.drain(..list.len().saturating_sub(max));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn profile_from_before_the_relay_opens_whole_and_is_written_as_it_was() {
        let json = concat!(
            r#"{"version":1,"servers":["a.test"],"history":["who"],"#,
            r#""slots":{"a.test/Vera":["","cast icestorm","","","","","","","",""]},"#,
            r#""stores":{"a.test/Vera":{"kills":3,"seen":["orc"]}},"offered_import":true}"#
        );
        assert_eq!(serde_json::to_string(&Profile::parse(json).unwrap()).unwrap(), json);
    }

    #[test]
    fn failed_first_writes_do_not_crowd_out_a_base_that_is_in_use() {
        let mut profile = Profile::default();
        let used = Base { agreed: [("s0".into(), "00".into())].into(), ..Base::default() };
        let failed = (0..20).map(|number| Base { space: number.to_string(), ..Base::default() });
        for base in [used.clone()].into_iter().chain(failed) {
            profile.apply(Change::Merged { owner: "Vera".into(), base });
        }
        assert_eq!((&profile.bases["Vera"][0], profile.bases["Vera"].len()), (&used, MAX_BASES));
    }

    #[test]
    fn password_that_an_earlier_release_kept_leaves_the_history() {
        let json = r#"{"history":["accountpasswd ada sloe","account play Vera"]}"#;
        let mut profile = Profile::parse(json).unwrap();
        profile.apply(Change::Typed("who".into()));
        assert_eq!(profile.history, ["account play Vera", "who"]);
    }
}

//! What is known of the creatures on a map, beyond what their faces suggest.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::protocol::Point;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Attitude {
    Hostile,
    Player,
    Pet,
    Peaceful,
}

impl Attitude {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What the player has said of the creatures on one map, by their names.
pub type Corrections = BTreeMap<String, Attitude>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attitudes {
    pub corrections: Corrections,
    /// What a creature has shown by its deeds, by the tile of its head.
    pub observed: FxHashMap<Point, Attitude>,
}

//! The actions that find their own items.

use super::Action;
use crate::protocol::Tag;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ItemsAction {
    /// Uses the carried item that matches the name best. With no name, lists those that would serve.
    For(Purpose, Text),
    /// Sells these items, with a count in which 0 means all.
    Sell(Vec<Tag>, u32),
    Loot,
}

/// Each has the name of its action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Purpose {
    Eat,
    Quaff,
    Read,
    Wield,
    Sell,
    Appraise,
}

impl Purpose {
    pub fn action(self, name: &str) -> Option<Action> {
        Some(Action::Items(ItemsAction::For(self, name.into())))
    }
}

//! What a player can do, and how a line is parsed into that.

mod count;
mod items;
mod line;
pub mod server_commands;
mod table;

pub use count::Count;
pub use items::{ItemsAction, Purpose};
pub use line::{PROSE, parse_line, split_line};
pub use server_commands::SERVER_COMMANDS;
#[cfg(test)]
pub use table::ACTIONS;
pub use table::{ActionSpec, actions, play_actions, yielding_action};
use table::{help_topic, word_and_argument};
use tui_input::InputRequest;

use crate::client::{Command, Latch};
use crate::protocol::{Direction, Point, Tag};
use crate::text::{Secret, Text};
use crate::world::attitudes::Attitude;
use crate::world::spot::Spot;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A command for the server, unless it names a Lua command or a yielding action.
    Send(Text),
    Exit,
    Suspend,
    Redraw,

    Move(Direction),
    /// Runs or fires. Without a direction, the next step gives one.
    Hold(Latch, Option<Direction>),
    Count(u8),
    /// Opens the command line with this text in it.
    Command(String),
    Open(Panel),
    Look,
    Explore,
    /// Comes from [`Action::parse_yielding`], and never from [`Action::parse`].
    Map(MapAction),
    Combat(CombatAction),
    Again,
    Describe(Subject),
    /// With `None`, goes on to the next level.
    Verbosity(Option<Verbosity>),
    /// Uses a quick slot; in a list, fills it.
    Slot(usize),
    /// Does the verb to the carried item of this name.
    Item(Verb, String),
    /// Comes from [`Action::parse_yielding`] or from a list.
    Items(ItemsAction),
    /// With `None`, goes on to the next mode.
    Tiles(Option<TileMode>),
    ToggleMouse,
    ToggleGauge,
    /// Opens the inventory with this filter.
    Show(String),
    ClearMessages,
    Disconnect,
    /// Sends a whole packet.
    Raw(String),
    /// Tells how the action of this name is used.
    Explain(&'static str),
    Setting(ClientSetting),
    Keys(KeysAction),
    /// Calls a function of a Lua script, named by the first word.
    Lua(String),
    Program(ProgramAction),
    /// Switches a shipped script on or off. With `None`, it goes to the other state.
    SwitchScript(String, Option<bool>),

    // These have no name in the table: a list, a cursor or a script makes them.
    Queue(Command),
    /// Answers the server's question.
    Answer(Secret),
    /// Travels to this tile of the present map.
    Travel(Point),
    /// Travels to a result of `find` or `places`.
    TravelToSpot(Spot),
    /// Does the verb to these items, with a count in which 0 means all.
    UseItems(Verb, Vec<Tag>, u32),
    /// Writes this spell on the marked scroll.
    Inscribe(Tag),
    /// Sets automatic pickup to these bits of the server's `pickup` command.
    SetPickup(u32),
    FillSlot(usize, String),
    /// Asks the server who is playing, unheard.
    LearnPlayers,

    Verb(Verb),
    Filter,
    Tick,
    TickAll,
    NextTab,
    Complete,
    ZoomIn,
    ZoomOut,

    Accept,
    Cancel,
    Select(Motion),
    Decrease,
    Increase,
    Edit(InputRequest),

    Pause,
    Faster,
    Slower,
}

impl Action {
    /// Whether the action starts a program or touches a file, which Lua may not do. A guest
    /// may only bind keys.
    pub fn reaches_outside(&self) -> bool {
        matches!(
            self,
            Self::Keys(_)
                | Self::Program(ProgramAction::Start(_))
                | Self::SwitchScript(..)
                | Self::Suspend
                | Self::Setting(ClientSetting::Save)
        )
    }
}

/// An action on the remembered world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapAction {
    /// An empty text removes the note.
    Note(Text),
    Avoid,
    Find(Text),
    Places,
    Go(Text),
    /// A result of the latest search, counted from 0.
    GoToResult(usize),
    Resume,
    FollowRoad,
    Up,
    Down,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CombatAction {
    Fight,
    Shoot,
    /// Chooses the enemy on this tile, or else the next one.
    Target(Option<Point>),
    Rest {
        prays: bool,
    },
    /// Classes the creatures of this name on this map. An empty name means the target or the nearest.
    Correct(Attitude, Text),
}

/// What can be asked for in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Vitals,
    Around,
    WaysOut,
    Distances,
    LastMessages,
}

/// Where the server's pictures are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum TileMode {
    #[default]
    Off,
    Portraits,
    Map,
}

/// How much the reader mode says unasked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Verbosity {
    Brief,
    #[default]
    Normal,
    Full,
}

/// The settings that the GTK client changes by commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientSetting {
    Window(Option<u8>),
    FoodBell,
    Save,
    SaveWindowPlaces,
}

/// An action that changes key bindings. Arguments are in the GTK client's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum KeysAction {
    Bind(String),
    Unbind(String),
    Macro,
    Reload,
    Import,
}

/// An action that manages external scripts. Arguments are in the GTK client's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgramAction {
    Start(String),
    List,
    Tell(String),
    Kill(String),
    KillAll,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Help,
    News,
    Messages,
    Palette,
    Inventory,
    Ground,
    Container,
    ItemsFor(Purpose),
    Pickup,
    Character,
    Spells,
    /// The spells, to write one on the marked scroll.
    Inscription,
    Skills,
    Quests,
    Knowledge,
    Parties,
    Players,
    Scripts,
    InView,
    Legend,
    Overview,
    MagicMap,
}

/// What can be done with something chosen from a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Verb {
    Apply,
    Examine,
    Drop,
    Take,
    Put,
    Open,
    Lock,
    Mark,
    Inscribe,
    Ready,
    Use,
    Travel,
    /// Changes the order of a list of items.
    Sort,
}

pub const SLOTS: usize = 10;

/// A move within a list or a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Previous,
    Next,
    PageUp,
    PageDown,
    First,
    Last,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("write `{name} {argument}`")]
pub struct BadArgument {
    pub name: &'static str,
    pub argument: &'static str,
}

impl Action {
    /// The client's own actions are tried first; anything else is for the server. A yielding action
    /// comes out as `Send` too, since only the game knows whether a script has taken its name.
    pub fn parse(line: &str) -> Result<Self, BadArgument> {
        let line = line.trim();
        if let Some(direction) = Direction::parse(line).filter(|_| line.len() > 1) {
            return Ok(Action::Move(direction));
        }
        let (word, argument) = word_and_argument(line);
        match actions().find(|spec| spec.name.eq_ignore_ascii_case(word) && !spec.yields()) {
            Some(spec) if let Some(parsed) = spec.read(argument) => parsed,
            // `help spells` and `help run` must reach the server, so the map's actions are no topics here.
            Some(ActionSpec { name: "help", .. }) if let Some(topic) = help_topic(argument) => {
                Ok(Action::Explain(topic))
            }
            _ => Ok(Self::Send(line.into())),
        }
    }

    /// What the line of a `Send` means if no script has taken its name. `None` if it is for the server.
    pub fn parse_yielding(line: &str) -> Option<Result<Self, BadArgument>> {
        yielding_action(line)?.read(word_and_argument(line).1)
    }

    /// A line that ends in a space still needs its argument, so it is opened for editing.
    pub fn parse_or_edit(line: &str) -> Self {
        let whole = Self::parse(line).ok().filter(|_| !line.ends_with(' '));
        whole.unwrap_or_else(|| Self::Command(line.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_come_first_and_the_rest_is_for_the_server() {
        let action = |action| Ok(action);
        assert_eq!(Action::parse(" Move  North "), action(Action::Move(Direction::North)));
        assert_eq!(Action::parse("east"), action(Action::Move(Direction::East)));
        assert_eq!(
            Action::parse("run 5"),
            action(Action::Hold(Latch::Run, Some(Direction::South)))
        );
        assert_eq!(Action::parse("help"), action(Action::Open(Panel::Help)));
        assert_eq!(Action::parse("help apply"), Ok(Action::Send("help apply".into())));
        assert_eq!(Action::parse("move nort").unwrap_err().to_string(), "write `move DIRECTION`");
    }

    #[test]
    fn yielding_action_is_left_for_the_game_to_recognise() {
        for (line, action) in [
            ("note", MapAction::Note("".into())),
            ("Note  Bank; shut", MapAction::Note("Bank; shut".into())),
            ("avoid", MapAction::Avoid),
            ("find old mill", MapAction::Find("old mill".into())),
            ("places", MapAction::Places),
            ("GO home", MapAction::Go("home".into())),
            ("go-result 3", MapAction::GoToResult(2)),
            ("resume", MapAction::Resume),
            ("follow-road", MapAction::FollowRoad),
            ("<", MapAction::Up),
            (">", MapAction::Down),
        ] {
            assert_eq!(Action::parse(line), Ok(Action::Send(line.into())));
            assert_eq!(Action::parse_yielding(line), Some(Ok(Action::Map(action))));
        }
        for line in ["", "gossip", "resume singing", "explore"] {
            assert_eq!(Action::parse_yielding(line), None, "{line}");
        }
    }

    #[test]
    fn no_yielding_action_takes_the_name_of_a_server_command() {
        assert!(server_commands::names().all(|name| yielding_action(name).is_none()));
    }
}

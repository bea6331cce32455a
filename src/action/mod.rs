//! The one table of what a player can do. Keymaps, the command line and help all read it.

mod count;
mod items;
mod line;
pub mod server_commands;

pub use count::Count;
pub use items::{ItemsAction, Purpose};
pub use line::{PROSE, parse_line, split_line};
pub use server_commands::SERVER_COMMANDS;
use tui_input::InputRequest;

use crate::client::{Command, Latch, MAX_WINDOW};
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

enum Form {
    Plain(Action),
    /// What the argument looks like, and how it is read.
    WithArgument(&'static str, fn(&str) -> Option<Action>),
}

pub struct ActionSpec {
    pub name: &'static str,
    pub help: &'static str,
    form: Form,
}

impl ActionSpec {
    /// The action's name and the form of its argument, such as `move DIRECTION`.
    pub fn usage(&self) -> String {
        match self.form {
            Form::Plain(_) => self.name.into(),
            Form::WithArgument(argument, _) => format!("{} {argument}", self.name),
        }
    }

    /// Whether the action gives way to a Lua command of its name.
    pub fn yields(&self) -> bool {
        yielding_actions().any(|spec| spec.name == self.name)
    }

    /// Whether choosing the action by name should open the command line for its argument.
    pub fn asks_for_argument(&self) -> bool {
        match self.form {
            Form::Plain(_) => false,
            // Alone, `note` removes a note, which is seldom what is wanted.
            Form::WithArgument(_, read) => self.name == "note" || read("").is_none(),
        }
    }

    /// `None` if the action takes no argument but is given one.
    fn read(&self, argument: &str) -> Option<Result<Action, BadArgument>> {
        match self.form {
            Form::Plain(ref action) => argument.is_empty().then(|| Ok(action.clone())),
            Form::WithArgument(usage, read) => {
                Some(read(argument.trim()).ok_or(BadArgument { name: self.name, argument: usage }))
            }
        }
    }
}

pub fn actions() -> impl Iterator<Item = &'static ActionSpec> {
    ACTIONS.iter().flat_map(|group| group.actions)
}

/// The actions that work on the map. The others serve lists, texts and replays.
pub fn play_actions() -> impl Iterator<Item = &'static ActionSpec> {
    ACTIONS.iter().filter(|group| group.is_for_play).flat_map(|group| group.actions)
}

fn yielding_actions() -> impl Iterator<Item = &'static ActionSpec> {
    ACTIONS.iter().filter(|group| group.yields).flat_map(|group| group.actions)
}

/// The yielding action that a line begins with.
pub fn yielding_action(line: &str) -> Option<&'static ActionSpec> {
    let (word, _) = word_and_argument(line);
    yielding_actions().find(|spec| spec.name.eq_ignore_ascii_case(word))
}

fn word_and_argument(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).unwrap_or((line, ""))
}

pub struct Group {
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the reference from it"))]
    pub title: &'static str,
    is_for_play: bool,
    /// Whether these came after the first release, so that players' files may already use their
    /// names and default keys. Both then give way.
    pub yields: bool,
    pub actions: &'static [ActionSpec],
}

const fn plain(name: &'static str, help: &'static str, action: Action) -> ActionSpec {
    ActionSpec { name, help, form: Form::Plain(action) }
}

const fn with(
    name: &'static str,
    argument: &'static str,
    help: &'static str,
    read: fn(&str) -> Option<Action>,
) -> ActionSpec {
    ActionSpec { name, help, form: Form::WithArgument(argument, read) }
}

fn hold(latch: Latch, argument: &str) -> Option<Action> {
    Some(match (argument, latch) {
        ("", _) => Action::Hold(latch, None),
        // To the server, direction 0 is one's own square.
        ("0", Latch::Fire) => Action::Send("stay fire".into()),
        ("0", Latch::Run) => Action::Send("stay".into()),
        _ => Action::Hold(latch, Some(Direction::parse(argument)?)),
    })
}

fn given(argument: &str) -> Option<String> {
    (!argument.is_empty()).then(|| argument.into())
}

fn help_topic(argument: &str) -> Option<&'static str> {
    let mut names = ACTIONS[1..]
        .iter()
        .filter(|group| group.is_for_play)
        .flat_map(|group| group.actions)
        .map(|spec| spec.name);
    names.find(|&name| name == argument.trim())
}

fn window(argument: &str) -> Option<Action> {
    let size = || argument.parse().ok().filter(|size| (1..=MAX_WINDOW).contains(size));
    Some(Action::Setting(ClientSetting::Window(if argument.is_empty() {
        None
    } else {
        Some(size()?)
    })))
}

fn script_list(argument: &str) -> Option<Action> {
    let argument = argument.to_lowercase();
    let (name, is_on) = match word_and_argument(&argument) {
        ("", _) => return Some(Action::Open(Panel::Scripts)),
        (name, "") => (name, None),
        (name, state) if let state @ ("on" | "off") = state.trim() => (name, Some(state == "on")),
        _ => return None,
    };
    Some(Action::SwitchScript(name.into(), is_on))
}

/// Reads one of a setting's values, or none. The outer `None` is for any other word.
fn choice<T: clap::ValueEnum>(word: &str) -> Option<Option<T>> {
    given(word).map(|word| T::from_str(&word, true)).transpose().ok()
}

#[rustfmt::skip]
pub static ACTIONS: &[Group] = &[Group { title: "On the map", is_for_play: true, yields: false, actions: &[
    with("move", "DIRECTION", "Take a step, or attack what is there", |word| Direction::parse(word).map(Action::Move)),
    with("run", "[DIRECTION]", "Run; the next key gives the direction", |word| hold(Latch::Run, word)),
    with("fire", "[DIRECTION]", "Fire what is ready; the next key gives the direction", |word| hold(Latch::Fire, word)),
    with("count", "DIGIT", "A count for the next command", |word| word.parse().ok().filter(|&digit| digit < 10).map(Action::Count)),
    with("command", "[TEXT]", "Type a command", |text| Some(Action::Command(text.into()))),
    with("slot", "1..10", "Use a quick slot; in a list, fill it", |word| word.parse().ok().filter(|slot| (1..=SLOTS).contains(slot)).map(|slot: usize| Action::Slot(slot - 1))),
    with("item", "VERB NAME", "Apply, examine, drop or mark exactly this item", |text| text.split_once(' ').and_then(|(verb, name)| Some(Action::Item(verb.parse().ok()?, name.trim().into())))),
    plain("items", "Your inventory", Action::Open(Panel::Inventory)),
    plain("ground", "What lies here", Action::Open(Panel::Ground)),
    plain("container", "Open the container here, or show the open one", Action::Open(Panel::Container)),
    plain("auto-pickup", "Choose what is picked up automatically", Action::Open(Panel::Pickup)),
    plain("character", "Stats, resistances, skills and quick slots", Action::Open(Panel::Character)),
    plain("spells", "Choose a spell", Action::Open(Panel::Spells)),
    plain("skill-list", "Choose a skill", Action::Open(Panel::Skills)),
    plain("quest-list", "Your quests", Action::Open(Panel::Quests)),
    plain("knowledge-list", "What you have learnt from books", Action::Open(Panel::Knowledge)),
    plain("look-around", "Look around with a cursor, and travel to it", Action::Look),
    plain("in-view", "Travel to something in view", Action::Open(Panel::InView)),
    plain("legend", "What each mark on the map means", Action::Open(Panel::Legend)),
    plain("explore", "Walk to the nearest unseen place", Action::Explore),
    plain("overview", "All that you remember of this map", Action::Open(Panel::Overview)),
    plain("magicmap", "The last magic map", Action::Open(Panel::MagicMap)),
    plain("messages", "Read and search earlier messages", Action::Open(Panel::Messages)),
    plain("palette", "Find any action by name", Action::Open(Panel::Palette)),
    plain("news", "Read the server's news and rules", Action::Open(Panel::News)),
    plain("help", "Show the keys", Action::Open(Panel::Help)),
    plain("link-gauge", "Show or hide the lag and rate of the link", Action::ToggleGauge),
    plain("toggle-mouse", "Turn the mouse on or off", Action::ToggleMouse),
    plain("redraw", "Repaint the screen", Action::Redraw),
    plain("suspend", "Go to the shell; the game goes on", Action::Suspend),
    plain("exit", "Leave glyphfire", Action::Exit),
    plain("cancel", "Stop, or go back", Action::Cancel),
] }, Group { title: "Places", is_for_play: true, yields: true, actions: &[
    with("find", "TEXT", "Search the places, notes, signs and items you have seen", |text| given(text).map(|_| Action::Map(MapAction::Find(text.into())))),
    with("go", "TEXT", "Travel to the note or place that matches best", |text| given(text).map(|_| Action::Map(MapAction::Go(text.into())))),
    plain("places", "Choose a place to travel to", Action::Map(MapAction::Places)),
    plain("resume", "Go on with the last journey", Action::Map(MapAction::Resume)),
    plain("follow-road", "Follow a road or corridor to the next fork", Action::Map(MapAction::FollowRoad)),
    plain("<", "Travel to the nearest way up or out", Action::Map(MapAction::Up)),
    plain(">", "Travel to the nearest way down or in", Action::Map(MapAction::Down)),
    with("note", "[TEXT]", "Mark this square; with no text, remove its note", |text| Some(Action::Map(MapAction::Note(text.into())))),
    plain("avoid", "Keep travel off this square, or allow it again", Action::Map(MapAction::Avoid)),
] }, Group { title: "Fighting and resting", is_for_play: true, yields: true, actions: &[
    plain("fight", "Strike the target or the nearest enemy, or step toward it", Action::Combat(CombatAction::Fight)),
    plain("shoot", "Fire what is ready at the target or the nearest enemy", Action::Combat(CombatAction::Shoot)),
    plain("target", "Choose the next enemy in view", Action::Combat(CombatAction::Target(None))),
    with("rest", "[pray]", "Wait until health, mana and grace are full", |word| (word.is_empty() || word.eq_ignore_ascii_case("pray")).then_some(Action::Combat(CombatAction::Rest { prays: !word.is_empty() }))),
    plain("again", "Repeat your last action", Action::Again),
    with("friend", "[NAME]", "Count such creatures on this map as peaceful", |name| Some(Action::Combat(CombatAction::Correct(Attitude::Peaceful, name.into())))),
    with("foe", "[NAME]", "Count such creatures on this map as hostile", |name| Some(Action::Combat(CombatAction::Correct(Attitude::Hostile, name.into())))),
] }, Group { title: "Keys and scripts", is_for_play: true, yields: false, actions: &[
    with("bind", "[-egis] COMMAND", "Bind the next key: -e to edit first, -g for all characters, -s for this server, -i with any modifiers", |text| given(text).map(KeysAction::Bind).map(Action::Keys)),
    with("unbind", "[NUMBER]", "List your own bindings and unbind a key, or remove one by its number", |text| Some(Action::Keys(KeysAction::Unbind(text.into())))),
    plain("macro", "Begin to record a macro; or end it, and bind it", Action::Keys(KeysAction::Macro)),
    plain("reload", "Read the keymaps and their scripts again", Action::Keys(KeysAction::Reload)),
    plain("import-keys", "Import the GTK client's bindings", Action::Keys(KeysAction::Import)),
    with("lua", "FUNCTION [TEXT]", "Call a function of a Lua script", |text| given(text).map(Action::Lua)),
    with("script", "PROGRAM [ARGUMENTS]", "Start an external script", |text| given(text).map(ProgramAction::Start).map(Action::Program)),
    plain("scripts", "List the scripts that are running", Action::Program(ProgramAction::List)),
    with("scripttell", "ID TEXT", "Tell an external script something", |text| given(text).map(ProgramAction::Tell).map(Action::Program)),
    with("scriptkill", "[ID]", "End an external script", |text| Some(Action::Program(ProgramAction::Kill(text.into())))),
    plain("scriptkillall", "End every external script", Action::Program(ProgramAction::KillAll)),
] }, Group { title: "Company and shipped scripts", is_for_play: true, yields: true, actions: &[
    plain("party-list", "Parties and members: form, join or leave one", Action::Open(Panel::Parties)),
    plain("player-list", "Who is playing: choose one to tell something", Action::Open(Panel::Players)),
    with("script-list", "[NAME [on|off]]", "Switch the shipped scripts on or off", script_list),
] }, Group { title: "As in the GTK client", is_for_play: true, yields: false, actions: &[
    with("show", "[FILTER]", "Your inventory, with a filter such as `cursed` or `unpaid`", |word| Some(Action::Show(word.to_lowercase()))),
    plain("inv", "Your inventory", Action::Open(Panel::Inventory)),
    with("cwindow", "[1..127]", "Tell or set how many commands may be unacknowledged", window),
    plain("foodbeep", "Turn the bell for low food on or off", Action::Setting(ClientSetting::FoodBell)),
    plain("savedefaults", "Save `cwindow`, `foodbeep` and the mouse to config.toml", Action::Setting(ClientSetting::Save)),
    plain("savewinpos", "Nothing: the panes follow the terminal's size", Action::Setting(ClientSetting::SaveWindowPlaces)),
    plain("clearinfo", "Forget the messages so far", Action::ClearMessages),
    plain("disconnect", "Leave the server, but not glyphfire", Action::Disconnect),
    with("cmd", "PACKET", "Send a raw packet", |text| given(text).map(Action::Raw)),
] }, Group { title: "Items", is_for_play: true, yields: true, actions: &[
    with("eat", "[NAME]", "Choose something to eat", |name| Purpose::Eat.action(name)),
    with("quaff", "[NAME]", "Choose a potion, a balm or a drink", |name| Purpose::Quaff.action(name)),
    with("read", "[NAME]", "Choose a scroll or a book", |name| Purpose::Read.action(name)),
    with("wield", "[NAME]", "Compare gear, and choose what to wield or wear", |name| Purpose::Wield.action(name)),
    with("sell", "[NAME|all]", "Sell your loot to the shop that you stand in", |name| Purpose::Sell.action(name)),
    plain("appraise", "Your inventory, the most valuable first", Action::Items(ItemsAction::For(Purpose::Appraise, Text::EMPTY))),
    plain("loot", "Gather the items in view that you want", Action::Items(ItemsAction::Loot)),
] }, Group { title: "In words", is_for_play: true, yields: true, actions: &[
    plain("vitals", "Say your health, mana, grace and food, and where you are", Action::Describe(Subject::Vitals)),
    plain("around", "Say what is in view, nearest first", Action::Describe(Subject::Around)),
    plain("ways-out", "Say the ways out of this room", Action::Describe(Subject::WaysOut)),
    plain("distances", "Say how far each direction is open", Action::Describe(Subject::Distances)),
    plain("last-messages", "Say the last few messages again", Action::Describe(Subject::LastMessages)),
    with("verbosity", "[brief|normal|full]", "Set how much the reader mode says", |word| choice(word).map(Action::Verbosity)),
] }, Group { title: "Pictures", is_for_play: true, yields: true, actions: &[
    with("tiles", "[off|portraits|map]", "Switch between glyphs and the server's pictures", |word| choice(word).map(Action::Tiles)),
] }, Group { title: "In lists and texts", is_for_play: false, yields: false, actions: &[
    with("verb", "NAME", "Do this to what is chosen", |word| word.parse().ok().map(Action::Verb)),
    plain("filter", "Type to narrow the list", Action::Filter),
    plain("tick", "Add the row to those chosen, or take it out", Action::Tick),
    plain("tick-all", "Choose every row, or none", Action::TickAll),
    plain("next-tab", "Go to the next list or channel", Action::NextTab),
    plain("complete", "Complete the command, spell, skill or item", Action::Complete),
    plain("zoom-in", "Show less of the map", Action::ZoomIn),
    plain("zoom-out", "Show more of the map", Action::ZoomOut),
    plain("accept", "Choose, send or confirm", Action::Accept),
    plain("previous", "Go up", Action::Select(Motion::Previous)),
    plain("next", "Go down", Action::Select(Motion::Next)),
    plain("page-up", "Go up a page", Action::Select(Motion::PageUp)),
    plain("page-down", "Go down a page", Action::Select(Motion::PageDown)),
    plain("first", "Go to the top", Action::Select(Motion::First)),
    plain("last", "Go to the bottom", Action::Select(Motion::Last)),
    plain("decrease", "Take the previous value", Action::Decrease),
    plain("increase", "Take the next value", Action::Increase),
] }, Group { title: "While typing", is_for_play: false, yields: false, actions: &[
    plain("cursor-left", "Go back a character", Action::Edit(InputRequest::GoToPrevChar)),
    plain("cursor-right", "Go on a character", Action::Edit(InputRequest::GoToNextChar)),
    plain("word-left", "Go back a word", Action::Edit(InputRequest::GoToPrevWord)),
    plain("word-right", "Go on a word", Action::Edit(InputRequest::GoToNextWord)),
    plain("line-start", "Go to the start of the line", Action::Edit(InputRequest::GoToStart)),
    plain("line-end", "Go to the end of the line", Action::Edit(InputRequest::GoToEnd)),
    plain("erase-left", "Erase the character before the cursor", Action::Edit(InputRequest::DeletePrevChar)),
    plain("erase-right", "Erase the character under the cursor", Action::Edit(InputRequest::DeleteNextChar)),
    plain("erase-word", "Erase the word before the cursor", Action::Edit(InputRequest::DeletePrevWord)),
    plain("erase-to-start", "Erase all before the cursor", Action::Edit(InputRequest::DeleteFromStart)),
    plain("erase-to-end", "Erase all from the cursor on", Action::Edit(InputRequest::DeleteTillEnd)),
] }, Group { title: "In a replay", is_for_play: false, yields: false, actions: &[
    plain("pause", "Pause the replay, or go on", Action::Pause),
    plain("faster", "Replay faster", Action::Faster),
    plain("slower", "Replay slower", Action::Slower),
] }];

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

//! The one table of what a player can do. Keymaps, the command line and help all read it.

use tui_input::InputRequest;

use super::{
    Action, BadArgument, ClientSetting, CombatAction, ItemsAction, KeysAction, MapAction, Motion,
    Panel, ProgramAction, Purpose, SLOTS, Subject,
};
use crate::client::{Latch, MAX_WINDOW};
use crate::protocol::Direction;
use crate::text::Text;
use crate::world::attitudes::Attitude;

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
    pub(super) fn read(&self, argument: &str) -> Option<Result<Action, BadArgument>> {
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

pub(super) fn word_and_argument(line: &str) -> (&str, &str) {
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

pub(super) fn help_topic(argument: &str) -> Option<&'static str> {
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
    with("go-result", "NUMBER", "Travel to a result of the last search", |word| word.parse::<usize>().ok()?.checked_sub(1).map(|index| Action::Map(MapAction::GoToResult(index)))),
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

//! Help, written from the keymap that is in force.

use itertools::{Itertools, chain};
use ratatui::text::{Line, Span};

use super::page::{hints, spoken_key};
use super::style;
use super::widgets::pager::Pager;
use super::widgets::prose;
use crate::action::{Action, SERVER_COMMANDS, actions, yielding_action};
use crate::client::Latch;
use crate::keymap::{Binding, Keymap, Mode};
use crate::protocol::Direction;
use crate::text::Text;
use crate::world::rules::Rules;

const INTRODUCTION: [&str; 4] = [
    "You are the @. Walk into a monster to attack it. Stairs, buildings, levers and signs are used \
     by standing on them and applying them.",
    "A run or a stream of shots lasts while its key is held, and any other key ends it. The world \
     does not pause, not even for this page.",
    "The server has commands of its own: type `help commands` on the command line.",
    "With the mouse, click or tap the map to travel, and a hint or a row to choose it. It is on in a \
     narrow window, and `toggle-mouse` switches it.",
];

const READER_INTRODUCTION: [&str; 3] = [
    "The world does not pause. A place is given in steps from you, such as 3 north 1 east.",
    "A step that works is silent, unless something new is underfoot. A number before a step repeats it.",
    "In a list, type a number or part of a name, and press enter. The arrows go row by row, and escape closes it.",
];

/// Headings, and under each some actions with what they are for.
#[rustfmt::skip]
const READER_KEYS: [(&str, &[(&str, &str)]); 7] = [
    ("To ask", &[
        ("vitals", "vitals"), ("around", "what is around"), ("ways-out", "the ways out"),
        ("distances", "how far each direction is open"), ("last-messages", "the last messages"),
        ("look-around", "a cursor that says each square"), ("redraw", "where you are, or the open list"),
    ]),
    ("To travel, until any key", &[
        ("explore", "explore"), ("in-view", "to something in view"), ("places", "to a place that you know"),
        (">", "to the way down or in"), ("<", "to the way up or out"),
    ]),
    ("To use what is underfoot", &[
        ("apply", "enter a building or an exit, take stairs, read a sign or pull a lever"), ("take", "pick up"),
        ("ground", "list it"), ("container", "open a container"),
    ]),
    ("To fight", &[
        ("fight", "strike the nearest enemy or step toward it; press it again and again"), ("shoot", "shoot"),
        ("target", "choose a target"), ("rest", "rest"), ("spells", "spells"),
    ]),
    ("Your things", &[
        ("items", "inventory"), ("wield", "wield or wear"), ("eat", "eat"), ("loot", "gather loot"),
        ("sell", "sell, inside a shop. To buy, pick a thing up and leave by the mat"),
    ]),
    ("To talk", &[
        ("say ", "speak to those beside you; begin with hi"), ("quest-list", "quests"), ("party-list", "parties"),
        ("messages", "all messages"),
    ]),
    ("More", &[
        ("character", "your character"), ("skill-list", "skills"), ("palette", "every action and its key"),
        ("command", "type a command"), ("verbosity", "say more or less"), ("exit", "leave"),
    ]),
];

pub fn reader(keymap: &Keymap) -> Pager {
    let bindings = keymap.bindings(Mode::Play);
    let steps = Direction::ALL.map(|direction| {
        let bound = bindings.iter().filter(|(_, it)| it.actions == [Action::Move(direction)]);
        format!(
            "{}: {}.",
            bound.take(2).map(|(key, _)| spoken_key(key)).join(" or "),
            direction.name()
        )
    });
    let topics = READER_KEYS.map(|(heading, uses)| {
        let uses = uses.iter().map(|&(name, purpose)| (Action::parse_or_edit(name), purpose));
        format!("{heading}. {}", hints(keymap, &[Mode::Play], &uses.collect_vec()))
    });
    let steps = format!("To step, or to open a door. {}", steps.join(" "));
    let lines = chain!(READER_INTRODUCTION.map(String::from), [steps], topics);
    Pager::new("Help", lines.map(Line::raw).collect())
}

pub fn keys(keymap: &Keymap) -> Pager {
    let mut lines = vec![Line::raw(INTRODUCTION[0]), Line::default()];
    lines.extend(table(keymap, &[Mode::Play, Mode::Global]));
    lines.push(Line::default());
    lines.extend(directions(keymap));
    lines.extend(INTRODUCTION[1..].iter().flat_map(|text| [Line::default(), Line::raw(*text)]));
    for (title, mode) in [
        ("In lists, where a letter chooses its row", Mode::List),
        ("For what is chosen in a list", Mode::Verbs),
        ("With the look cursor and the overview", Mode::Look),
        ("In long texts", Mode::Menu),
        ("On the command line", Mode::Command),
        ("While typing", Mode::Line),
    ] {
        lines.extend([Line::default(), Span::styled(title, style::HEADING).into()]);
        lines.extend(table(keymap, &[mode]));
    }
    Pager::new("Keys", lines)
}

fn describe(binding: &Binding) -> Option<&str> {
    let is = |name: &str| name == binding.text;
    match binding.actions.as_slice() {
        [Action::Move(_) | Action::Hold(_, Some(_))] => None,
        [Action::Count(_)] => Some("A count for the next command"),
        [Action::Slot(_)] => Some("Use a quick slot; in a list, fill it"),
        [Action::Command(text)]
            if let Some(spec) = yielding_action(text)
                && text.trim() == spec.name =>
        {
            Some(spec.help)
        }
        _ => {
            let actions = actions().map(|spec| (spec.name, spec.help));
            let known = actions.chain(SERVER_COMMANDS.iter().copied()).find(|(name, _)| is(name));
            Some(known.map_or(&binding.text, |(_, help)| help))
        }
    }
}

fn table(keymap: &Keymap, modes: &[Mode]) -> Vec<Line<'static>> {
    let mut rows: Vec<(&str, String)> = Vec::new();
    for (key, binding) in modes.iter().flat_map(|&mode| keymap.bindings(mode)) {
        let Some(help) = describe(binding) else { continue };
        match rows.iter_mut().find(|(known, _)| *known == help) {
            Some((_, keys)) => keys.extend([", ", &key]),
            None => rows.push((help, key)),
        }
    }
    let line = |(help, keys): (&str, String)| {
        // A list of ten keys, as for slots or digits, would push the description off the row.
        let keys = match keys.split(", ").collect::<Vec<_>>().as_slice() {
            [first, _, _, _, _, _, _, _, _, tenth, ..] => format!("{first} to {tenth}"),
            _ => keys.replace(", ", " "),
        };
        Span::styled(format!("{keys:<16} "), style::KEY) + Span::raw(Text::clean(help).to_string())
    };
    rows.into_iter().map(line).collect()
}

fn directions(keymap: &Keymap) -> Vec<Line<'static>> {
    let bindings = keymap.bindings(Mode::Play);
    let keys = |action: Action, max: usize| {
        let steps = [action];
        let bound = bindings.iter().filter(|(_, binding)| binding.actions == steps);
        bound.map(|(key, _)| key).take(max).join(" ")
    };
    let columns = |name: &str, step: &str, run: &str, fire: &str| {
        format!("{name:<11}{step:<17}{run:<23}{fire}")
    };
    let rows = Direction::ALL.map(|direction| {
        let [run, fire] =
            [Latch::Run, Latch::Fire].map(|latch| keys(Action::Hold(latch, Some(direction)), 2));
        Line::raw(columns(direction.name(), &keys(Action::Move(direction), 3), &run, &fire))
    });
    let heading = Span::styled(columns("", "Step", "Run", "Fire"), style::HEADING);
    [heading.into()].into_iter().chain(rows).collect()
}

pub fn news(rules: &Rules) -> Pager {
    let mut lines = Vec::new();
    for (title, text) in [("Rules", &rules.conduct), ("News", &rules.news)] {
        // The server marks each heading in its news with a percent sign.
        let mark_up = |line: &Text| {
            line.strip_prefix('%')
                .map_or(line.clone(), |heading| Text::clean(&format!("[b]{heading}[/b]")))
        };
        lines.push(Span::styled(title, style::HEADING.underlined()).into());
        lines.extend(prose::page(&text.iter().map(mark_up).collect::<Vec<_>>()));
        lines.push(Line::default());
    }
    Pager::new("News and rules", lines)
}

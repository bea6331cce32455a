//! The one table of what a player can do. Keymaps, the command line and help all read it.

use tui_input::InputRequest;

use crate::client::Latch;
use crate::geometry::Direction;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Exit,
    Suspend,
    Redraw,
    Help,

    Move(Direction),
    /// Without a direction, it takes that of the next step.
    Hold(Latch, Option<Direction>),
    Count(u8),
    /// Opens the command line with this text in it.
    Command(String),
    Messages,

    Accept,
    Cancel,
    Select(Motion),
    Decrease,
    Increase,
    News,
    Edit(InputRequest),

    Pause,
    Faster,
    Slower,
}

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

/// One line of a binding, or one that was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Action(Action),
    Server(Text),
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
    let direction = if argument.is_empty() { None } else { Some(Direction::parse(argument)?) };
    Some(Action::Hold(latch, direction))
}

#[rustfmt::skip]
pub static ACTIONS: &[ActionSpec] = &[
    with("move", "DIRECTION", "Take a step, or attack what is there", |word| Direction::parse(word).map(Action::Move)),
    with("run", "[DIRECTION]", "Run; the next key gives the direction", |word| hold(Latch::Run, word)),
    with("fire", "[DIRECTION]", "Fire what is ready; the next key gives the direction", |word| hold(Latch::Fire, word)),
    with("count", "DIGIT", "A count for the next command", |word| word.parse().ok().filter(|&digit| digit < 10).map(Action::Count)),
    with("command", "[TEXT]", "Type a command", |text| Some(Action::Command(text.into()))),
    plain("messages", "Read earlier messages", Action::Messages),
    plain("news", "Read the server's news and rules", Action::News),
    plain("help", "Show the keys", Action::Help),
    plain("redraw", "Repaint the screen", Action::Redraw),
    plain("suspend", "Go to the shell; the game goes on", Action::Suspend),
    plain("exit", "Leave glyphfire", Action::Exit),

    plain("accept", "Choose, send or confirm", Action::Accept),
    plain("cancel", "Stop, or go back", Action::Cancel),
    plain("previous", "Go up", Action::Select(Motion::Previous)),
    plain("next", "Go down", Action::Select(Motion::Next)),
    plain("page-up", "Go up a page", Action::Select(Motion::PageUp)),
    plain("page-down", "Go down a page", Action::Select(Motion::PageDown)),
    plain("first", "Go to the top", Action::Select(Motion::First)),
    plain("last", "Go to the bottom", Action::Select(Motion::Last)),
    plain("decrease", "Take the previous value", Action::Decrease),
    plain("increase", "Take the next value", Action::Increase),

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

    plain("pause", "Pause the replay, or go on", Action::Pause),
    plain("faster", "Replay faster", Action::Faster),
    plain("slower", "Replay slower", Action::Slower),
];

/// The server's commands that the stock keys send, in words that a newcomer knows.
pub static SERVER_COMMANDS: &[(&str, &str)] = &[
    ("apply", "Use what you stand on: stairs, door, lever, sign"),
    ("take", "Pick up what you stand on"),
    ("examine", "Examine what you stand on"),
    ("stay", "Stay for a moment"),
    ("stay fire", "Fire or cast at yourself"),
    ("search", "Search for traps"),
    ("disarm", "Disarm the traps that you found"),
    ("brace", "Brace yourself, or stop bracing"),
    ("ready_skill throwing", "Get ready to throw"),
    ("use_skill praying", "Pray"),
    ("rotateshoottype", "Ready the next ranged attack"),
    ("rotateshoottype -1", "Ready the previous ranged attack"),
];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("write `{name} {argument}`")]
pub struct BadArgument {
    pub name: &'static str,
    pub argument: &'static str,
}

impl Step {
    /// The client's own actions are tried first; anything else is for the server.
    pub fn parse(line: &str) -> Result<Self, BadArgument> {
        let line = line.trim();
        if let Some(direction) = Direction::parse(line).filter(|_| line.len() > 1) {
            return Ok(Self::Action(Action::Move(direction)));
        }
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match ACTIONS.iter().find(|spec| spec.name.eq_ignore_ascii_case(word)) {
            Some(ActionSpec { form: Form::Plain(action), .. }) if argument.is_empty() => {
                Ok(Self::Action(action.clone()))
            }
            Some(&ActionSpec { name, form: Form::WithArgument(usage, read), .. }) => {
                read(argument.trim()).map(Self::Action).ok_or(BadArgument { name, argument: usage })
            }
            // Such as `help apply`.
            _ => Ok(Self::Server(line.into())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_come_first_and_the_rest_is_for_the_server() {
        let action = |action| Ok(Step::Action(action));
        assert_eq!(Step::parse(" Move  North "), action(Action::Move(Direction::North)));
        assert_eq!(Step::parse("east"), action(Action::Move(Direction::East)));
        assert_eq!(Step::parse("run 5"), action(Action::Hold(Latch::Run, Some(Direction::South))));
        assert_eq!(Step::parse("help"), action(Action::Help));
        assert_eq!(Step::parse("help apply"), Ok(Step::Server("help apply".into())));
        assert_eq!(Step::parse("move nort").unwrap_err().to_string(), "write `move DIRECTION`");
    }
}

//! Which bindings and quick slots may be synced: only those that cannot start a program, and
//! that hold no password.
//!
//! Whoever can write on the relay's host chooses what is imported, so this is an allowlist. It leaves
//! out every action that types, chooses or accepts, and also `slot`, which may hold a program.

use crate::action::{Action, ClientSetting, Panel};
use crate::keymap::document::portable::Part;
use crate::protocol::request::password_command;
use crate::text::Text;

/// Actions that are harmless with whatever argument the player goes on to type.
const UNFINISHED: [&str; 6] = ["move", "run", "fire", "count", "item", "lua"];

pub fn binding(parts: &[Part]) -> bool {
    !parts.is_empty()
        && parts.iter().enumerate().all(|(index, part)| {
            // A step after one that opens the command line or the palette would act inside it.
            let is_last = index + 1 == parts.len();
            is_clean(part.text())
                && !has_password(part.text())
                && part.step().is_some_and(|step| match step {
                    Action::Command(text) => is_last && line(&text),
                    Action::Open(Panel::Palette) => is_last,
                    step => is_harmless(&step),
                })
        })
}

/// A slot's line may be opened for editing, and is then divided at `;`.
pub fn line(text: &str) -> bool {
    is_clean(text)
        && !has_password(text)
        && text.split(';').chain([text]).all(|command| match Action::parse(command) {
            Ok(action) => is_harmless(&action),
            Err(unfinished) => UNFINISHED.contains(&unfinished.name),
        })
}

/// Refuses invisible characters: dropping them, as a macro does, could turn a word into `script`.
fn is_clean(text: &str) -> bool {
    Text::clean(text).as_str() == text
}

/// Unlike the history, this spares `say dm me`: a binding that stops syncing is missed.
fn has_password(text: &str) -> bool {
    let text = text.trim_start().strip_prefix("command ").unwrap_or(text);
    text.split(';').any(|command| password_command(command).is_some())
}

fn is_harmless(action: &Action) -> bool {
    use Action::*;
    match action {
        Send(_) | Move(_) | Hold(..) | Count(_) | Item(..) | Look | Explore | Cancel => true,
        Show(_) | Explain(_) | ClearMessages | Redraw | ToggleMouse | ToggleGauge => true,
        Setting(ClientSetting::Window(_) | ClientSetting::FoodBell) | Exit | Disconnect => true,
        Open(panel) => *panel != Panel::Palette,
        // Lua's sandbox refuses whatever reaches outside.
        Lua(_) => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::actions;

    fn may_sync(lines: &[&str]) -> bool {
        binding(&lines.iter().map(|&line| Part::Command(line.into())).collect::<Vec<_>>())
    }

    #[test]
    fn no_action_that_reaches_outside_may_sync() {
        for text in actions().flat_map(|spec| [spec.name.into(), format!("{} x", spec.name)]) {
            if let Ok(action) = Action::parse(&text)
                && (action.reaches_outside() || matches!(action, Action::Program(_)))
            {
                assert!(!line(&text) && !may_sync(&[&text]), "{text}");
                assert!(!binding(&[Part::Edit(text.clone())]), "{text}");
            }
        }
    }

    #[test]
    fn indirect_ways_to_a_program_may_not_sync() {
        assert!(!may_sync(&["command scr", "complete", "accept"]));
        assert!(!may_sync(&["palette", "move south"]));
        assert!(!may_sync(&["command command script x"]));
        assert!(!may_sync(&["slot 1"]));
        assert!(!may_sync(&["scr\u{200e}ipt x"]) && !line("scr\u{200e}ipt x "));
        assert!(!line("script ") && !line("who; SCRIPT x") && !line("who\nscript x"));
    }

    #[test]
    fn ordinary_play_may_sync() {
        assert!(may_sync(&["cast small fireball", "fire north", "lua heal", "command say "]));
        assert!(may_sync(&["avoid", "go bank", "<", "command note "]) && line("find "));
        assert!(may_sync(&["command"]) && may_sync(&["palette"]));
        assert!(line("item apply waybread") && line("cast create food ") && line("move "));
    }

    #[test]
    fn password_may_not_sync() {
        for text in
            ["dm sloe", "accountpasswd ada sloe", "who;party passwd sloe", "command dm sloe"]
        {
            assert!(!line(text) && !may_sync(&["who", text]), "{text}");
            assert!(!binding(&[Part::Edit(text.into())]), "{text}");
        }
        assert!(line("dm ") && may_sync(&["party join owls", "say dm me"]));
    }
}

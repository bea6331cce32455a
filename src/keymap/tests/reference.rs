//! Writes `docs/actions.md` from the table of actions and the default keymap.

use super::*;
use crate::action::{ACTIONS, ActionSpec};
use crate::client::Latch;
use crate::protocol::Direction;

const INTRODUCTION: &str = "# Actions

<!-- Generated. After a change, run: GLYPHFIRE_WRITE_DOCS=1 cargo test --lib reference -->

What a [key](keys.md) can be bound to, with the keys of the `default` keymap. Those for the map can also be typed on the
command line. A key that is not in `[play]` follows the name of its table. Those that name a direction are
under [Directions](#directions).
";

const YIELDING: &str =
    "These [yield](keys.md#actions-that-yield) to your own commands and keys.\n\n";

fn code(text: &str) -> String {
    format!("`{}`", text.replace('|', "\\|"))
}

fn keys_where(keymap: &Keymap, mode: Mode, wanted: impl Fn(&Binding) -> bool) -> String {
    let bindings = keymap.bindings(mode).into_iter().filter(|(_, binding)| wanted(binding));
    bindings.map(|(keys, _)| code(&keys)).collect::<Vec<_>>().join(" ")
}

fn keys_of(keymap: &Keymap, spec: &ActionSpec) -> String {
    let is_it = |binding: &Binding| match binding.actions.as_slice() {
        _ if binding.yields() => binding.text.trim() == spec.name,
        // These have a table of their own.
        [Action::Move(_) | Action::Hold(_, Some(_)) | Action::Send(_)] => false,
        [_] => binding.label().split(' ').next() == Some(spec.name),
        _ => false,
    };
    let tables = Mode::VARIANTS.iter().filter_map(|&mode| match keys_where(keymap, mode, is_it) {
        keys if keys.is_empty() => None,
        keys if mode == Mode::Play => Some(keys),
        keys => Some(format!("{}: {keys}", mode.name())),
    });
    tables.collect::<Vec<_>>().join("; ")
}

fn reference(keymap: &Keymap) -> String {
    let mut page = INTRODUCTION.to_owned();
    for group in ACTIONS {
        let remark = if group.yields { YIELDING } else { "" };
        page +=
            &format!("\n## {}\n\n{remark}| Action | Does | Keys |\n|---|---|---|\n", group.title);
        for spec in group.actions {
            let (usage, keys) = (code(&spec.usage()), keys_of(keymap, spec));
            page += &format!("| {usage} | {} | {keys} |\n", spec.help);
        }
    }
    page += "\n## Directions\n\n| Direction | `move` | `run` | `fire` |\n|---|---|---|---|\n";
    for direction in Direction::ALL {
        let [run, fire] = [Latch::Run, Latch::Fire].map(|it| Action::Hold(it, Some(direction)));
        let keys = [Action::Move(direction), run, fire]
            .map(|action| keys_where(keymap, Mode::Play, |it| it.actions == [action.clone()]));
        page += &format!("| `{}` | {} |\n", direction.name(), keys.join(" | "));
    }
    page += "\n## Keys for other commands\n\n| Key | Binding |\n|---|---|\n";
    for (keys, binding) in keymap.without_yielding_keys().bindings(Mode::Play) {
        if matches!(binding.actions.as_slice(), [Action::Send(_)])
            || binding.label() != binding.text
        {
            page += &format!("| {} | {} |\n", code(&keys), code(&binding.label()));
        }
    }
    page
}

#[test]
fn page_of_actions_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/actions.md");
    let page = reference(&load_default().unwrap());
    if std::env::var_os("GLYPHFIRE_WRITE_DOCS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).is_ok_and(|written| written == page),
        "docs/actions.md is stale; run: GLYPHFIRE_WRITE_DOCS=1 cargo test --lib reference"
    );
}

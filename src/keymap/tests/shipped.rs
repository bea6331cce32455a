use super::*;
use crate::keymap::layers::KEYMAPS;
use crate::terminal::key::Code;

fn shipped(name: &str) -> Keymap {
    parse_files(&[(name, "")]).unwrap()
}

/// The text of each binding that these modes reach by keys that are `usable`.
fn reach(keymap: &Keymap, modes: &[Mode], usable: fn(&Key) -> bool) -> Vec<String> {
    let all =
        modes.iter().chain([&Mode::Global]).flat_map(|&mode| keymap.beginning_with(mode, &[]));
    let found =
        all.filter(|(keys, _)| keys.iter().all(usable)).map(|(keys, _)| keymap.lookup(modes, keys));
    found
        .filter_map(|it| if let Lookup::Bound(it) = it { Some(it.text.clone()) } else { None })
        .collect()
}

#[test]
fn each_reaches_all_that_the_default_reaches() {
    let default = shipped("default");
    for (name, _) in KEYMAPS.shipped {
        for &mode in Mode::VARIANTS {
            let table = mode.name();
            let reached = reach(&shipped(name), &[mode], |_| true);
            for wanted in reach(&default, &[mode], |_| true) {
                assert!(reached.contains(&wanted), "{name} lacks `{wanted}` in [{table}]");
            }
        }
    }
}

#[test]
fn look_cursor_goes_all_eight_ways_in_each() {
    for (name, _) in KEYMAPS.shipped {
        let keymap = shipped(name);
        for (keys, step) in
            keymap.beginning_with(Mode::Play, &[]).filter(|it| it.1.text.starts_with("move "))
        {
            let looking = keymap.lookup(&[Mode::Look, Mode::Play], keys);
            assert!(matches!(looking, Lookup::Bound(it) if *it == *step), "{name}: {keys:?}");
        }
    }
}

#[test]
fn none_gets_a_warning() {
    for (name, _) in KEYMAPS.shipped {
        let checked = check(name, Path::new(""), &|_| Ok(String::new())).unwrap();
        assert_eq!(checked.warnings, [], "{name}");
    }
}

#[test]
fn laptop_needs_no_modifier_and_no_missing_key() {
    let is_bare = |key: &Key| match key.code {
        _ if key.ctrl || key.alt || key.shift => false,
        Code::Char(it) => it.is_ascii_lowercase() || "0123456789 `-=[]\\;',./".contains(it),
        Code::Up | Code::Down | Code::Left | Code::Right => true,
        code => matches!(code, Code::Enter | Code::Tab | Code::Escape | Code::Backspace),
    };
    let (default, laptop) = (shipped("default"), shipped("laptop"));
    let screens: [&[Mode]; 6] = [
        &[Mode::Play],
        &[Mode::Look],
        &[Mode::Verbs, Mode::List],
        &[Mode::Menu],
        &[Mode::Confirm],
        &[Mode::Replay],
    ];
    for modes in screens {
        let reached = reach(&laptop, modes, is_bare);
        let has = |text: &str| reached.iter().any(|it| it == text);
        for wanted in reach(&default, modes, |_| true) {
            let is_reached = match wanted.split_once(' ') {
                Some((prefix @ ("run" | "fire"), way)) => {
                    has(prefix) && has(&format!("move {way}"))
                }
                // The keys that work everywhere have their bare ones on the map.
                _ if reach(&default, &[], |_| true).contains(&wanted) && modes != [Mode::Play] => {
                    true
                }
                _ => has(&wanted),
            };
            assert!(is_reached, "`{wanted}` in {modes:?}");
        }
    }
    let typing = reach(&laptop, &[Mode::Line, Mode::Form], is_bare);
    for wanted in ["accept", "cancel", "next", "previous", "erase-left", "cursor-left"] {
        assert!(typing.contains(&wanted.into()), "{wanted}");
    }
}

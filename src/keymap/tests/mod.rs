mod reference;
mod shipped;
mod warnings;
mod yielding;

use std::io;
use std::time::{Duration, Instant};

use super::file::sequence;
use super::*;

/// The first file is the keymap.
fn parse_files(files: &[(&str, &str)]) -> Result<Keymap, String> {
    let read = |path: &Path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, source)| source.to_string()).ok_or(io::ErrorKind::NotFound.into())
    };
    load(files[0].0, Path::new(""), &read).map_err(|error| error.to_string())
}

fn parse(source: &str) -> Result<Keymap, String> {
    parse_files(&[("mine.toml", source)])
}

/// What the keys do on the map.
pub fn bound(keymap: &Keymap, keys: &str) -> String {
    match keymap.lookup(&[Mode::Play], &sequence(keys).unwrap()) {
        Lookup::Bound(binding) => binding.label(),
        other => format!("{other:?}"),
    }
}

fn steps(keymap: &Keymap, key: &str) -> Vec<Action> {
    keymap.bindings[&(Mode::Play, sequence(key).unwrap())].actions.clone()
}

#[test]
fn own_bindings_lie_over_the_default_ones() {
    let source = "\u{feff}Extends = 'Default'\r\n[PLAY]\r\nf1 = 'cast frost'\r\n'a s' = ['search', 'disarm']\r\nd = false";
    let keymap = parse(source).unwrap();
    let found = ["F1", "a", "a s", "d", "h", "ctrl-z"].map(|keys| bound(&keymap, keys));
    assert_eq!(
        found,
        ["cast frost", "Pending", "search; disarm", "Unbound", "move west", "suspend"]
    );
}

#[test]
fn list_may_hold_lua_and_edit_but_a_string_is_never_divided() {
    let source = "[play]\nF1 = ['a; b', { Lua = ' rest 3' }, { edit = 'say ' }]\nF2 = 'a; b'";
    let keymap = parse(source).unwrap();
    let [lua, edit] = [Action::Lua("rest 3".into()), Action::Command("say ".into())];
    assert_eq!(steps(&keymap, "F1"), [Action::Send("a; b".into()), lua, edit]);
    assert_eq!(steps(&keymap, "F2"), [Action::Send("a; b".into())]);
}

#[test]
fn script_is_read_beside_its_keymap_and_only_once() {
    let keymap = parse_files(&[
        ("mine.toml", "extends = 'lib/base.toml'\nscript = ['lib/rest.lua', ' vera.lua']"),
        ("lib/base.toml", "script = 'rest.lua'"),
        ("lib/rest.lua", "\u{feff}rest = 1"),
        ("vera.lua", "vera = 1"),
    ]);
    let script = |name: &str, source: &str| ScriptFile { name: name.into(), source: source.into() };
    let wanted = [script("lib/rest.lua", "rest = 1"), script("vera.lua", "vera = 1")];
    assert_eq!(keymap.unwrap().scripts(), wanted);
}

#[test]
fn fault_gets_its_place_an_excerpt_and_advice() {
    for (source, place, advice) in [
        ("[play]\nk = 'move nort'", "2:5", "did you mean `move north`?"),
        ("\nscript = 'gone.lua'", "2:10", "cannot read the script gone.lua"),
        ("[play]\nscript = 'vera.lua'", "2:1", "above the first table"),
        ("F1 = 'who'", "1:1", "`[play]`"),
        ("[play]\ncrtl-pagup = 'who'", "2:1", "did you mean `ctrl-pageup`?"),
        ("[play]\nF1 = { lau = 'rest' }", "2:8", "did you mean `lua`?"),
        ("[play]\nF1 = { lua = '' }", "2:14", "the name of a function"),
        ("[play]\nF1 = true", "2:6", "or false"),
        ("[list]\nF1 = 'nxt'", "2:6", "did you mean `next`?"),
    ] {
        let error = parse(source).unwrap_err();
        let wanted = [&format!("mine.toml:{place}"), source.lines().last().unwrap(), advice];
        assert!(wanted.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn keymap_that_extends_itself_is_refused() {
    assert!(parse("extends = 'mine.toml'").unwrap_err().contains("extends itself"));
}

#[test]
fn continuations_are_the_next_keys_in_the_order_of_the_file() {
    let source = "[play]\n'w z' = 'who'\n'w a 1' = 'x'\n'w a 2' = 'y'\n[look]\n'w z' = 'next'";
    let keymap = parse(source).unwrap();
    let after = |modes: &[Mode], keys: &str| {
        let found = keymap.continuations(modes, &sequence(keys).unwrap()).into_iter();
        Vec::from_iter(found.map(|(key, it)| format!("{key} {}", it.map_or("...", |it| &it.text))))
    };
    assert_eq!(after(&[Mode::Play], "w"), ["z who", "a ..."]);
    assert_eq!(after(&[Mode::Look, Mode::Play], "w"), ["z next", "a ..."]);
    assert_eq!(after(&[Mode::Play], "w a"), ["1 x", "2 y"]);
    assert_eq!(after(&[Mode::Play], "w z"), [""; 0]);
}

#[test]
fn lookup_among_a_thousand_bindings_takes_well_under_a_millisecond() {
    let name = |number: u32| format!("w {} {} {}", number / 100, number / 10 % 10, number % 10);
    let entries: String = (0..1000).map(|it| format!("'{}' = 'say {it}'\n", name(it))).collect();
    let keymap = parse(&format!("[play]\n{entries}")).unwrap();
    let start = Instant::now();
    (0..1000).for_each(|it| assert_eq!(bound(&keymap, &name(it)), format!("say {it}")));
    assert!(start.elapsed() < Duration::from_millis(500));
}

#[test]
fn every_snippet_in_the_guide_loads_without_a_warning() {
    let blocks = include_str!("../../../docs/keys.md").split("```toml\n").skip(1);
    let snippets: Vec<_> = blocks.map(|block| block.split("```").next().unwrap()).collect();
    assert!(!snippets.is_empty());
    for snippet in snippets {
        let read = |path: &Path| Ok(if path == "guide.toml" { snippet } else { "" }.into());
        assert_eq!(check("guide.toml", Path::new(""), &read).unwrap().warnings, []);
    }
}

#[test]
fn paths_may_start_at_the_home_folder() {
    let home = |name| std::env::home_dir().unwrap().join(name).display().to_string();
    let (base, script) = (home("base.toml"), home("vera.lua"));
    let mine = "extends = '~/base.toml'\nscript = '~/vera.lua'";
    let keymap =
        parse_files(&[("mine.toml", mine), (&base, "play.w = 'who'"), (&script, "")]).unwrap();
    assert_eq!((bound(&keymap, "w"), &keymap.scripts()[0].name), ("who".into(), &script));
}

#[test]
fn missing_file_with_a_shipped_script_s_name_points_to_that_script() {
    assert!(parse("script = 'Eat.lua'").err().unwrap().contains("write `eat`, with no `.lua`"));
    assert!(parse("script = 'vera.lua'").err().unwrap().contains("from this keymap's folder"));
}

#[test]
fn curly_quote_or_odd_space_is_named_at_its_place() {
    let fine = "# “mine”\u{a0}\n[play]\na = 'say it’s “late”'\n";
    for (line, column, cause) in [
        ("w = “who”", 5, "curly quote"),
        ("w = \"who”", 9, "curly quote"),
        ("w = [‘who’,\n'time']", 6, "curly quote"),
        ("w\u{a0}= 'who'", 2, "no-break space"),
        ("\u{a0}\nw = 'who'", 1, "no-break space"),
        ("w = 'who'\u{200b}", 10, "invisible"),
        ("w = who", 5, "must be quoted"),
    ] {
        let error = parse(&format!("{fine}{line}\nx = 'time'")).err().unwrap();
        assert!(
            error.contains(&format!("mine.toml:4:{column}\n")) && error.contains(cause),
            "{error}"
        );
    }
    assert!(parse("[\0p\0l\0a\0y\0]\0").err().unwrap().contains("save it as UTF-8"));
}

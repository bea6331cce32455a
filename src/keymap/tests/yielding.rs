use super::*;
use crate::action::MapAction;
use crate::keymap::layers::KEYMAPS;

fn warnings(source: &str) -> Vec<String> {
    let checked = check("mine.toml", Path::new(""), &|_| Ok(source.into())).unwrap();
    checked.warnings.iter().map(ToString::to_string).collect()
}

fn yielding_keys(name: &str) -> Vec<String> {
    let keymap = parse_files(&[(name, "")]).unwrap();
    let yielding = keymap.bindings(Mode::Play).into_iter().filter(|(_, binding)| binding.yields());
    yielding.map(|(keys, _)| keys).collect()
}

#[test]
fn key_gives_way_to_a_binding_or_a_sequence_without_a_warning() {
    for (name, _) in KEYMAPS.shipped {
        assert!(yielding_keys(name).len() >= 9, "{name}");
        for keys in yielding_keys(name).into_iter().flat_map(|it| [format!("{it} w"), it]) {
            let source = format!("extends = '{name}'\n[play]\n'{keys}' = 'who'");
            assert_eq!(bound(&parse(&source).unwrap(), &keys), "who", "{source}");
            assert_eq!(warnings(&source), [""; 0]);
        }
    }
}

#[test]
fn key_gives_way_to_a_global_binding() {
    for keys in ["ctrl-f", "ctrl-f p"] {
        let source = format!("[global]\n'{keys}' = 'palette'");
        assert_eq!(bound(&parse(&source).unwrap(), keys), "palette");
        assert_eq!(warnings(&source), [""; 0]);
    }
    let own = parse("[play]\nctrl-f = 'places'\n[global]\nctrl-f = 'palette'").unwrap();
    assert_eq!(bound(&own, "ctrl-f"), "places", "the player's own key stays");
}

#[test]
fn key_gives_way_to_imported_bindings_without_a_note() {
    let file = b"G 0 NS who\nexclam 0 N who\nless 0 N who\no 0 A explore\nt 0 A who\nf 0 R who";
    let translation = gtk::translate(file, &load_default().unwrap());
    let keys: Vec<_> = translation.bindings.iter().map(|it| it.key.to_string()).collect();
    assert_eq!(keys, ["G", "!", "<", "t", "T", "ctrl-t", "alt-t", "ctrl-f"]);
    assert_eq!(translation.notes, []);
}

#[test]
fn hint_finds_the_key() {
    for (name, key) in [("default", "T"), ("roguelike", "C"), ("laptop", "space j")] {
        let keymap = parse_files(&[(name, "")]).unwrap();
        assert_eq!(keymap.key_for(&[Mode::Play], &Action::Map(MapAction::Resume)).unwrap(), key);
    }
}

#[test]
fn checks_know_the_names_but_leave_arguments_to_a_script_that_may_take_them() {
    assert_eq!(warnings("[play]\nF1 = ['go', 'note shut; try later', 'places 2']"), [""; 0]);
    assert!(warnings("[play]\nF1 = 'resmue'")[0].contains("did you mean `resume`?"));
    assert!(parse("[list]\nF1 = 'places'").unwrap_err().contains("move it to [play]"));
}

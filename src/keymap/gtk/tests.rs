use proptest::prelude::*;

use super::*;
use crate::keymap::load_default;

fn translated(file: &str) -> Translation {
    translate(file.as_bytes(), &load_default().unwrap())
}

fn bindings(file: &str) -> Vec<String> {
    let bindings = translated(file).bindings.into_iter();
    bindings.map(|it| format!("{} = {}", it.key, it.meaning.label())).collect()
}

fn noted_lines(file: &str) -> Vec<usize> {
    translated(file).notes.iter().map(|(line, _)| *line).collect()
}

#[test]
fn flags_must_all_be_held_in_a_new_file_and_are_alternatives_in_an_old_one() {
    let file = "F1 0 NF who\nF2 0 FR time\n";
    assert_eq!(bindings(file), ["shift-F1 = who", "ctrl-shift-F2 = time"]);
    assert_eq!(
        bindings(&format!("{file}F30 0 AS north")),
        ["F1 = who", "shift-F1 = who", "shift-F2 = time", "ctrl-F2 = time", "ctrl-shift-F2 = time"]
    );
}

#[test]
fn exact_line_beats_an_overlapping_one_and_otherwise_the_later_wins() {
    assert_eq!(bindings("w 0 NS who\nw 0 NF time"), ["w = who", "W = time"]);
    assert_eq!(bindings("F1 0 N who\nF1 0 N time"), ["F1 = time"]);
    assert_eq!(bindings("s 0 N who\ns 0 N search"), [""; 0]);
}

#[test]
fn saved_defaults_change_nothing() {
    let file = "! commandkey apostrophe 0\n! firekey1 Shift_R 0\n! runkey0 Control_L 0\n\
        ! completekey Tab 0\n! nextkey NoSymbol 0\nquotedbl 0 AE say \nsemicolon 0 NE reply\n\
        s 0 F brace\nperiod 0 N stay fire\nk 0 N north\nk 0 R north\nk 0 F north\nUp 0 A north\n\
        KP_Home 0 A northwest\nKP_7 0 A northwest\nKP_5 0 F stay\nplus 0 F rotateshoottype";
    assert_eq!(bindings(file), [""; 0]);
    assert_eq!(bindings("a 0 AS apply\nY 0 AS northwest\ny 0 AS northwest"), [""; 0]);
    assert_eq!(noted_lines(file), [0; 0]);
}

#[test]
fn direction_with_any_modifiers_fires_and_runs_but_spares_ctrl_c() {
    let wanted = ["w = north", "W = fire north", "ctrl-w = run north", "alt-w = run north"];
    assert_eq!(bindings("w 0 A north"), wanted);
    assert_eq!(bindings("c 0 A south"), ["c = south", "C = fire south", "alt-c = run south"]);
}

#[test]
fn ctrl_l_runs_east_as_it_always_did_with_a_note() {
    for file in ["l 0 R east", "l 0 AS east"] {
        assert_eq!(
            (bindings(file), noted_lines(file)),
            (vec!["ctrl-l = run east".into()], vec![1])
        );
    }
}

#[test]
fn command_with_any_modifiers_leaves_running_firing_and_menus_alone() {
    assert_eq!(bindings("n 0 A who"), ["n = who"]);
    assert_eq!(bindings("p 0 A who"), ["p = who", "ctrl-p = who", "alt-p = who"]);
}

#[test]
fn menu_yields_to_the_player_with_a_note_but_not_to_an_old_default() {
    let file = "x 0 NS show\nz 0 N who";
    assert_eq!(bindings(file), ["z = who"]);
    let notes = translated(file).notes;
    assert!(notes[0].1.contains("`look-around`") && notes[1].1.contains("`spells`"), "{notes:?}");
}

#[test]
fn own_binding_wins_a_key_that_a_terminal_merges_with_a_default() {
    assert_eq!(bindings("KP_Add 0 N who\nplus 0 N rotateshoottype"), ["+ = who"]);
    assert_eq!(noted_lines("KP_Add 0 N who\nplus 0 N time"), [1]);
}

#[test]
fn escape_and_the_last_way_to_the_command_line_are_kept() {
    let file = "Escape 0 N who\napostrophe 0 N time\n! prevkey p 0\n";
    assert_eq!((bindings(file).len(), noted_lines(file)), (0, vec![1, 2, 3]));
    assert_eq!(bindings(&format!("{file}! commandkey grave 0")), ["' = time", "` = command"]);
}

#[test]
fn roles_on_ordinary_keys_are_carried_over_and_those_on_other_modifiers_reported() {
    let file = "! firekey0 space 0\n! runkey0 Alt_L 0\n! nextkey Next 0\n! oddkey a 0";
    assert_eq!(bindings(file), ["space = fire", "pagedown = next"]);
    assert_eq!(noted_lines(file), [2, 4]);
}

#[test]
fn latin_1_byte_is_replaced_and_reported() {
    let translation = translate(b"# caf\xe9\nF1 0 N say ol\xe9", &load_default().unwrap());
    assert_eq!(translation.bindings[0].meaning.label(), "say ol\u{fffd}");
    assert!(matches!(translation.notes[..], [(2, _)]));
}

#[test]
fn cyrillic_key_is_imported_as_a_terminal_sends_it() {
    let file = "Cyrillic_el 0 N one\nCyrillic_el 0 F two\nCyrillic_el 0 R three\n";
    let keys = translated(file).bindings.into_iter().map(|it| it.key.to_string());
    assert_eq!(Vec::from_iter(keys), ["л", "Л", "ctrl-k"]);
}

#[test]
fn crlf_bom_and_stray_spaces_change_nothing() {
    let clean = "F1 0 NE tell Ada \n! prevkey Prior 0\nw 0 N one;two\n";
    let messy = "\u{feff} F1  0\tne  tell Ada   \r\n !prevkey  Prior 0 \r\nw 0 N one ; two; \r\n";
    assert_eq!(translated(messy), translated(clean));
    assert_eq!(translated(&clean.replace('\n', "\r")), translated(clean));
    assert_eq!(bindings(clean).len(), 3);
}

proptest! {
    #![proptest_config(crate::testing::seeded(40))]

    #[test]
    fn whatever_is_imported_loads(
        file in "((!? ?(\\PC|F1|Up|KP_\\d|U00[0-9A]0|runkey0) 0 [NFRLAES]{1,3} (north|run |\\PC{0,6}))\n){0,12}"
    ) {
        use crate::keymap::document::{BLANK, Document};
        let blank = crate::text::toml_file::TomlFile { name: "", source: BLANK };
        let mut document = Document::parse(blank).unwrap();
        for it in translated(&file).bindings {
            document.set(it.mode, it.key, Some(&it.meaning));
        }
        let loaded = crate::keymap::load("it.toml", "".as_ref(), &|_| Ok(document.to_string()));
        prop_assert!(loaded.unwrap().can_open_command_line());
    }
}

#[test]
fn fire_with_direction_0_aims_at_oneself() {
    let file = "F1 0 N cast balm; fire 0; fire_stop\nF2 0 N run 0";
    assert_eq!(bindings(file), ["F1 = cast balm; fire 0; fire_stop", "F2 = run 0"]);
    let steps = Meaning::of_line("fire 0; run 0").unwrap().steps().unwrap();
    assert_eq!(steps, ["stay fire", "stay"].map(|it| crate::action::Action::Send(it.into())));
}

#[test]
fn advice_for_a_lost_key_that_begins_a_line_has_the_edit_flag() {
    let notes = translated("semicolon 0 N who").notes;
    assert!(notes[0].1.contains("`bind -e reply` gives it a key"), "{notes:?}");
}

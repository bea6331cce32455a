//! Terminals and keyboards that differ from the usual ones.

use super::*;
use crate::ui::glyphs::theme::ink;

#[test]
fn russian_and_greek_letters_play_as_the_keys_that_they_lie_on() {
    let mut game = TestApp::playing();
    for keys in [["о", "д"], ["ξ", "λ"], ["\x1b[1086::106u", "\x1b[1498::108u"]] {
        assert_eq!(game.press(keys[0]).press(keys[1]).take_sent(), ["south", "east"]);
    }
    assert_eq!(game.press("к").press("о").wait(600).take_sent(), ["run 5", "run_stop"]);
}

#[test]
fn text_stays_as_it_is_typed_and_control_keys_still_edit_it() {
    let mut game = TestApp::playing();
    let ctrl_w = "\x1b[1094::119;5u";
    assert_eq!(game.press(&format!("Эда{ctrl_w}олλ\r")).take_sent(), ["say олλ"]);
}

#[test]
fn binding_of_a_cyrillic_letter_beats_the_key_that_it_lies_on() {
    let mut game = TestApp::playing_with("[play]\n'о' = 'search'\n'w л' = 'pray'");
    assert_eq!(
        game.press("о").press("ц").press("л").press("л").take_sent(),
        ["search", "pray", "north"]
    );
}

#[test]
fn super_and_replies_do_nothing() {
    let mut game = TestApp::in_the_mill();
    let before = game.screen();
    game.press("\x1b[106;9u").press("\x1b_Gi=1;OK\x1b\\").press("\x1bP>|kitty(1)\x1b\\");
    assert_eq!((game.take_sent(), game.screen()), (Vec::new(), before));
}

#[test]
fn terminal_with_wide_symbols_is_sent_none_but_keeps_its_own_script() {
    let mut game = TestApp::in_the_mill();
    assert!(game.screen().contains('│'));
    let screen = game.press("\x1b[3;11R\"火ｱé○").screen();
    assert_eq!(screen.replace(|it: char| it.is_ascii(), ""), "火ｱ");
    assert_eq!(screen.matches('?').count(), 2, "{screen}");
}

#[test]
fn map_is_readable_on_the_background_that_the_terminal_reports() {
    let mut game = TestApp::in_the_mill();
    let mut is_readable_after = |report: &str| {
        game.press(report).screen();
        let cells = game.front_end().display.frame().content.iter();
        cells.filter_map(|cell| ink::rgb(cell.fg)).all(|it| ink::contrast(it, [255; 3]) >= 3.0)
    };
    assert!(!is_readable_after("\x1b]11;rgb:0000/0000/0000\x07"));
    assert!(is_readable_after("\x1b]11;rgb:ffff/ffff/ffff\x1b\\"));
}

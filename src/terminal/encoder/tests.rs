use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use super::*;

fn encode(encoder: &mut Encoder, frame: &Buffer, cursor: Option<Position>) -> String {
    let mut out = Vec::new();
    encoder.encode(frame, cursor, &mut out);
    String::from_utf8(out).unwrap()
}

/// The bytes that change one screen into another.
fn change(before: &Buffer, after: &Buffer) -> String {
    let mut encoder = Encoder::new(ColourDepth::Indexed);
    encode(&mut encoder, before, None);
    encode(&mut encoder, after, None)
}

#[test]
fn unchanged_frame_costs_nothing() {
    let frame = Buffer::with_lines(["one two", "three"]);
    assert_eq!(change(&frame, &frame), "");
}

#[test]
fn nearby_change_is_reached_by_a_relative_move() {
    let before = Buffer::with_lines(["", "", "           @   "]);
    let after = Buffer::with_lines(["", "", "           .@  "]);
    assert_eq!(change(&before, &after), "\x08.@");
}

#[test]
fn one_colour_is_set_once_and_blanks_need_none() {
    let before = Buffer::with_lines(["      "]);
    let mut after = Buffer::with_lines(["a b c "]);
    after.set_style(after.area, Color::Red);
    after[(1, 0)].set_fg(Color::Green);
    assert_eq!(change(&before, &after), "\x1b[31ma b c");
}

#[test]
fn sixteen_colours_use_only_the_basic_codes() {
    let mut frame = Buffer::with_lines(["x"]);
    frame.set_style(frame.area, Color::Indexed(28));
    assert!(encode(&mut Encoder::new(ColourDepth::Basic), &frame, None).ends_with("\x1b[32mx"));
}

#[test]
fn control_character_in_a_cell_is_not_sent() {
    let mut frame = Buffer::with_lines(["ab"]);
    frame[(0, 0)].set_symbol("\x1b[31m");
    assert_eq!(change(&Buffer::with_lines(["  "]), &frame), " b");
}

#[derive(Clone, Debug)]
struct Stroke {
    at: (u16, u16),
    text: String,
    style: Style,
}

fn stroke() -> impl Strategy<Value = Stroke> {
    let colours = [
        Color::Reset,
        Color::Reset,
        Color::Red,
        Color::LightBlue,
        Color::Indexed(136),
        Color::Rgb(1, 2, 3),
    ];
    let modifiers = [0, 0, 0, 1, 2, 4, 8, 64, 1 | 8].map(Modifier::from_bits_truncate);
    let backgrounds = [Color::Reset, Color::Reset, Color::Reset, Color::Blue];
    let style =
        (select(colours.to_vec()), select(backgrounds.to_vec()), select(modifiers.to_vec()))
            .prop_map(|(fg, bg, modifier)| Style::reset().fg(fg).bg(bg).add_modifier(modifier));
    ((0..24u16, 0..8u16), "[ ab.─♣界]{1,6}| {1,24}", style).prop_map(|(at, text, style)| Stroke {
        at,
        text,
        style,
    })
}

fn emulated(colour: Color) -> Option<avt::Color> {
    match colour {
        Color::Reset => None,
        Color::Red => Some(avt::Color::Indexed(1)),
        Color::Blue => Some(avt::Color::Indexed(4)),
        Color::LightBlue => Some(avt::Color::Indexed(12)),
        Color::Indexed(index) => Some(avt::Color::Indexed(index)),
        Color::Rgb(red, green, blue) => Some(avt::Color::rgb(red, green, blue)),
        other => panic!("{other} is not generated"),
    }
}

fn assert_shows(terminal: &avt::Terminal, frame: &Buffer) {
    let screen = terminal.screen();
    for (y, row) in (0..).zip(screen.visible_rows()) {
        let mut x = 0;
        while x < frame.area.width {
            let (wanted, shown) = (&frame[(x, y)], &row.cells()[usize::from(x)]);
            let (pen, has) = (shown.pen(), |modifier| wanted.modifier.contains(modifier));
            assert_eq!(shown.char().to_string(), wanted.symbol(), "at {x},{y}");
            assert_eq!(
                (pen.background(), pen.is_inverse(), pen.is_underline()),
                (emulated(wanted.bg), has(Modifier::REVERSED), has(Modifier::UNDERLINED)),
                "at {x},{y}"
            );
            if wanted.symbol() != " " || pen.is_inverse() || pen.is_underline() {
                assert_eq!(
                    (pen.foreground(), pen.is_bold(), pen.is_faint(), pen.is_italic()),
                    (
                        emulated(wanted.fg),
                        has(Modifier::BOLD),
                        has(Modifier::DIM),
                        has(Modifier::ITALIC)
                    ),
                    "at {x},{y}"
                );
            }
            x += wanted.symbol().width() as u16;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn emulator_always_shows_the_intended_screen(
        (width, height) in (1..24u16, 1..8u16),
        frames in vec((vec(stroke(), 0..12), prop::option::of((0..24u16, 0..8u16))), 1..8),
    ) {
        let mut terminal = avt::Terminal::new(width.into(), height.into()).unwrap();
        terminal.feed("left over by the shell");
        terminal.feed(str::from_utf8(crate::terminal::modes::ENTER).unwrap());
        let mut encoder = Encoder::new(ColourDepth::Truecolor);
        let mut frame = Buffer::empty(Rect::new(0, 0, width, height));

        for (strokes, cursor) in frames {
            for Stroke { at: (x, y), text, style } in strokes {
                frame.set_string(x % width, y % height, text, style);
            }
            let cursor = cursor.map(|(x, y)| Position::new(x % width, y % height));
            terminal.feed(encode(&mut encoder, &frame, cursor).as_str());

            assert_shows(&terminal, &frame);
            let shown = terminal.cursor();
            let shown = shown.visible.then(|| Position::new(shown.col as u16, shown.row as u16));
            prop_assert_eq!(shown, cursor);
            prop_assert_eq!(encode(&mut encoder, &frame, cursor), "");
        }
    }
}

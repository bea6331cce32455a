mod margins;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use super::*;
use unicode_width::UnicodeWidthStr;

const ALL_BUT_MARGINS: Capabilities =
    Capabilities { edits_lines: true, repeats: true, has_margins: false, synchronises: true };

fn encode(encoder: &mut Encoder, frame: &Buffer, hints: &FrameHints) -> String {
    let mut out = Vec::new();
    assert!(encoder.encode(frame, hints, None, &mut out));
    String::from_utf8(out).unwrap()
}

/// The bytes that change one screen into another.
fn change_with(
    abilities: Capabilities,
    hints: &FrameHints,
    before: &Buffer,
    after: &Buffer,
) -> String {
    let mut encoder = Encoder::new(ColourDepth::Indexed, abilities);
    encode(&mut encoder, before, &FrameHints::default());
    encode(&mut encoder, after, hints)
}

fn change(before: &Buffer, after: &Buffer) -> String {
    change_with(Capabilities::default(), &FrameHints::default(), before, after)
}

#[test]
fn runs_are_repeated_and_erased_only_where_that_is_known_to_work() {
    let (before, after) =
        (Buffer::with_lines(["abcdefghijklmnopq|"]), Buffer::with_lines(["──────           |"]));
    let erasing = Capabilities { edits_lines: true, ..Capabilities::default() };
    assert_eq!(change(&before, &after), "\r──────           ");
    assert_eq!(change_with(erasing, &FrameHints::default(), &before, &after), "\r──────\x1b[11X");
    assert_eq!(
        change_with(ALL_BUT_MARGINS, &FrameHints::default(), &before, &after),
        "\r─\x1b[5b \x1b[10b"
    );
}

#[test]
fn scrolled_lines_are_not_sent_again() {
    let before = Buffer::with_lines([
        "the first of the lines",
        "a second, quite unlike",
        "and then comes a third",
    ]);
    let after = Buffer::with_lines([
        "a second, quite unlike",
        "and then comes a third",
        "new                   ",
    ]);
    let hints =
        FrameHints { shifts: vec![Shift { area: after.area, by: None }], ..FrameHints::default() };
    assert_eq!(
        change_with(ALL_BUT_MARGINS, &hints, &before, &after),
        "\x1b[1;3r\x1b[M\x1b[r\n\nnew"
    );
}

#[test]
fn short_budget_goes_to_what_is_urgent() {
    let frame =
        Buffer::with_lines(["abcdefghijklmnopqrstuvwxyz"; 9].into_iter().chain(["HP 3/40"]));
    let hints = FrameHints { urgent: vec![Rect::new(0, 9, 7, 1)], ..FrameHints::default() };
    let mut out = Vec::new();
    assert!(!Encoder::new(ColourDepth::Indexed, ALL_BUT_MARGINS).encode(
        &frame,
        &hints,
        Some(60),
        &mut out
    ));
    assert!(out.len() < 100 && str::from_utf8(&out).unwrap().contains("HP 3/40"), "{out:?}");
}

#[test]
fn fading_can_wait_but_a_new_character_cannot() {
    let (before, mut after) = (Buffer::with_lines([".."]), Buffer::with_lines([".k"]));
    after.set_style(after.area, Modifier::DIM);
    let hints = FrameHints {
        deferrable: Deferrable { area: after.area, faded: Modifier::DIM.into() },
        ..FrameHints::default()
    };
    assert_eq!(change_with(ALL_BUT_MARGINS, &hints, &before, &after), "\r.\x1b[2mk");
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
fn cells_of_one_colour_are_drawn_together() {
    let before = Buffer::with_lines(["   "; 3]);
    let mut after = Buffer::with_lines(["a", "b", "c"].map(|it| format!("{it}  ")));
    after[(0, 1)].set_fg(Color::Indexed(100));
    assert_eq!(change(&before, &after), "a\n\n\x08c\x1bM\x08\x1b[38;5;100mb");
}

#[test]
fn sixteen_colours_use_only_the_basic_codes() {
    let mut frame = Buffer::with_lines(["x"]);
    frame.set_style(frame.area, Color::Indexed(28));
    assert!(
        encode(
            &mut Encoder::new(ColourDepth::Basic, Capabilities::default()),
            &frame,
            &FrameHints::default()
        )
        .ends_with("\x1b[32mx")
    );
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
    let style = (select(colours.to_vec()), select(modifiers.to_vec()))
        .prop_map(|(fg, modifier)| Style::reset().fg(fg).add_modifier(modifier));
    ((0..24u16, 0..8u16), "[ a-f.─♣]{1,24}|[a-z]{24}|[ a界]{1,3}| {1,24}|─{1,12}", style)
        .prop_map(|(at, text, style)| Stroke { at, text, style })
}

fn emulated(colour: Color) -> Option<avt::Color> {
    match colour {
        Color::Reset => None,
        Color::Red => Some(avt::Color::Indexed(1)),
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
                (None, has(Modifier::REVERSED), has(Modifier::UNDERLINED)),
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

/// Some drawing, after a part of the screen has moved.
#[derive(Clone, Debug)]
struct Step {
    moved: (Rect, Offset),
    /// Whether the encoder is told how far.
    told: bool,
    strokes: Vec<Stroke>,
    cursor: Option<(u16, u16)>,
    budget: Option<usize>,
}

fn step() -> impl Strategy<Value = Step> {
    let area = (0..4u16, 0..3u16, 8..30u16, 2..9u16)
        .prop_map(|(x, y, width, height)| Rect::new(x, y, width, height));
    let moved = (area, (-4..5, -2..3).prop_map(|(x, y)| Offset { x, y }));
    let cursor = prop::option::of((0..24u16, 0..8u16));
    (moved, any::<bool>(), vec(stroke(), 0..14), cursor, prop::option::weighted(0.2, 0..80usize))
        .prop_map(|(moved, told, strokes, cursor, budget)| Step {
            moved,
            told,
            strokes,
            cursor,
            budget,
        })
}

/// Calls `check` with the bytes of each frame, the frame, and its cursor.
fn play(
    size: (u16, u16),
    abilities: Capabilities,
    steps: Vec<Step>,
    mut check: impl FnMut(&str, &Buffer, Option<Position>),
) {
    let mut encoder = Encoder::new(ColourDepth::Truecolor, abilities);
    let mut frame = Buffer::empty(Rect::new(0, 0, size.0, size.1));
    for Step { moved: (area, by), told, strokes, cursor, budget } in steps {
        let (area, before) = (area.intersection(frame.area), frame.clone());
        for place in area.positions() {
            let from = (
                u16::try_from(i32::from(place.x) - by.x),
                u16::try_from(i32::from(place.y) - by.y),
            );
            frame[place] = match from {
                (Ok(x), Ok(y))
                    if area.contains(Position::new(x, y))
                        && before[(x, y)].symbol().width() == 1 =>
                {
                    before[(x, y)].clone()
                }
                _ => Default::default(),
            };
        }
        for Stroke { at: (x, y), text, style } in strokes {
            frame.set_string(x % size.0, y % size.1, text, style);
        }
        let cursor = cursor.map(|(x, y)| Position::new(x % size.0, y % size.1));
        let hints = FrameHints {
            cursor,
            shifts: vec![Shift { area, by: told.then_some(by) }],
            ..FrameHints::default()
        };
        let (mut bytes, settled) = (Vec::new(), FrameHints { cursor, ..FrameHints::default() });
        let mut is_whole = encoder.encode(&frame, &hints, budget, &mut bytes);
        while !is_whole {
            is_whole = encoder.encode(&frame, &settled, budget, &mut bytes);
        }
        check(str::from_utf8(&bytes).unwrap(), &frame, cursor);
        assert_eq!(encode(&mut encoder, &frame, &settled), "");
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn emulator_always_shows_the_intended_screen(
        size in (1..28u16, 1..9u16), (edits_lines, repeats) in (prop::bool::weighted(0.8), any::<bool>()), steps in vec(step(), 1..8),
    ) {
        let mut terminal = avt::Terminal::new(size.0.into(), size.1.into()).unwrap();
        terminal.feed("left over by the shell");
        terminal.feed(str::from_utf8(crate::terminal::modes::ENTER).unwrap());
        play(size, Capabilities { edits_lines, repeats, ..ALL_BUT_MARGINS }, steps, |bytes, frame, cursor| {
            terminal.feed(bytes);
            assert_shows(&terminal, frame);
            let shown = terminal.cursor();
            assert_eq!(shown.visible.then(|| Position::new(shown.col as u16, shown.row as u16)), cursor);
        });
    }
}

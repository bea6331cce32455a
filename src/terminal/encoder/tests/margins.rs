//! avt has no left and right margins, and WezTerm's core has.

use tattoy_wezterm_term as wezterm;

use super::*;

#[derive(Debug)]
struct Defaults;

impl wezterm::TerminalConfiguration for Defaults {
    fn color_palette(&self) -> wezterm::color::ColorPalette {
        Default::default()
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn emulator_with_margins_always_shows_the_intended_text(size in (2..28u16, 2..9u16), steps in vec(step(), 1..8)) {
        let window = wezterm::TerminalSize { cols: size.0.into(), rows: size.1.into(), ..Default::default() };
        let mut terminal = wezterm::Terminal::new(window, std::sync::Arc::new(Defaults), "", "", Box::new(std::io::sink()));
        terminal.advance_bytes(crate::terminal::modes::ENTER);
        let narrow = |mut step: Step| {
            step.strokes.retain(|stroke| !stroke.text.contains('界'));
            step
        };
        play(size, Abilities { has_margins: true, ..ALL_BUT_MARGINS }, steps.into_iter().map(narrow).collect(), |bytes, frame, _| {
            terminal.advance_bytes(bytes);
            for (line, row) in terminal.screen().lines_in_phys_range(0..size.1.into()).iter().zip(frame.area.rows()) {
                let wanted: String = row.positions().map(|place| frame[place].symbol()).collect();
                assert_eq!(line.as_str().trim_end(), wanted.trim_end(), "after {bytes:?}");
            }
        });
    }
}

//! Bars, and numbers short enough to stand beside them.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::ui::style;
use crate::world::rules::Rules;

pub struct Gauge {
    pub value: i64,
    pub max: i64,
    pub text: String,
}

impl Gauge {
    pub fn pool(value: i64, max: i64) -> Self {
        Self { value, max, text: format!("{value}/{max}") }
    }

    /// The progress from `level` to the next.
    pub fn experience(exp: i64, level: i64, rules: &Rules) -> Self {
        let Some((from, to)) = rules.level_span(level) else {
            // Past the table's last level the bar is full. A classic server sends no table, and its bar is empty.
            return Self { value: (!rules.experience.is_empty()).into(), max: 1, text: short(exp) };
        };
        let text = format!("{}/{}", short(exp), short(to));
        Self { value: exp.saturating_sub(from), max: to - from, text }
    }

    /// Any value above 0 fills at least one block.
    pub fn bar(&self, width: u16, ink: Style) -> [Span<'static>; 2] {
        let share = (self.value as f64 / self.max.max(1) as f64).clamp(0.0, 1.0);
        let filled = ((share * f64::from(width)).round() as usize).max(usize::from(self.value > 0));
        let empty = usize::from(width).saturating_sub(filled);
        [Span::styled("█".repeat(filled), ink), Span::styled("░".repeat(empty), style::QUIET)]
    }
}

/// Abbreviates to at most four characters. Rounds down, so that a level never looks reached before it is.
fn short(number: i64) -> String {
    let units = [(1_000_000_000_000, 'T'), (1_000_000_000, 'G'), (1_000_000, 'M'), (1_000, 'k')];
    match units.into_iter().find(|&(size, _)| number >= size) {
        Some((size, unit)) if number < size * 10 => {
            format!("{}.{}{unit}", number / size, number % size * 10 / size)
        }
        Some((size, unit)) => format!("{}{unit}", number / size),
        None => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_numbers_are_shortened_downward() {
        assert_eq!([999, 7_999, 52_300, 1_250_000].map(short), ["999", "7.9k", "52k", "1.2M"]);
    }
}

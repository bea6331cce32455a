//! The tags in a server's text.

use super::checks::assert_harmless;
use crate::protocol::markup::parse;
use crate::text::Text;

pub fn run(input: &[u8]) {
    let lines = Text::lines(input);
    let parsed = parse(&lines);
    assert_eq!(parsed.len(), lines.len());
    for (line, spans) in lines.iter().zip(parsed) {
        let mut rest = line.as_str();
        assert!(spans.iter().all(|span| !span.text.is_empty()));
        let shown: String = spans.iter().map(|span| span.text.as_str()).collect();
        assert_harmless(&shown);
        // Only what is in brackets may be left out, and nothing may be added.
        for character in shown.chars() {
            rest = rest.split_once(character).expect("the line holds what is shown").1;
        }
        if !line.contains(']') {
            assert_eq!(shown, line.as_str());
        }
        assert_eq!(hidden(line, &shown, '['), hidden(line, &shown, ']'), "{line:?}");
    }
}

fn hidden(line: &str, shown: &str, bracket: char) -> usize {
    line.matches(bracket).count() - shown.matches(bracket).count()
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "The [b]wheel[/b] [i]creaks\nand [ul]groans[/ul][/i]. [count] [[fixed]é\u{202e}\x1b[2J",
        "[color=Dark Orange]a[color=#ff8c00]b[color=rgb:ff/8c/00]c[/color][hand][print]",
        "[color=rgb(1,2,3)]a[color=hsl(9deg,5%,5%)]b[color=oklch(1,2,3)]c[color=hwb(1,2%,3%)]",
        "[color=rgb(from\u{a0}red\u{a0}r\u{a0}g\u{a0}calc(b+1))]a[color=lab(1,2,3)]b[color=#abcd]",
    ]
    .map(Vec::from)
    .into()
}

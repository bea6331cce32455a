use std::path::Path;

use super::*;

fn parse(source: &str) -> Result<Theme, String> {
    load("mine.toml", Path::new(""), Limits::default(), &|_| Ok(source.into()))
        .map_err(|error| error.to_string())
}

fn look(theme: &Theme, class: Class, kind: &str, face: &str) -> (String, Color) {
    let mark = theme.mark(class, kind, face);
    (String::from_iter(theme.chars(mark).unwrap()), theme.colour(mark, [0; 3], false).unwrap())
}

#[test]
fn face_beats_kind_beats_class_and_all_beat_the_theme_beneath() {
    let source = "\u{feff}[Face]\r\n'VIAL*' = { Glyph = 'v' }\r\n[kind]\r\npotion = { color = 'Mint' }\r\n\
                  [class]\r\nitem = { glyph = 'ii', color = 'red' }\r\n[colors]\r\nmint = '#99ffcc'\r\nred = 196";
    let theme = parse(source).unwrap();
    let mint = Color::Rgb(0x99, 0xff, 0xcc);
    assert_eq!(look(&theme, Class::Item, "money", "coin.111"), ("ii".into(), Color::Indexed(196)));
    assert_eq!(look(&theme, Class::Item, "potion", "flask.111"), ("ii".into(), mint));
    assert_eq!(look(&theme, Class::Item, "potion", "vial.111"), ("v ".into(), mint));
    assert_eq!(
        look(&theme, Class::Water, "lava", "x").1,
        Color::Indexed(196),
        "a redefined colour reaches the rules beneath"
    );
}

#[test]
fn glyph_of_the_wrong_width_is_refused_at_its_line() {
    for glyph in ["界", "abc", "", "e\\u0301", "\\u001b", "\\u202e"] {
        let error = parse(&format!("[class]\nitem = {{ glyph = \"{glyph}\" }}")).unwrap_err();
        assert!(error.contains("mine.toml:2:") && error.contains("wrong width"), "{error}");
    }
}

#[test]
fn misspelt_kind_gets_a_suggestion() {
    assert!(
        parse("[kind]\npotoin = { bold = false }").unwrap_err().contains("did you mean `potion`?")
    );
}

#[test]
fn every_colour_keeps_its_contrast_even_in_a_careless_theme() {
    let careless = "background = '#404040'\n[colors]\nblue = 17\nred = '#444444'";
    for source in ["", "extends = 'light'", "extends = 'colorblind'", "extends = 'ascii'", careless]
    {
        let theme = parse(source).unwrap();
        let contrast =
            |colour| ink::contrast(ink::rgb(colour).unwrap_or(theme.foreground), theme.background);
        for entry in &theme.palette {
            assert!(
                contrast(entry.colour) >= 3.0 && contrast(entry.for_creatures) >= 4.5,
                "{entry:?} in {source:?}"
            );
        }
    }
}

#[test]
fn every_stock_glyph_has_an_ascii_form() {
    let theme = parse("").unwrap();
    let layer = &theme.layers[0];
    for mark in layer.classes.values().chain(layer.kinds.values()).chain(theme.specials.values()) {
        assert_eq!(mark.glyph.is_some(), mark.ascii.is_some(), "{mark:?}");
    }
}

#[test]
fn picture_keeps_its_hue() {
    let hues = [[90, 10, 20], [20, 80, 30], [10, 10, 200], [70, 70, 75]]
        .map(|colour| ink::HUES[ink::hue(colour)]);
    assert_eq!(hues, ["red", "green", "blue", "plain"]);
}

#[test]
fn example_in_the_manual_loads() {
    let manual = include_str!("../../../../docs/glyphs.md");
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(look(&parse(example).unwrap(), Class::Floor, "-", "x").0, "· ");
}

use std::path::Path;

use itertools::Itertools;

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

fn chosen(name: &str, is_light: bool) -> Theme {
    choose(name, Path::new(""), is_light, Limits::default(), &|_| Ok(String::new())).unwrap()
}

#[test]
fn only_auto_and_colorblind_follow_the_terminal() {
    let solarized = [[0x00, 0x2b, 0x36], [0xfd, 0xf6, 0xe3]];
    for (name, background) in ["auto", "Colorblind"].into_iter().cartesian_product(solarized) {
        // The first guess is wrong.
        let theme = chosen(name, !ink::is_light(background)).on(background).unwrap();
        for colour in theme.palette.iter().map(|entry| ink::rgb(entry.colour)) {
            assert!(ink::contrast(colour.unwrap_or(theme.foreground), background) >= 3.0);
        }
    }
    for name in ["dark", "light", "mine.toml"] {
        assert!(chosen(name, true).on([255; 3]).is_none(), "{name}");
    }
}

/// What is seen of linear RGB, by the model of Machado, Oliveira and Fernandes (2009) at full severity.
#[rustfmt::skip]
const VISIONS: [(&str, [[f32; 3]; 3]); 4] = [
    ("full colour", [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]),
    ("protanopia", [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]]),
    ("deuteranopia", [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]]),
    ("tritanopia", [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]]),
];

/// The least distance in Oklab between two of a theme's colours, and the least contrast of one, in any vision.
fn worst_for_the_colour_blind(theme: &Theme) -> (f32, f32) {
    let marks = [Special::Dark, Special::Remembered].map(|it| theme.special(it));
    let special = marks.map(|mark| theme.colour(mark, [0; 3], false).unwrap());
    let named = theme.palette.iter().filter(|entry| !entry.name.is_empty());
    let colours = named.map(|entry| entry.colour).chain(special).collect_vec();
    assert_eq!(colours.len(), 12);
    let (mut distance, mut contrast) = (f32::MAX, f32::MAX);
    for (_, matrix) in VISIONS {
        let seen = colours.iter().map(|&colour| {
            let [red, green, blue] = ink::rgb(colour).unwrap_or(theme.foreground);
            let linear = csscolorparser::Color::from_rgba8(red, green, blue, 255).to_linear_rgba();
            let [red, green, blue] = matrix.map(|row| {
                row.iter()
                    .zip(linear)
                    .map(|(weight, part)| weight * part)
                    .sum::<f32>()
                    .clamp(0.0, 1.0)
            });
            csscolorparser::Color::from_linear_rgba(red, green, blue, 1.0)
        });
        for [red, green, blue, _] in seen.clone().map(|it| it.to_rgba8()) {
            contrast = contrast.min(ink::contrast([red, green, blue], theme.background));
        }
        for (one, other) in seen.map(|it| it.to_oklaba()).tuple_combinations() {
            let squares = one.iter().zip(other).map(|(one, other)| (one - other).powi(2));
            distance = distance.min(squares.sum::<f32>().sqrt());
        }
    }
    (distance, contrast)
}

#[test]
fn colorblind_themes_keep_all_colours_apart_without_any_one_cone() {
    for (is_light, min_distance) in [(false, 0.08), (true, 0.05)] {
        let (distance, contrast) = worst_for_the_colour_blind(&chosen("colorblind", is_light));
        assert!(distance >= min_distance && contrast >= 3.0, "{distance}, {contrast}:1");
        assert!(worst_for_the_colour_blind(&chosen("auto", is_light)).0 < 0.02);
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

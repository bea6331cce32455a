//! Which key of a US keyboard a letter of another alphabet lies on.

/// The usual layouts, and the same keys on a US keyboard. Capitals are these with Shift.
const LAYOUTS: [(&str, &str); 3] = [
    ("ёйцукенгшщзхъфывапролджэячсмитьбю", "`qwertyuiop[]asdfghjkl;'zxcvbnm,."),
    // What Ukrainian and Belarusian add to the Russian layout.
    ("іїєґў", "s]'\\o"),
    ("ςερτυθιοπασδφγηξκλζχψωβνμ", "wertyuiopasdfghjklzxcvbnm"),
];

const SYMBOLS: (&str, &str) = ("`1234567890-=[]\\;',./", "~!@#$%^&*()_+{}|:\"<>?");

fn look_up(character: char, (from, to): (&str, &str)) -> Option<char> {
    from.chars().zip(to.chars()).find(|pair| pair.0 == character).map(|pair| pair.1)
}

/// `base` is the key's place, without Shift, if the terminal has reported it. A Latin layout has
/// every letter that a keymap needs, so its keys mean what they type.
pub fn on_us_keyboard(letter: char, base: Option<char>, shift: bool) -> Option<char> {
    let is_latin = letter < '\u{370}' || ('\u{1e00}'..'\u{1f00}').contains(&letter);
    if is_latin || !letter.is_alphabetic() {
        return None;
    }
    let small = letter.to_lowercase().next()?;
    let usual = || LAYOUTS.into_iter().find_map(|layout| look_up(small, layout));
    let place = base.filter(char::is_ascii_graphic).or_else(usual)?;
    let shifted = look_up(place, SYMBOLS).unwrap_or(place.to_ascii_uppercase());
    Some(if shift || letter != small { shifted } else { place })
}

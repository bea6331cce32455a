//! X11's names for keys.

use crate::terminal::key::{Code, Key};
use crate::text;

/// In the order of their characters, from the space on, without digits and letters.
const ASCII: &str = "space exclam quotedbl numbersign dollar percent ampersand apostrophe \
    parenleft parenright asterisk plus comma minus period slash colon semicolon less equal greater \
    question at bracketleft backslash bracketright asciicircum underscore grave braceleft bar \
    braceright asciitilde";

/// In the order of their characters, from U+00A1 on.
const LATIN_1: &str = "exclamdown cent sterling currency yen brokenbar section diaeresis copyright \
    ordfeminine guillemotleft notsign hyphen registered macron degree plusminus twosuperior \
    threesuperior acute mu paragraph periodcentered cedilla onesuperior masculine guillemotright \
    onequarter onehalf threequarters questiondown Agrave Aacute Acircumflex Atilde Adiaeresis Aring \
    AE Ccedilla Egrave Eacute Ecircumflex Ediaeresis Igrave Iacute Icircumflex Idiaeresis ETH Ntilde \
    Ograve Oacute Ocircumflex Otilde Odiaeresis multiply Oslash Ugrave Uacute Ucircumflex Udiaeresis \
    Yacute THORN ssharp agrave aacute acircumflex atilde adiaeresis aring ae ccedilla egrave eacute \
    ecircumflex ediaeresis igrave iacute icircumflex idiaeresis eth ntilde ograve oacute ocircumflex \
    otilde odiaeresis division oslash ugrave uacute ucircumflex udiaeresis yacute thorn ydiaeresis";

/// What comes before the `_`, what comes after it, and the letters. A name in capitals is a capital's.
const ALPHABETS: [(&str, &str, &str); 6] = [
    (
        "Cyrillic",
        "a be ve ghe de ie zhe ze i shorti ka el em en o pe er es te u ef ha tse che sha shcha \
         hardsign yeru softsign e yu ya io je lje nje dzhe ghe_bar zhe_descender ka_descender \
         ka_vertstroke en_descender u_straight u_straight_bar ha_descender che_descender \
         che_vertstroke shha schwa i_macron o_bar u_macron",
        "абвгдежзийклмнопрстуфхцчшщъыьэюяёјљњџғҗқҝңүұҳҷҹһәӣөӯ",
    ),
    ("Ukrainian", "ie i yi ghe_with_upturn", "єіїґ"),
    ("Byelorussian", "shortu", "ў"),
    ("Serbian", "dje tshe", "ђћ"),
    ("Macedonia", "gje dse kje", "ѓѕќ"),
    (
        "Greek",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lamda lambda mu nu xi omicron pi \
         rho finalsmallsigma sigma tau upsilon phi chi psi omega alphaaccent epsilonaccent \
         etaaccent iotaaccent omicronaccent upsilonaccent omegaaccent iotadieresis upsilondieresis",
        "αβγδεζηθικλλμνξοπρςστυφχψωάέήίόύώϊϋ",
    ),
];

/// Aliases, and the names that keymaps spell otherwise.
const OTHERS: [(&str, &str); 37] = [
    ("quoteright", "'"),
    ("quoteleft", "`"),
    ("Ooblique", "Ø"),
    ("ooblique", "ø"),
    ("EuroSign", "€"),
    ("numerosign", "№"),
    ("Prior", "pageup"),
    ("Page_Up", "pageup"),
    ("Next", "pagedown"),
    ("Page_Down", "pagedown"),
    ("Begin", "kp5"),
    ("ISO_Left_Tab", "shift-tab"),
    ("L1", "F11"),
    ("L2", "F12"),
    ("KP_Insert", "kp0"),
    ("KP_End", "kp1"),
    ("KP_Down", "kp2"),
    ("KP_Next", "kp3"),
    ("KP_Page_Down", "kp3"),
    ("KP_Left", "kp4"),
    ("KP_Begin", "kp5"),
    ("KP_Right", "kp6"),
    ("KP_Home", "kp7"),
    ("KP_Up", "kp8"),
    ("KP_Prior", "kp9"),
    ("KP_Page_Up", "kp9"),
    ("KP_Delete", "delete"),
    ("KP_Enter", "enter"),
    ("KP_Tab", "tab"),
    ("KP_Space", "space"),
    ("KP_Add", "+"),
    ("KP_Subtract", "-"),
    ("KP_Multiply", "*"),
    ("KP_Divide", "/"),
    ("KP_Decimal", "."),
    ("KP_Separator", ","),
    ("KP_Equal", "="),
];

const MODIFIERS: [&str; 9] =
    ["shift_", "control_", "alt_", "meta_", "super_", "hyper_", "caps_", "num_", "iso_level"];

/// The error says why a terminal has no such key.
pub fn key(name: &str) -> Result<Key, String> {
    let lower = name.to_lowercase();
    match known(name) {
        Some(Key { code: Code::Function(27..), .. }) => {
            Err(format!("`{name}` is a key of Sun keyboards, which terminals do not send"))
        }
        Some(key) => Ok(key),
        None if MODIFIERS.iter().any(|start| lower.starts_with(start)) => {
            Err(format!("`{name}` is a modifier, which terminals do not send by itself"))
        }
        None => Err(format!("`{name}` is not a key that terminals are known to send")),
    }
}

fn known(name: &str) -> Option<Key> {
    let typed = |character| Key::plain(Code::Char(character));
    let symbols = (' '..='~').filter(|character| !character.is_ascii_alphanumeric());
    let characters = ASCII.split(' ').zip(symbols).chain(LATIN_1.split(' ').zip('\u{a1}'..));
    let named = characters.map(|(name, character)| (name, typed(character)));
    let named =
        named.chain(OTHERS.iter().filter_map(|(name, ours)| Some((*name, ours.parse().ok()?))));
    // Letter case tells `Aring` from `aring`, and means nothing elsewhere.
    let alike = named.filter(|(known, _)| known.eq_ignore_ascii_case(name));
    if let Some((_, key)) = alike.max_by_key(|(known, _)| *known == name) {
        return Some(key);
    }
    if let Some(letter) = cyrillic_or_greek(name) {
        return Some(typed(letter));
    }
    if let Some(digits) = name.strip_prefix('U').filter(|digits| digits.len() >= 4) {
        let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        return (text::is_safe(character) && !character.is_whitespace()).then(|| typed(character));
    }
    // The rest are spelt as in keymaps, but for the `_` in `KP_7`.
    let ours = if name.len() > 1 { name.replace('_', "") } else { name.into() };
    ours.parse().ok()
}

fn cyrillic_or_greek(name: &str) -> Option<char> {
    let (alphabet, letter) = name.split_once('_')?;
    let (_, names, letters) = ALPHABETS.iter().find(|it| it.0.eq_ignore_ascii_case(alphabet))?;
    let mut known = names.split(' ').zip(letters.chars());
    let (_, small) = known.find(|(name, _)| name.eq_ignore_ascii_case(letter))?;
    if letter.starts_with(char::is_uppercase) { small.to_uppercase().next() } else { Some(small) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_of_a_character_that_cannot_be_shown_is_no_key() {
        for name in ["U001B", "U009B", "U202E", "U2066"] {
            assert!(key(name).is_err(), "{name}");
        }
    }

    #[test]
    fn cyrillic_and_greek_letters_are_known_in_both_cases() {
        let names =
            "Cyrillic_el Cyrillic_EL Cyrillic_u_macron Ukrainian_yi Greek_lamda Greek_OMEGAaccent";
        let keys = names.split(' ').map(|name| key(name).unwrap().to_string());
        assert_eq!(String::from_iter(keys), "лЛӯїλΏ");
    }

    #[test]
    fn names_and_their_aliases_give_the_same_keys() {
        let names = "a A 7 space slash colon at grave asciitilde quoteright Return BackSpace PRIOR \
            Page_Down KP_7 KP_Home KP_Page_Up KP_Add F12 sterling Adiaeresis adiaeresis ydiaeresis U0436";
        let keys: Vec<_> = names.split(' ').map(|name| key(name).unwrap().to_string()).collect();
        assert_eq!(
            keys.join(" "),
            "a A 7 space / : @ ` ~ ' enter backspace pageup pagedown kp7 kp7 kp9 + F12 £ Ä ä ÿ ж"
        );
    }
}

//! Gives each creature two letters that no other creature on this map has.

use std::collections::HashMap;

use itertools::chain;

/// Bounds memory against a hostile server. Real maps have far fewer.
const MAX_CREATURES: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Initials {
    /// Letters and colour, by name and face stem. The first ones given stay, so that neither
    /// changes as creatures arrive or animate.
    given: HashMap<(String, String), ([char; 2], [u8; 3])>,
}

impl Initials {
    pub fn of(&mut self, name: &str, face_stem: &str, colour: [u8; 3]) -> ([char; 2], [u8; 3]) {
        let key = (name.to_owned(), face_stem.to_owned());
        if let Some(given) = self.given.get_mut(&key) {
            // A grey may have been only a guess, made before the picture came.
            if given.1.iter().all(|&part| part == given.1[0]) {
                given.1 = colour;
            }
            return *given;
        }
        if self.given.len() >= MAX_CREATURES {
            self.given.clear();
        }
        let second_word = name.split([' ', '_']).skip(1).last().unwrap_or_default();
        let own = || chain!(letters(second_word).take(1), letters(name).skip(1));
        let seconds = || chain!(own(), '2'..='9', 'a'..='z');
        let firsts = [first_letter(name)].into_iter().chain('a'..='z');
        let mut candidates = firsts.flat_map(|first| seconds().map(move |next| [first, next]));
        let is_free = |pair: &[char; 2]| !self.given.values().any(|(taken, _)| taken == pair);
        let chosen = (candidates.find(is_free).unwrap_or(['?'; 2]), colour);
        self.given.insert(key, chosen);
        chosen
    }
}

pub fn first_letter(name: &str) -> char {
    letters(name).next().unwrap_or('x')
}

/// Only ASCII, which is one column wide on every terminal.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alike_names_get_different_letters_and_keep_them() {
        let mut initials = Initials::default();
        let given = ["newt", "newt king", "nettle", "newt", "火"]
            .map(|name| initials.of(name, name, [0; 3]).0);
        assert_eq!(given.map(String::from_iter), ["ne", "nk", "nt", "ne", "x2"]);

        initials = Initials::default();
        assert_eq!(initials.of("nettle", "nettle", [0; 3]).0, ['n', 'e']);
    }

    #[test]
    fn crowd_of_one_name_and_many_faces_has_no_two_alike() {
        let mut initials = Initials::default();
        let given: std::collections::HashSet<_> =
            (0..300).map(|face| initials.of("imp", &face.to_string(), [0; 3]).0).collect();
        assert_eq!(given.len(), 300);
    }
}

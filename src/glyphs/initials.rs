//! Gives each creature two letters that no other creature on this map has.

use std::collections::HashMap;

/// Far more than a map holds. It bounds what a server can make us keep.
const MOST_CREATURES: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Initials {
    visit: u32,
    /// First come, first served, so that letters never change under the player's eyes.
    given: HashMap<String, [char; 2]>,
}

impl Initials {
    /// On a new map, the best letters are free again.
    pub fn enter(&mut self, visit: u32) {
        if self.visit != visit {
            self.visit = visit;
            self.given.clear();
        }
    }

    pub fn of(&mut self, name: &str) -> [char; 2] {
        if let Some(&letters) = self.given.get(name) {
            return letters;
        }
        if self.given.len() >= MOST_CREATURES {
            self.given.clear();
        }
        let first = first_letter(name);
        let second_word = name.split([' ', '_']).skip(1).last().unwrap_or_default();
        let seconds = letters(second_word).take(1).chain(letters(name).skip(1));
        let mut candidates = seconds.chain('2'..='9').chain('a'..='z').map(|next| [first, next]);
        let is_free = |pair: &[char; 2]| !self.given.values().any(|taken| taken == pair);
        let chosen = candidates.find(is_free).unwrap_or([first, '?']);
        self.given.insert(name.to_owned(), chosen);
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
        let given = ["newt", "newt king", "nettle", "newt", "火"].map(|name| initials.of(name));
        assert_eq!(given.map(String::from_iter), ["ne", "nk", "nt", "ne", "x2"]);

        initials.enter(1);
        assert_eq!(initials.of("nettle"), ['n', 'e']);
    }
}

//! How well a name matches what the player has typed.

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// Each typed word begins a word of the name.
    Words,
    /// As `Words`, but for the name of a thing's picture, which says less than its real one.
    Picture,
    /// Each typed word is somewhere in the name.
    Parts,
    Misspelt,
}

pub struct Pattern {
    text: String,
    words: Vec<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Letter case and apostrophes do not count.
fn plain(text: &str) -> String {
    let mut text = text.trim().to_lowercase();
    if text.contains('\'') || !text.is_ascii() {
        text.retain(|it| !matches!(it, '\'' | '’'));
    }
    text
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let text = plain(text);
        let mut words: Vec<String> = words(&text).map(String::from).collect();
        // `go to the bank` means `go bank`.
        let is_filler = |word: &String| ["an", "the", "to"].contains(&word.as_str());
        if !words.iter().all(is_filler) {
            words.retain(|word| !is_filler(word));
        }
        words.extend(words.is_empty().then(|| text.clone()));
        Self { text, words }
    }

    pub fn likeness(&self, name: &str) -> Option<Likeness> {
        let name = plain(name);
        if name == self.text {
            return Some(Likeness::Same);
        }
        let of_word = |typed: &String| match name.contains(typed) {
            true if words(&name).any(|word| word.starts_with(typed)) => Some(Likeness::Words),
            // A letter or two is inside almost any name.
            true => (typed.len() > 2).then_some(Likeness::Parts),
            false => {
                words(&name).any(|word| is_misspelt(typed, word)).then_some(Likeness::Misspelt)
            }
        };
        self.words.iter().try_fold(Likeness::Words, |worst, typed| Some(worst.max(of_word(typed)?)))
    }
}

/// A word of four letters may have one slip, and one of eight two. A number may have none.
fn is_misspelt(typed: &str, word: &str) -> bool {
    let slips = (typed.len() / 4).min(2);
    let starts_with = |letter| word.bytes().take(2).any(|it| it == letter);
    slips > 0
        && typed.len().abs_diff(word.len()) <= slips
        && typed.bytes().take(2).any(starts_with)
        && !typed.contains(|it: char| it.is_ascii_digit())
        // This spares most words the slow comparison.
        && typed.bytes().filter(|letter| !word.as_bytes().contains(letter)).count() <= slips
        && strsim::osa_distance(typed, word) <= slips
}

#[cfg(test)]
mod tests {
    use super::Likeness::*;
    use super::*;

    #[test]
    fn case_order_and_a_slip_are_forgiven() {
        for (typed, likeness) in [
            ("miller's GRAIN store", Some(Same)),
            ("store mill", Some(Words)),
            ("to the millers", Some(Words)),
            ("rain", Some(Parts)),
            ("grian stoer", Some(Misspelt)),
            ("ai", None),
            ("grain barn", None),
            ("???", None),
        ] {
            assert_eq!(Pattern::new(typed).likeness("Miller's Grain Store"), likeness, "{typed}");
        }
        assert_eq!(Pattern::new("camp1").likeness("camp2"), None);
    }
}

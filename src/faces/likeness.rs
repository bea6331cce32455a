//! Guesses from the atlas's similar names. A "family" is the faces whose names differ only in
//! numbers, joins and compass points.

use std::collections::HashMap;

use strum::VariantArray;

use super::facts::{self, Band, Category, Class, Facts, PLAIN, UNDRAWN, words};

/// A shorter word turns up inside others by chance.
const MIN_SUFFIX_LEN: usize = 4;

type Tallies = HashMap<Box<str>, Vec<Votes>>;

/// Each family votes once, so that a wall of sixteen pieces does not outvote a door.
#[derive(Default)]
pub struct Index {
    families: Tallies,
    words: Tallies,
}

#[derive(Clone, Copy)]
struct Votes {
    band: Band,
    category: Category,
    count: u16,
}

impl Index {
    pub fn new(rows: impl Iterator<Item = (&'static str, u32, Facts<'static>)>) -> Self {
        let mut index = Self::default();
        let mut last = None;
        for (face, _, Facts { band, class, kind, .. }) in rows {
            let (stem, category) = (facts::stem(face), Category { class, kind });
            if kind == UNDRAWN || last.replace((stem, band)) == Some((stem, band)) {
                continue;
            }
            let words = words(stem);
            if vote(&mut index.families, &words.join("_"), band, category) == 1 {
                words.iter().for_each(|word| _ = vote(&mut index.words, word, band, category));
            }
        }
        index
    }

    /// The commonest category on `band` in the family that has these words.
    pub(super) fn family(&self, words: &[String], band: Option<Band>) -> Option<Category> {
        let votes = self.families.get(words.join("_").as_str()).filter(|_| !words.is_empty())?;
        on_band(votes, band).max_by_key(|votes| votes.count).map(|votes| votes.category)
    }

    /// The category of the known faces on `band` that share a word, if they mostly agree.
    pub(super) fn shared_words(&self, words: &[String], band: Option<Band>) -> Option<Category> {
        // Shared words mislead on these bands: `fire` may name a drake or a bolt.
        if matches!(band, Some(Band::Living | Band::Flying)) {
            return None;
        }
        let mut shares: Vec<(Category, f32)> = Vec::new();
        for votes in words.iter().filter_map(|word| self.longest_suffix(word, band)) {
            // The extra vote keeps a word that was seen once from counting as certain.
            let total = on_band(votes, band).map(|votes| f32::from(votes.count)).sum::<f32>() + 1.0;
            for Votes { category, count, .. } in on_band(votes, band) {
                let share = f32::from(count) / total;
                match shares.iter_mut().find(|(known, _)| *known == category) {
                    Some((_, sum)) => *sum += share,
                    None => shares.push((category, share)),
                }
            }
        }
        let of_class = |class: Class| shares.iter().filter(move |(known, _)| known.class == class);
        let support = |class| of_class(class).map(|(_, share)| share).sum::<f32>();
        let class = *Class::VARIANTS.iter().max_by(|&&a, &&b| support(a).total_cmp(&support(b)))?;
        let &(best, share) = of_class(class).max_by(|a, b| a.1.total_cmp(&b.1))?;
        // Floor and item layers rarely hold another class, so that needs strong evidence.
        let needed = match (band, class) {
            (Some(Band::Floor), Class::Floor) | (Some(Band::Item), Class::Item) => 0.5,
            (Some(Band::Floor | Band::Item), _) => 0.9,
            _ => 0.5,
        };
        let is_kind_clear = share > 0.5 && class != Class::Generator;
        let kind = if is_kind_clear { best.kind } else { PLAIN };
        (support(class) >= needed).then_some(Category { class, kind })
    }

    /// The votes of the word, or else of its longest known ending: a `broadsword` is a `sword`.
    fn longest_suffix(&self, word: &str, band: Option<Band>) -> Option<&[Votes]> {
        let endings = (0..=word.len().saturating_sub(MIN_SUFFIX_LEN)).filter_map(|n| word.get(n..));
        let mut known = endings.filter_map(|ending| self.words.get(ending));
        known.find(|votes| on_band(votes, band).next().is_some()).map(Vec::as_slice)
    }
}

fn on_band(votes: &[Votes], band: Option<Band>) -> impl Iterator<Item = Votes> {
    votes.iter().copied().filter(move |votes| band.is_none_or(|band| band == votes.band))
}

/// Returns the new count.
fn vote(tallies: &mut Tallies, key: &str, band: Band, category: Category) -> u16 {
    let tally = tallies.entry(key.into()).or_default();
    if let Some(votes) = tally.iter_mut().find(|old| (old.band, old.category) == (band, category)) {
        votes.count = votes.count.saturating_add(1);
        return votes.count;
    }
    // Most keys never get a second entry.
    tally.reserve_exact(1);
    tally.push(Votes { band, category, count: 1 });
    1
}

//! Sums of money, counted in silver coins.

use itertools::Itertools;

use super::World;
use crate::protocol::{Item, ItemFlags};

const COINS: [(&str, u64); 5] =
    [("amberium", 500_000), ("jade", 5_000), ("platinum", 50), ("gold", 10), ("silver", 1)];

/// How a character with no skill in valuing words a number of coins, and the middle of its range.
const GUESSES: [(&str, u64); 7] = [
    ("about one ", 1),
    ("a few ", 3),
    ("several ", 7),
    ("a moderate amount of ", 17),
    ("lots of ", 60),
    ("a great many ", 500),
    ("a vast quantity of ", 1_000),
];

/// The worth of one coin of this name.
pub fn coin(name: &str) -> Option<u64> {
    let metal = name.strip_suffix('s').unwrap_or(name).strip_suffix(" coin")?;
    COINS.iter().find(|(known, _)| *known == metal).map(|&(_, silver)| silver)
}

/// Reads a sum such as `2 gold coins and 1 silver coin`, or a guess such as `a few gold coins`.
pub fn parse(text: &str) -> Option<u64> {
    let part = |part: &str| {
        let guess =
            GUESSES.iter().find_map(|&(words, count)| Some((count, part.strip_prefix(words)?)));
        let counted = part.split_once(' ').and_then(|(it, name)| Some((it.parse().ok()?, name)));
        let (count, name) = guess.or(counted)?;
        count.checked_mul(coin(name)?)
    };
    let mut parts = text.split(", ").flat_map(|it| it.split(" and ")).filter(|&it| it != "nothing");
    parts.try_fold(0u64, |sum, it| sum.checked_add(part(it)?))
}

/// In the coins that shops pay with, such as `3p 1g 4s`.
pub fn format(silver: u64) -> String {
    let counts = [(silver / 50, 'p'), (silver % 50 / 10, 'g'), (silver % 10, 's')];
    let shown = counts.into_iter().filter(|&(count, coin)| count > 0 || (silver, coin) == (0, 's'));
    shown.map(|(count, coin)| format!("{count}{coin}")).join(" ")
}

/// Writes out the sums that [`format`] has put into a text, which a voice would read as pence and grams.
pub fn spell_out(text: &str) -> String {
    let word = |word: &str| {
        let (start, rest) = word.split_at(word.len() - word.trim_start_matches('~').len());
        let (number, unit) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        let (unit, end) = unit.split_at_checked(1).filter(|it| matches!(it.1, "" | "." | ","))?;
        let (metal, _) =
            COINS[2..].iter().find(|it| it.0.starts_with(unit) && !number.is_empty())?;
        Some(format!("{}{number} {metal}{end}", if start.is_empty() { "" } else { "about " }))
    };
    text.split_whitespace().map(|it| word(it).unwrap_or(it.into())).join(" ")
}

pub fn total(sums: impl Iterator<Item = u64>) -> u64 {
    sums.fold(0, u64::saturating_add)
}

/// The server tells what is in a container only while it is open.
fn belongings(world: &World) -> impl Iterator<Item = &Item> {
    world.inventory().flat_map(|item| [item].into_iter().chain(world.items.at(item.tag)))
}

pub fn carried(world: &World) -> u64 {
    let worth = |item: &Item| Some(coin(&item.name.singular)? * u64::from(item.count));
    total(belongings(world).filter_map(worth))
}

/// The price of the unpaid goods that are carried, and whether some of their prices are not known.
pub fn owed(world: &World) -> (u64, bool) {
    let unpaid = belongings(world).filter(|item| item.flags.any_of(ItemFlags::UNPAID));
    let prices = unpaid.map(|item| world.price(item)).collect_vec();
    (total(prices.iter().flatten().copied()), prices.contains(&None))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_and_guesses_are_read_and_anything_else_is_not() {
        assert_eq!(parse("2 platinum coins, 1 gold coin and 4 silver coins"), Some(114));
        assert_eq!(parse("a few gold coins"), Some(30));
        assert_eq!(parse("nothing"), Some(0));
        for text in ["", "3 groats", "1 gold coin and a song", "99999999999999999 jade coins"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn sum_is_written_in_the_fewest_coins() {
        assert_eq!([0, 50, 114, 5_003].map(format), ["0s", "1p", "2p 1g 4s", "100p 3s"]);
    }
}

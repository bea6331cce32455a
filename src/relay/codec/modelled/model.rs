//! Learns how likely each answer is, from the answers given in the same contexts before.
//!
//! Every context has a counter, and the counters' guesses are mixed by weights that are learnt too.
//! Both ends must get the very same chances. So the only float operations are those that IEEE 754
//! rounds exactly, and any change to this file or to a context changes the link's format.

use strum::EnumCount;

use super::range::{CERTAIN, RangeCoder};
use crate::relay::codec::{LinkError, Result};

/// The counters take 512 KiB.
const TABLE_BITS: u32 = 17;
const MAX_CONTEXTS: usize = 7;

/// A counter's weight depends on the bit length of its count.
const COUNT_LENGTHS: usize = 7;
const MAX_COUNT: u32 = 63;
const FIRST_WEIGHT: f32 = 0.33;
const LEARNING_RATE: f32 = 0.02;

/// For the frames of one read. A screen takes about 1,000, and the fullest possible one 3 million.
const MAX_ANSWERS: usize = 8 << 20;

/// Each has weights and counters of its own.
#[derive(Clone, Copy, EnumCount)]
pub enum Question {
    HasMore,
    IsScreen,
    IsFirst,
    Side,
    LabelsDiffer,
    HasMoved,
    Step,
    Byte,
    IsLastByte,
    IsAllLit,
    HasUnlikely,
    IsOpen,
    HasFloor,
    HasHeads,
    IsUnchanged,
    IsFace,
    IsLight,
    Darkness,
    Face,
}

/// 16 bits of chance, 6 of count, and 10 of the context's hash.
#[derive(Clone, Copy)]
struct Counter(u32);

impl Counter {
    fn new(chance: u32, count: u32, check: u32) -> Self {
        Self(chance << 16 | count << 10 | check)
    }

    fn chance(self) -> u32 {
        self.0 >> 16
    }

    fn count(self) -> u32 {
        self.0 >> 10 & MAX_COUNT
    }

    fn check(self) -> u32 {
        self.0 & 0x3ff
    }

    fn after(self, bit: bool) -> Self {
        let (chance, parts) = (self.chance(), 2 * self.count() + 3);
        let chance = match bit {
            true => chance + 2 * (CERTAIN - 1 - chance) / parts,
            false => chance - 2 * (chance - 1) / parts,
        };
        Self::new(chance, MAX_COUNT.min(self.count() + 1), self.check())
    }
}

/// The bits of a float are nearly its logarithm, and are the same everywhere, as `ln` is not.
const ONE_OCTAVE: f32 = (1 << 23) as f32;

fn log_odds(chance: u32) -> f32 {
    let log = |number: u32| (number as f32).to_bits() as i32;
    (log(chance) - log(CERTAIN - chance)) as f32 / ONE_OCTAVE
}

fn probability(log_odds: f32) -> f32 {
    let octaves = (log_odds.clamp(-16.0, 16.0) * ONE_OCTAVE) as i32;
    let odds = f32::from_bits(1f32.to_bits().wrapping_add_signed(octaves));
    odds / (odds + 1.0)
}

/// One context, made of these values.
pub fn context<const N: usize>(values: [u32; N]) -> u32 {
    values.into_iter().fold(0, joined)
}

pub fn joined(context: u32, value: u32) -> u32 {
    let product = (context ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b1);
    product ^ product >> 15
}

pub struct Model {
    pub coder: RangeCoder,
    /// The answers given since this was last set to 0, as a measure of work.
    pub answers: usize,
    counters: Vec<u32>,
    weights: [[[f32; COUNT_LENGTHS]; MAX_CONTEXTS]; Question::COUNT],
}

impl Default for Model {
    fn default() -> Self {
        Self {
            coder: RangeCoder::writing(),
            answers: 0,
            counters: vec![0; 1 << TABLE_BITS],
            weights: [[[FIRST_WEIGHT; _]; _]; _],
        }
    }
}

impl Model {
    /// Gives the answer: `bit` when writing, and what the other end wrote when reading.
    pub fn bit(&mut self, question: Question, contexts: &[u32], bit: bool) -> bool {
        let (mut inputs, mut sum) = ([(0, 0, 0.0); MAX_CONTEXTS], 0.0);
        for (index, &context) in contexts.iter().enumerate() {
            let slot = self.slot(joined(joined(question as u32, (index as u32) << 8), context));
            let counter = Counter(self.counters[slot]);
            let length = (u32::BITS - counter.count().leading_zeros()) as usize;
            inputs[index] = (slot, length, log_odds(counter.chance()));
            sum += self.weights[question as usize][index][length] * inputs[index].2;
        }
        let expected = probability(sum);
        let bit = self.coder.code((expected * CERTAIN as f32) as u32, bit);
        let correction = (f32::from(bit) - expected) * LEARNING_RATE;
        let weights = self.weights[question as usize].iter_mut().take(contexts.len());
        for (weights, (slot, length, input)) in weights.zip(inputs) {
            weights[length] += correction * input;
            self.counters[slot] = Counter(self.counters[slot]).after(bit).0;
        }
        self.answers = self.answers.saturating_add(1);
        bit
    }

    /// A new context takes the less used of two slots.
    fn slot(&mut self, hash: u32) -> usize {
        let (first, check) = ((hash >> (u32::BITS - TABLE_BITS)) as usize, hash & 0x3ff);
        let (one, other) = (Counter(self.counters[first]), Counter(self.counters[first ^ 1]));
        if one.check() == check && one.0 != 0 {
            return first;
        }
        if other.check() == check && other.0 != 0 {
            return first ^ 1;
        }
        let slot = if one.count() <= other.count() { first } else { first ^ 1 };
        self.counters[slot] = Counter::new(CERTAIN / 2, 0, check).0;
        slot
    }

    /// The lowest `length` bits of `number`, highest first.
    pub fn bits<const N: usize>(
        &mut self,
        question: Question,
        contexts: [u32; N],
        length: u32,
        number: u32,
    ) -> u32 {
        let so_far = (0..length).rev().fold(1, |so_far, shift| {
            let contexts = contexts.map(|context| joined(context, so_far));
            so_far << 1 | u32::from(self.bit(question, &contexts, number >> shift & 1 == 1))
        });
        so_far - (1 << length)
    }

    /// Bits that nothing can predict.
    pub fn random_bits(&mut self, length: u32, number: u32) -> u32 {
        (0..length).rev().fold(0, |so_far, shift| {
            so_far << 1 | u32::from(self.coder.code(CERTAIN / 2, number >> shift & 1 == 1))
        })
    }

    /// Call often while reading, since a few bytes can stand for any number of answers.
    pub fn check(&self) -> Result<()> {
        match self.coder.is_reading() {
            true if self.coder.is_past_end() => Err(LinkError::Garbled),
            true if self.answers > MAX_ANSWERS => Err(LinkError::TooLarge),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reader_stops_at_the_limit_of_work() {
        let coder = RangeCoder::reading(&[1; 8]);
        let mut model = Model { coder, answers: MAX_ANSWERS, ..Model::default() };
        assert_eq!(model.check(), Ok(()));
        model.bit(Question::Byte, &[0], false);
        assert_eq!(model.check(), Err(LinkError::TooLarge));
    }
}

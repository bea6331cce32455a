//! A binary range coder. A bit that was expected costs much less than a bit.
//!
//! One type both writes and reads, so that the code which uses it is the same at both ends.

/// The chance of a 1 is counted in parts of this.
pub const CERTAIN: u32 = 1 << 16;

pub struct RangeCoder {
    low: u32,
    high: u32,
    bytes: Vec<u8>,
    /// When reading: the four bytes at hand, and the index of the next.
    input: Option<(u32, usize)>,
}

/// Whether these are a range coder's bytes. In a deflate block the same bit would end the stream.
pub fn is_range_coded(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|first| first & 1 == 1)
}

impl RangeCoder {
    /// Only the upper half of the range is used, which sets the bit for [`is_range_coded`].
    pub fn writing() -> Self {
        Self { low: 1 << 31, high: u32::MAX, bytes: Vec::new(), input: None }
    }

    pub fn reading(bytes: &[u8]) -> Self {
        let mut bytes = bytes.to_vec();
        bytes.iter_mut().take(1).for_each(|first| *first = first.rotate_right(1));
        let start = std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
        Self { bytes, input: Some((u32::from_be_bytes(start) | 1 << 31, 4)), ..Self::writing() }
    }

    /// Writes `bit` and gives it back, or ignores it and gives the bit that is read.
    pub fn code(&mut self, chance: u32, bit: bool) -> bool {
        let share = u64::from(self.high - self.low) * u64::from(chance.clamp(1, CERTAIN - 1));
        let middle = self.low + (share / u64::from(CERTAIN)) as u32;
        let bit = self.input.map_or(bit, |(value, _)| value <= middle);
        (self.low, self.high) = if bit { (self.low, middle) } else { (middle + 1, self.high) };
        while self.low >> 24 == self.high >> 24 {
            match &mut self.input {
                Some((value, next)) => {
                    *value = *value << 8 | u32::from(self.bytes.get(*next).copied().unwrap_or(0));
                    *next += 1;
                }
                None => self.bytes.push((self.low >> 24) as u8),
            }
            (self.low, self.high) = (self.low << 8, self.high << 8 | 0xff);
        }
        bit
    }

    pub fn is_reading(&self) -> bool {
        self.input.is_some()
    }

    /// Whether more has been read than a writer would have put in these bytes.
    pub fn is_past_end(&self) -> bool {
        self.input.is_some_and(|(_, next)| next > self.bytes.len() + 3)
    }

    /// The bytes written so far.
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.push((self.high >> 24) as u8);
        self.bytes[0] = self.bytes[0].rotate_left(1);
        self.bytes
    }
}

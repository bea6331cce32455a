//! A number typed ahead of what it counts.

/// The server reads a count as a signed 32-bit number.
const MAX_COUNT: u32 = 999_999_999;

/// The count is 0 until a digit is typed. The server takes 0 for "all".
#[derive(Clone, Copy, Default)]
pub struct Count(u32);

impl Count {
    pub fn push(&mut self, digit: u8) {
        self.0 = self.0.saturating_mul(10).saturating_add(digit.into()).min(MAX_COUNT);
    }

    pub fn take(&mut self) -> u32 {
        std::mem::take(&mut self.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn label(self) -> Option<String> {
        (self.0 > 0).then(|| format!("Count: {}", self.0))
    }
}

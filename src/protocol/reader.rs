//! Length-checked reads of big-endian packet data.

use std::str::FromStr;

use bytes::{Buf, TryGetError};

use crate::text::Text;

const MAX_PROSE_LEN: usize = 8 << 10;
const MAX_PROSE_LINES: usize = 200;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the packet ends too early")]
    Truncated,
    #[error("the packet has a bad {0}")]
    Invalid(&'static str),
    #[error("{0} is past the limit of {1}")]
    PastLimit(&'static str, usize),
}

impl From<TryGetError> for DecodeError {
    fn from(_: TryGetError) -> Self {
        Self::Truncated
    }
}

type Result<T> = std::result::Result<T, DecodeError>;

#[derive(Clone, Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self(data)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(self.0.try_get_u8()?)
    }

    pub fn u16(&mut self) -> Result<u16> {
        Ok(self.0.try_get_u16()?)
    }

    pub fn i16(&mut self) -> Result<i16> {
        Ok(self.0.try_get_i16()?)
    }

    pub fn u32(&mut self) -> Result<u32> {
        Ok(self.0.try_get_u32()?)
    }

    pub fn i32(&mut self) -> Result<i32> {
        Ok(self.0.try_get_i32()?)
    }

    pub fn i64(&mut self) -> Result<i64> {
        Ok(self.0.try_get_i64()?)
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or(DecodeError::Truncated)
    }

    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    /// Bytes preceded by a one-byte length.
    pub fn bytes8(&mut self) -> Result<&'a [u8]> {
        let length = self.u8()?;
        self.take(length.into())
    }

    /// Bytes preceded by a two-byte length.
    pub fn bytes16(&mut self) -> Result<&'a [u8]> {
        let length = self.u16()?;
        self.take(length.into())
    }

    pub fn text8(&mut self) -> Result<Text> {
        self.bytes8().map(Text::from_bytes)
    }

    /// Long text is refused, since thousands of descriptions may be kept.
    fn prose16(&mut self) -> Result<&'a [u8]> {
        let bytes = self.bytes16()?;
        if bytes.len() > MAX_PROSE_LEN {
            Err(DecodeError::PastLimit("a text's length", MAX_PROSE_LEN))
        } else if bytes.split(|&byte| byte == b'\n').count() > MAX_PROSE_LINES {
            Err(DecodeError::PastLimit("a text's number of lines", MAX_PROSE_LINES))
        } else {
            Ok(bytes)
        }
    }

    pub fn text16(&mut self) -> Result<Text> {
        self.prose16().map(Text::from_bytes)
    }

    pub fn lines16(&mut self) -> Result<Vec<Text>> {
        self.prose16().map(Text::lines)
    }

    /// Everything before the first of `separators`, which is skipped; or all that is left.
    pub fn until(&mut self, separators: &[u8]) -> &'a [u8] {
        let mut parts = self.0.splitn(2, |byte| separators.contains(byte));
        let before = parts.next().unwrap_or_default();
        self.0 = parts.next().unwrap_or_default();
        before
    }

    pub fn word(&mut self) -> Text {
        Text::from_bytes(self.until(b" \n"))
    }

    /// A number written in decimal, up to the next space.
    pub fn decimal<T: FromStr>(&mut self) -> Result<T> {
        let word = self.word();
        word.parse().map_err(|_| DecodeError::Invalid("number"))
    }

    /// Reads `field` only if the packet says that it is `present`.
    pub fn when<T>(
        &mut self,
        present: bool,
        field: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        present.then(|| field(self)).transpose()
    }

    /// Reads records to the end of the packet. `read` must consume at least a byte.
    pub fn until_end<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut records = Vec::new();
        while !self.is_empty() {
            records.push(read(self)?);
        }
        Ok(records)
    }
}

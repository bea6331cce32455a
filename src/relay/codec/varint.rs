//! The link's numbers: little-endian words, and varints of seven bits a byte, lowest first.

use super::{LinkError, Result};
use crate::protocol::Reader;

pub fn put_word(out: &mut Vec<u8>, word: u16) {
    out.extend(word.to_le_bytes());
}

pub fn word(body: &mut Reader) -> Result<u16> {
    Ok(body.u16()?.swap_bytes())
}

pub fn long(body: &mut Reader) -> Result<u32> {
    Ok(body.u32()?.swap_bytes())
}

pub fn put_varint(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Reads at most four bytes, so sums of a few cannot overflow.
pub fn varint(body: &mut Reader) -> Result<usize> {
    let mut number = 0;
    for shift in [0, 7, 14, 21] {
        let byte = body.u8()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(LinkError::Garbled)
}

/// Zigzag: 0, -1, 1, -2 and so on become 0, 1, 2, 3.
pub fn put_signed(out: &mut Vec<u8>, number: i32) {
    put_varint(out, (number << 1 ^ number >> 31) as u32 as usize);
}

pub fn signed(body: &mut Reader) -> Result<i32> {
    let number = varint(body)? as i32;
    Ok(number >> 1 ^ -(number & 1))
}

pub fn put_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len());
    out.extend(bytes);
}

pub fn sized<'a>(body: &mut Reader<'a>) -> Result<&'a [u8]> {
    let length = varint(body)?;
    Ok(body.take(length)?)
}

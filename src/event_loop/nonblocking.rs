//! Writing to a descriptor that does not block.

use std::io::{self, ErrorKind, Write};

/// Writes as much of `pending` as `to` has room for, and leaves the rest in `pending`.
pub fn write_pending(to: &mut impl Write, pending: &mut Vec<u8>) -> io::Result<()> {
    while !pending.is_empty() {
        match to.write(pending) {
            Ok(written @ 1..) => drop(pending.drain(..written)),
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
            _ => break,
        }
    }
    Ok(())
}

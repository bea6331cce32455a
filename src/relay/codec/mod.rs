//! Messages and screens to the fewest bytes, and back.

//! What follows a character from one machine to the next.

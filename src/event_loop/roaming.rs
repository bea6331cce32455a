//! Keeps a character's files here in step with its save space.

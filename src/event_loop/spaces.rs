//! The files of save spaces.

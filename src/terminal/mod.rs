//! Terminal modes, key decoding and frame encoding. Nothing here knows the game, or does I/O.

mod colour;
mod encoder;
pub mod environment;
mod event;
pub mod graphics;
mod input;
pub mod key;
pub mod layout;
pub mod modes;
mod notification;
mod pacer;
mod sequence;

pub use colour::ColourDepth;
pub use encoder::{Capabilities, Deferrable, Encoder, FrameHints, Shift};
pub use event::{Event, Report};
pub use input::{DEFAULT_ESCAPE_TIMEOUT, Input};
pub use notification::{Notifications, NotifyMethod};
pub use pacer::{Link, Pacer};

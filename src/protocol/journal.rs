//! Quests, and what a character has learnt from books.

use super::{DecodeError, Reader};
use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quest {
    pub title: Text,
    pub state: QuestState,
}

/// `updquest`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestState {
    pub code: u32,
    pub finished: bool,
    /// What to do next.
    pub step: Vec<Text>,
}

impl Quest {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let (code, title) = (body.u32()?, body.text16()?);
        let (_face, _repeatable, _parent) = (body.u32()?, body.u8()?, body.u32()?);
        let state = QuestState { code, finished: body.u8()? != 0, step: body.lines16()? };
        Ok(Self { title, state })
    }
}

impl QuestState {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        Ok(Self { code: body.u32()?, finished: body.u8()? != 0, step: body.lines16()? })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knowledge {
    /// The entry's number for `knowledge show`.
    pub code: u32,
    pub kind: Text,
    pub title: Text,
}

impl Knowledge {
    pub fn decode(body: &mut Reader) -> Result<Self, DecodeError> {
        let code = body.u32()?;
        let (kind, title) = (body.text16()?, body.text16()?);
        let _face = body.u32()?;
        Ok(Self { code, kind, title })
    }
}

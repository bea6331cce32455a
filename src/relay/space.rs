//! Opaque data that the relay keeps for a character: a header, and rows of 12 bytes.
//!
//! Both ends hold a [`Space`] and apply the same operations to it. docs/save-space.md has the limits.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::hash::{Hash, hash};

pub const ROW: usize = 12;
/// A row's number takes at most two bytes on the link.
pub const MAX_ROWS: u16 = 1 << 14;
const MAX_HEADER_LEN: usize = 255;
/// Limits the character's name in an answer. It is far more than any server allows.
const MAX_NAME_LEN: usize = 255;
/// Operations other than [`Operation::Set`] in one request. Each may touch every row.
pub const MAX_SWEEPS: usize = 64;

const NEW_HEADER: &str = "empty";
const ZERO: Row = [0; ROW];

pub type Row = [u8; ROW];

/// Applied whole or not at all, and always answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub character: String,
    /// Of the contents that it was made for.
    pub revision: Hash,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    /// Sets the size, and the header if one is given. Both are held to their limits.
    Shape {
        header: Option<String>,
        size: u16,
    },
    Set(u16, Row),
    /// The ranges may overlap. Rows that are not written over keep their values.
    Move {
        from: u16,
        to: u16,
        count: u16,
    },
    /// For the first row of a range that begins with these bytes.
    Search {
        from: u16,
        count: u16,
        start: Vec<u8>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub character: String,
    pub reply: Reply,
}

impl Answer {
    pub fn new(character: &str, reply: Reply) -> Self {
        Self { character: character[..character.floor_char_boundary(MAX_NAME_LEN)].into(), reply }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    Opened(Contents),
    /// It cannot be opened, for this reason.
    Unavailable(String),
    /// The new revision, and a finding for each `Shape` and `Search`.
    Done(Hash, Vec<Finding>),
    /// The request was made for other contents than these, and is not applied.
    Stale(Contents),
    /// The request is refused or cannot be saved, for this reason.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Shape { header: String, size: u16 },
    Row(Option<u16>),
}

/// A space as it is sent and saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    header: String,
    /// The rows before the last that are not all zero. Each run has the number of its first.
    runs: Vec<(u16, Vec<Row>)>,
    /// Its number tells the size. `None` is all zero.
    last: (u16, Option<Row>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("something lies outside the save space")]
    OutOfRange,
    #[error("the request has too many operations")]
    TooMany,
}

/// It has at least one row, and at most [`MAX_ROWS`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Space {
    header: String,
    rows: Vec<Row>,
}

impl Default for Space {
    fn default() -> Self {
        Self { header: NEW_HEADER.into(), rows: vec![ZERO; MAX_ROWS.into()] }
    }
}

impl Space {
    pub fn from_contents(contents: Contents) -> Result<Self, Refusal> {
        let Contents { header, runs, last: (last, last_row) } = contents;
        if last >= MAX_ROWS || header.len() > MAX_HEADER_LEN {
            return Err(Refusal::OutOfRange);
        }
        let mut space = Self { header, rows: vec![ZERO; last.into()] };
        for (first, run) in runs {
            let range = space.range(first, run.len())?;
            space.rows[range].copy_from_slice(&run);
        }
        space.rows.push(last_row.unwrap_or(ZERO));
        Ok(space)
    }

    pub fn contents(&self) -> Contents {
        let (&last, others) = self.rows.split_last().unwrap_or((&ZERO, &[]));
        let mut runs: Vec<(u16, Vec<Row>)> = Vec::new();
        for (number, &row) in (0..).zip(others).filter(|(_, row)| **row != ZERO) {
            match runs.last_mut() {
                Some((first, run)) if usize::from(number - *first) == run.len() => run.push(row),
                _ => runs.push((number, vec![row])),
            }
        }
        let last = (others.len() as u16, (last != ZERO).then_some(last));
        Contents { header: self.header.clone(), runs, last }
    }

    pub fn header(&self) -> &str {
        &self.header
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn is_new(&self) -> bool {
        self.header == NEW_HEADER && self.rows.iter().all(|row| *row == ZERO)
    }

    /// A hash, since a count would begin again in a space that has been wiped.
    pub fn revision(&self) -> Hash {
        hash(
            &[&[self.header.len() as u8], self.header.as_bytes(), self.rows.as_flattened()]
                .concat(),
        )
    }

    /// What the operations would make of it.
    pub fn after(&self, operations: &[Operation]) -> Result<(Self, Vec<Finding>), Refusal> {
        let sets = operations.iter().filter(|it| matches!(it, Operation::Set(..))).count();
        if sets > MAX_ROWS.into() || operations.len() - sets > MAX_SWEEPS {
            return Err(Refusal::TooMany);
        }
        let (mut space, mut findings) = (self.clone(), Vec::new());
        for operation in operations {
            findings.extend(space.apply(operation)?);
        }
        Ok((space, findings))
    }

    fn apply(&mut self, operation: &Operation) -> Result<Option<Finding>, Refusal> {
        match *operation {
            Operation::Shape { ref header, size } => {
                if let Some(header) = header {
                    self.header = header[..header.floor_char_boundary(MAX_HEADER_LEN)].into();
                }
                let size = size.clamp(1, MAX_ROWS);
                self.rows.resize(size.into(), ZERO);
                Ok(Some(Finding::Shape { header: self.header.clone(), size }))
            }
            Operation::Set(number, row) => {
                *self.rows.get_mut(usize::from(number)).ok_or(Refusal::OutOfRange)? = row;
                Ok(None)
            }
            Operation::Move { from, to, count } => {
                let (from, to) = (self.range(from, count.into())?, self.range(to, count.into())?);
                self.rows.copy_within(from, to.start);
                Ok(None)
            }
            Operation::Search { ref start, .. } if start.len() > ROW => Err(Refusal::OutOfRange),
            Operation::Search { from, count, ref start } => {
                let rows = &self.rows[self.range(from, count.into())?];
                let found = rows.iter().position(|row| row.starts_with(start));
                Ok(Some(Finding::Row(found.map(|offset| from + offset as u16))))
            }
        }
    }

    fn range(&self, first: u16, count: usize) -> Result<Range<usize>, Refusal> {
        let range = usize::from(first)..usize::from(first) + count;
        (range.end <= self.rows.len()).then_some(range).ok_or(Refusal::OutOfRange)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(header: &str, size: u16) -> Operation {
        Operation::Shape { header: Some(header.into()), size }
    }

    /// Each row is one byte twelve times.
    fn filled(bytes: &[u8]) -> Space {
        Space { header: "mine".into(), rows: bytes.iter().map(|&byte| [byte; ROW]).collect() }
    }

    fn on_the_link(message: &impl Serialize) -> usize {
        postcard::to_stdvec(message).unwrap().len()
    }

    #[test]
    fn new_space_has_the_header_empty_and_the_most_rows_in_a_few_bytes() {
        let contents = Space::default().contents();
        assert_eq!((&*contents.header, contents.last), ("empty", (MAX_ROWS - 1, None)));
        let answer = Answer { character: "Vera".into(), reply: Reply::Opened(contents) };
        assert_eq!(on_the_link(&answer), 16);
    }

    #[test]
    fn growth_is_zero_filled_and_kept_rows_are_untouched() {
        let (space, _) = filled(&[1, 2, 3]).after(&[shape("mine", 2), shape("mine", 4)]).unwrap();
        assert_eq!(space, filled(&[1, 2, 0, 0]));
    }

    #[test]
    fn real_header_and_size_are_given_back() {
        let asked = [shape(&"é".repeat(200), u16::MAX), shape("a", 0)];
        let real = [
            Finding::Shape { header: "é".repeat(127), size: MAX_ROWS },
            Finding::Shape { header: "a".into(), size: 1 },
        ];
        assert_eq!(filled(&[1]).after(&asked).unwrap().1, real);
    }

    #[test]
    fn rows_are_set_moved_and_searched() {
        let operations = [
            Operation::Set(0, [9; ROW]),
            Operation::Move { from: 0, to: 1, count: 3 },
            Operation::Search { from: 1, count: 3, start: vec![2, 2] },
            Operation::Search { from: 0, count: 4, start: vec![4] },
        ];
        let findings = vec![Finding::Row(Some(2)), Finding::Row(None)];
        assert_eq!(filled(&[1, 2, 3, 4]).after(&operations), Ok((filled(&[9, 9, 2, 3]), findings)));
    }

    #[test]
    fn contents_are_the_rows_that_are_not_zero_and_always_the_last() {
        let space = filled(&[0, 1, 2, 0, 3, 0, 0]);
        let contents = space.contents();
        assert_eq!(contents.runs, [(1, vec![[1; ROW], [2; ROW]]), (4, vec![[3; ROW]])]);
        assert_eq!(contents.last, (6, None));
        assert_eq!(Space::from_contents(contents), Ok(space));
    }

    #[test]
    fn what_is_out_of_range_is_refused() {
        for operation in [
            Operation::Set(2, ZERO),
            Operation::Move { from: 1, to: 0, count: 2 },
            Operation::Move { from: 0, to: u16::MAX, count: 1 },
            Operation::Search { from: u16::MAX, count: u16::MAX, start: vec![] },
            Operation::Search { from: 0, count: 1, start: vec![0; ROW + 1] },
        ] {
            assert_eq!(filled(&[1, 2]).after(&[operation]), Err(Refusal::OutOfRange));
        }
        let many = vec![shape("a", 1); MAX_SWEEPS + 1];
        assert_eq!(filled(&[1]).after(&many), Err(Refusal::TooMany));
        for (runs, last) in [(vec![(1, vec![ZERO; 2])], 2), (vec![], MAX_ROWS)] {
            let contents = Contents { header: String::new(), runs, last: (last, None) };
            assert_eq!(Space::from_contents(contents), Err(Refusal::OutOfRange));
        }
    }

    #[test]
    fn largest_request_and_answer_stay_under_280_kb() {
        let mut operations = vec![shape(&"h".repeat(MAX_HEADER_LEN), MAX_ROWS); MAX_SWEEPS];
        operations.extend((0..MAX_ROWS).map(|number| Operation::Set(number, [1; ROW])));
        let (full, _) = Space::default().after(&operations).unwrap();
        assert!(on_the_link(&operations) < 270_000);
        assert!(on_the_link(&full.contents()) < 200_000);
    }
}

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
pub const MAX_BULK_OPERATIONS: usize = 64;

const NEW_HEADER: &str = "empty";
const ZERO: Row = [0; ROW];

pub type Row = [u8; ROW];

/// A change to a space. The relay applies it whole or not at all, and always answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub character: String,
    /// The revision of the contents for which the operations were made.
    pub revision: Hash,
    pub operations: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operation {
    /// Sets the size, and the header if one is given. Both are clamped to their limits.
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
    /// Finds the first row of a range that begins with these bytes.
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
    /// The space cannot be opened, for this reason.
    Unavailable(String),
    /// The new revision, and a result for each `Shape` and `Search`.
    Done(Hash, Vec<OperationResult>),
    /// The request was made for other contents than these, and is not applied.
    Stale(Contents),
    /// The request is refused or cannot be saved, for this reason.
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OperationResult {
    Shape { header: String, size: u16 },
    Row(Option<u16>),
}

/// A space as it is sent and saved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contents {
    header: String,
    /// The rows before the last that are not all zero. Each run has the number of its first.
    runs: Vec<(u16, Vec<Row>)>,
    /// The last row's number, which gives the size, and that row unless it is all zero.
    last: (u16, Option<Row>),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SpaceError {
    #[error("something lies outside the save space")]
    OutOfRange,
    #[error("the request has too many operations")]
    TooMany,
}

type Result<T> = std::result::Result<T, SpaceError>;

/// A space has at least one row, and at most [`MAX_ROWS`].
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
    pub fn from_contents(contents: Contents) -> Result<Self> {
        let Contents { header, runs, last: (last, last_row) } = contents;
        if last >= MAX_ROWS || header.len() > MAX_HEADER_LEN {
            return Err(SpaceError::OutOfRange);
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

    /// A hash of the contents. A counter would repeat itself after the space was wiped.
    pub fn revision(&self) -> Hash {
        let length = [self.header.len() as u8];
        hash(&[&length, self.header.as_bytes(), self.rows.as_flattened()].concat())
    }

    /// Gives a copy with the operations applied, and their results.
    pub fn after(&self, operations: &[Operation]) -> Result<(Self, Vec<OperationResult>)> {
        let sets = operations.iter().filter(|it| matches!(it, Operation::Set(..))).count();
        if sets > MAX_ROWS.into() || operations.len() - sets > MAX_BULK_OPERATIONS {
            return Err(SpaceError::TooMany);
        }
        let (mut space, mut results) = (self.clone(), Vec::new());
        for operation in operations {
            results.extend(space.apply(operation)?);
        }
        Ok((space, results))
    }

    fn apply(&mut self, operation: &Operation) -> Result<Option<OperationResult>> {
        match *operation {
            Operation::Shape { ref header, size } => {
                if let Some(header) = header {
                    self.header = header[..header.floor_char_boundary(MAX_HEADER_LEN)].into();
                }
                let size = size.clamp(1, MAX_ROWS);
                self.rows.resize(size.into(), ZERO);
                Ok(Some(OperationResult::Shape { header: self.header.clone(), size }))
            }
            Operation::Set(number, row) => {
                *self.rows.get_mut(usize::from(number)).ok_or(SpaceError::OutOfRange)? = row;
                Ok(None)
            }
            Operation::Move { from, to, count } => {
                let (from, to) = (self.range(from, count.into())?, self.range(to, count.into())?);
                self.rows.copy_within(from, to.start);
                Ok(None)
            }
            Operation::Search { ref start, .. } if start.len() > ROW => Err(SpaceError::OutOfRange),
            Operation::Search { from, count, ref start } => {
                let rows = &self.rows[self.range(from, count.into())?];
                let found = rows.iter().position(|row| row.starts_with(start));
                Ok(Some(OperationResult::Row(found.map(|offset| from + offset as u16))))
            }
        }
    }

    fn range(&self, first: u16, count: usize) -> Result<Range<usize>> {
        let range = usize::from(first)..usize::from(first) + count;
        (range.end <= self.rows.len()).then_some(range).ok_or(SpaceError::OutOfRange)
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
            OperationResult::Shape { header: "é".repeat(127), size: MAX_ROWS },
            OperationResult::Shape { header: "a".into(), size: 1 },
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
        let results = vec![OperationResult::Row(Some(2)), OperationResult::Row(None)];
        assert_eq!(filled(&[1, 2, 3, 4]).after(&operations), Ok((filled(&[9, 9, 2, 3]), results)));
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
            assert_eq!(filled(&[1, 2]).after(&[operation]), Err(SpaceError::OutOfRange));
        }
        let many = vec![shape("a", 1); MAX_BULK_OPERATIONS + 1];
        assert_eq!(filled(&[1]).after(&many), Err(SpaceError::TooMany));
        for (runs, last) in [(vec![(1, vec![ZERO; 2])], 2), (vec![], MAX_ROWS)] {
            let contents = Contents { header: String::new(), runs, last: (last, None) };
            assert_eq!(Space::from_contents(contents), Err(SpaceError::OutOfRange));
        }
    }

    #[test]
    fn largest_request_and_answer_stay_under_280_kb() {
        let mut operations =
            vec![shape(&"h".repeat(MAX_HEADER_LEN), MAX_ROWS); MAX_BULK_OPERATIONS];
        operations.extend((0..MAX_ROWS).map(|number| Operation::Set(number, [1; ROW])));
        let (full, _) = Space::default().after(&operations).unwrap();
        assert!(on_the_link(&operations) < 270_000);
        assert!(on_the_link(&full.contents()) < 200_000);
    }
}

//! Lays entries out in a space's rows, and finds the few operations that change them there.

use std::collections::BTreeMap;
use std::iter::repeat_with;

use super::Entries;
use crate::relay::space::{MAX_BULK_OPERATIONS, MAX_ROWS, Operation, ROW, Row, Space};

/// The start of a space's header. The space's id follows it.
const HEADER: &str = "glyphfire 1 ";
const ID_LENGTH: usize = 10;

/// What a space holds, as this client reads it.
pub struct Remote {
    /// Random, and made when the space is first written.
    pub id: String,
    pub entries: Entries,
    pub space: Space,
}

impl Remote {
    /// Gives `None` for a space in another format.
    pub fn read(space: Space) -> Option<Self> {
        if space.is_new() {
            let id = repeat_with(fastrand::alphanumeric).take(ID_LENGTH).collect();
            return Some(Self { id, entries: Entries::new(), space });
        }
        let id = space.header().strip_prefix(HEADER).filter(|id| id.len() == ID_LENGTH)?.into();
        let (mut entries, mut rest) = (Entries::new(), space.rows().as_flattened());
        while !rest.is_empty() {
            let ((name, value), after) = postcard::take_from_bytes(rest).ok()?;
            rest = after.get(after.len() % ROW..)?;
            if entries.insert(name, value).is_some() {
                return None;
            }
        }
        Some(Self { id, entries, space })
    }

    /// The operations that make the space hold `entries`, and the result. `None` if they do not fit.
    pub fn changed_to(&self, entries: Entries) -> Option<(Vec<Operation>, Self)> {
        let (rows, places) = lay_out(&entries)?;
        let (size, old_size) = (rows.len(), self.space.rows().len());
        let header = Some(format!("{HEADER}{}", self.id)).filter(|it| it != self.space.header());
        let reshapes = header.is_some() || size != old_size;
        let shape = reshapes.then_some(Operation::Shape { header, size: size as u16 });

        // Rows are moved after growing, but before shrinking.
        let mut operations = moves(&lay_out(&self.entries)?.1, &places);
        if let Some(shape) = shape {
            operations.insert(if size > old_size { 0 } else { operations.len() }, shape);
        }
        let (moved, _) = self.space.after(&operations).ok()?;
        let differing = (0..).zip(rows).zip(moved.rows()).filter(|((_, new), old)| new != *old);
        operations.extend(differing.map(|((number, row), _)| Operation::Set(number, row)));
        let (space, _) = self.space.after(&operations).ok()?;
        Some((operations, Self { id: self.id.clone(), entries, space }))
    }
}

/// The first row and the number of rows of each entry.
type Places<'a> = BTreeMap<&'a str, (u16, u16)>;

/// Each entry starts a new row, so when one grows the others can be moved instead of resent.
fn lay_out(entries: &Entries) -> Option<(Vec<Row>, Places<'_>)> {
    let (mut rows, mut places) = (Vec::new(), Places::new());
    for entry in entries {
        let first = rows.len();
        let mut bytes = postcard::to_stdvec(&entry).ok()?;
        bytes.resize(bytes.len().next_multiple_of(ROW), 0);
        rows.extend(bytes.as_chunks::<ROW>().0);
        if rows.len() > MAX_ROWS.into() {
            return None;
        }
        places.insert(entry.0, (first as u16, (rows.len() - first) as u16));
    }
    Some((rows, places))
}

/// The moves from `old` to `new`, ordered so that none overwrites rows that are yet to be moved.
fn moves(old: &Places, new: &Places) -> Vec<Operation> {
    let mut runs: Vec<(u16, u16, u16)> = Vec::new();
    for (name, &(to, new_count)) in new {
        let Some(&(from, old_count)) = old.get(name).filter(|old| old.0 != to) else { continue };
        let count = old_count.min(new_count);
        match runs.last_mut() {
            Some(run) if run.0 + to == run.1 + from => run.2 = from + count - run.0,
            _ => runs.push((from, to, count)),
        }
    }
    // One operation is reserved for `Shape`. Rows that get no move are sent with `Set`.
    runs.truncate(MAX_BULK_OPERATIONS - 1);
    let (backward, forward): (Vec<_>, Vec<_>) =
        runs.into_iter().partition(|(from, to, _)| to < from);
    let ordered = backward.into_iter().chain(forward.into_iter().rev());
    ordered.map(|(from, to, count)| Operation::Move { from, to, count }).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;

    use super::*;

    fn holding(entries: Entries) -> Remote {
        Remote::read(Space::default()).unwrap().changed_to(entries).unwrap().1
    }

    #[test]
    fn entries_that_are_displaced_are_moved_and_not_sent_again() {
        let many: Entries =
            (0..200).map(|number| (format!("v{number}"), vec![number; 30])).collect();
        let mut more = many.clone();
        more.insert("k".into(), vec![1]);
        assert_eq!(holding(many.clone()).changed_to(more.clone()).unwrap().0.len(), 3);
        assert_eq!(holding(more).changed_to(many).unwrap().0.len(), 2);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn operations_turn_any_entries_into_any_others(
            old in btree_map("[a-p]{1,2}", vec(0..2u8, 0..40), 1..200),
            new in btree_map("[a-p]{1,2}", vec(0..2u8, 0..40), 1..200),
        ) {
            let old = holding(old);
            let (operations, _) = old.changed_to(new.clone()).unwrap();
            let (space, _) = old.space.after(&operations).unwrap();
            prop_assert_eq!(Remote::read(space).unwrap().entries, new);
        }
    }
}

//! What is kept on either side of the link: a save space, the entries that are synced through it, and the cache
//! of blocks. Each step is one of these in its stored form.

use super::checks::assert_harmless;
use super::steps;
use crate::action::Action;
use crate::game::profile::Base;
use crate::keymap::document::portable::{Bindings, Part};
use crate::keymap::document::{BLANK, Document};
use crate::relay::blocks::Blocks;
use crate::relay::space::{MAX_ROWS, Operation, Space};
use crate::relay::sync::Entries;
use crate::relay::sync::entry::{Import, Local, describe};
use crate::relay::sync::layout::Remote;
use crate::relay::wire::Block;
use crate::text::toml_file::TomlFile;

const CONTENTS: u8 = b'c';
const OPERATIONS: u8 = b'o';
const BLOCKS: u8 = b'b';
const ENTRIES: u8 = b'e';

pub fn run(input: &[u8]) {
    let header = Some("glyphfire 1 0123456789".into());
    let (mut space, _) = Space::default().after(&[Operation::Shape { header, size: 1 }]).unwrap();
    for (kind, data) in steps::split(input).1.take(8) {
        let changed = match kind {
            CONTENTS => {
                postcard::from_bytes(data).ok().and_then(|it| Space::from_contents(it).ok())
            }
            OPERATIONS => postcard::from_bytes::<Vec<_>>(data)
                .ok()
                .and_then(|operations| Some(space.after(&operations).ok()?.0)),
            BLOCKS => {
                check_blocks(data);
                None
            }
            _ => postcard::from_bytes(data).ok().and_then(|entries| holding(&space, entries)),
        };
        let Some(changed) = changed else { continue };
        space = changed;
        assert!((1..=MAX_ROWS.into()).contains(&space.rows().len()));
        assert_eq!(Space::from_contents(space.contents()).as_ref(), Ok(&space));
        Remote::read(space.clone()).iter().for_each(|remote| check_imports(&remote.entries));
    }
}

fn holding(space: &Space, mut entries: Entries) -> Option<Space> {
    // As in every request, there is a receipt.
    entries.insert("rfuzzy".into(), vec![0; 4]);
    let (operations, expected) = Remote::read(space.clone())?.changed_to(entries.clone())?;
    let (changed, _) = space.after(&operations).unwrap();
    assert_eq!(changed, expected.space);
    assert_eq!(Remote::read(changed.clone()).unwrap().entries, entries);
    Some(changed)
}

fn check_imports(remote: &Entries) {
    remote.keys().for_each(|name| assert_harmless(&describe(name)));
    let local = Local::new(&Default::default(), &Default::default(), Some(&Bindings::new()));
    let merge = Base::new("0123456789").merge(&local, remote);
    assert!(merge.exports.is_empty(), "a new machine has nothing to give");
    for (_, import) in merge.imports {
        match import {
            Import::Slot(_, line) => {
                assert_harmless(&line);
                assert_starts_no_program(Action::parse(&line).ok());
            }
            Import::Binding(keys, Some(binding)) => {
                binding.iter().flatten().for_each(|part| assert_starts_no_program(part.step()));
                let mut document = Document::parse(TomlFile { name: "", source: BLANK }).unwrap();
                document.copy_in(&keys, Some(&binding));
                let source = &document.to_string();
                let saved = Document::parse(TomlFile { name: "", source }).unwrap();
                assert_eq!(saved.bindings(), [(keys, Some(binding))].into(), "{source}");
            }
            Import::Binding(_, None) | Import::Stored(..) => {}
        }
    }
}

fn assert_starts_no_program(step: Option<Action>) {
    assert!(!matches!(step, Some(Action::Program(_))), "{step:?}");
}

fn check_blocks(file: &[u8]) {
    let mut blocks = Blocks::parse(file);
    let hashes = blocks.hashes();
    let places = 0..hashes.len() as u16;
    assert_eq!(blocks.resolve(Block::Cached(places.end)), None);
    places.rev().for_each(|place| assert!(blocks.resolve(Block::Cached(place)).is_some()));
    if let Some(saved) = blocks.finish() {
        assert!(Blocks::parse(&saved).hashes().iter().rev().eq(&hashes));
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    fn stored(value: &impl serde::Serialize) -> Vec<u8> {
        postcard::to_stdvec(value).unwrap()
    }
    let parts = [
        Part::Lua("eat()".into()),
        Part::Command("item apply x".into()),
        Part::Edit("say ".into()),
    ];
    let mut entries = Entries::from([
        ("s0".into(), b"cast kindle; fire north".into()),
        ("s1".into(), b"script sieve".into()),
        ("vgrain".into(), br#"{"sacks":[1,2.5,"\u001b"]}"#.into()),
        ("kctrl-F5 a".into(), stored(&Some(&parts[..]))),
        ("kx".into(), vec![0]),
    ]);
    let first = stored(&entries);
    entries.insert("ka".into(), stored(&Some(&parts[..1])));
    let operations = vec![
        Operation::Shape { header: None, size: 4 },
        Operation::Set(1, *b"\x02s2\x05north\0\0\0"),
        Operation::Move { from: 0, to: 1, count: 2 },
        Operation::Search { from: 0, count: 4, start: vec![2] },
    ];
    let (space, _) = Space::default().after(&operations).unwrap();
    vec![
        steps::join(0, [(ENTRIES, &first[..]), (ENTRIES, &stored(&entries)), (ENTRIES, &first)]),
        steps::join(0, [(ENTRIES, &first[..]), (OPERATIONS, &stored(&operations))]),
        steps::join(0, [(CONTENTS, &stored(&space.contents())[..])]),
        steps::join(0, [(BLOCKS, &stored(&vec!["one", "two"])[..])]),
    ]
}

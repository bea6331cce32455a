//! What stands above the floor, as 16-bit words, packed by stack or by layer.
//!
//! Stacks suit a few piles; layers suit many cells with the same wall or the same monster.

use std::collections::BTreeMap;

use super::screen::Tile;
use super::varint::{put_word, word};
use super::{LinkError, Result};
use crate::protocol::Reader;
use crate::world::map::LAYERS;

/// Marks the first word of a packing by layer, and the last spot of a list.
const HIGH_BIT: u16 = 0x8000;

/// Marks the last spot of a layer's last face. A face's own word has no bit to spare.
const END_OF_LAYER: u16 = 0x4000;

/// Writes what turns the objects of `old` into those of `new`. Both are indexed by spot.
pub fn write(old: &[Tile], new: &[Tile], out: &mut Vec<u8>) {
    let changed: Vec<Change> = (0..)
        .zip(old.iter().zip(new))
        .map(|(spot, (old, new))| Change { spot, old: &old.layers[1..], new: &new.layers[1..] })
        .filter(|change| change.old != change.new)
        .collect();
    let words = std::cmp::min_by_key(by_stack(&changed), by_layer(&changed), Vec::len);
    words.into_iter().for_each(|word| put_word(out, word));
}

struct Change<'a> {
    spot: u16,
    old: &'a [u16],
    new: &'a [u16],
}

fn by_stack(changed: &[Change]) -> Vec<u16> {
    let mut words = vec![changed.len() as u16];
    for change in changed {
        let count = change.new.iter().rposition(|&face| face != 0).map_or(0, |top| top + 1);
        words.extend([change.spot, count as u16]);
        words.extend(&change.new[..count]);
    }
    words
}

fn by_layer(changed: &[Change]) -> Vec<u16> {
    let mut emptied = Vec::new();
    let mut layers = BTreeMap::<u16, BTreeMap<u16, Vec<u16>>>::new();
    for change in changed {
        let faces = || change.old.iter().zip(change.new);
        // A cell that loses an object is emptied first, and then all that is left is sent.
        let is_emptied = faces().any(|(&old, &new)| old != 0 && new == 0);
        emptied.extend(is_emptied.then_some(change.spot));
        for (layer, (&old, &new)) in (1..).zip(faces()) {
            if new != 0 && (is_emptied || new != old) {
                layers.entry(layer).or_default().entry(new).or_default().push(change.spot);
            }
        }
    }
    let present = layers.keys().fold(0, |mask, layer| mask | 1 << layer);
    let mut words = vec![HIGH_BIT | present | u16::from(!emptied.is_empty())];
    mark_last(&mut emptied, HIGH_BIT);
    words.extend(emptied);
    for faces in layers.into_values() {
        for (face, spots) in faces {
            words.push(face);
            words.extend(spots);
            mark_last(&mut words, HIGH_BIT);
        }
        mark_last(&mut words, END_OF_LAYER);
    }
    words
}

fn mark_last(words: &mut [u16], bit: u16) {
    if let Some(last) = words.last_mut() {
        *last |= bit;
    }
}

pub fn read(body: &mut Reader, tiles: &mut [Tile]) -> Result<()> {
    match word(body)? {
        stacks @ ..HIGH_BIT => (0..stacks).try_for_each(|_| read_stack(body, tiles)),
        present => read_layers(body, present, tiles),
    }
}

fn read_stack(body: &mut Reader, tiles: &mut [Tile]) -> Result<()> {
    let objects = &mut tile_at(tiles, word(body)?)?.layers[1..];
    objects.fill(0);
    for face in objects.get_mut(..word(body)?.into()).ok_or(LinkError::Garbled)? {
        *face = word(body)?;
    }
    Ok(())
}

fn read_layers(body: &mut Reader, present: u16, tiles: &mut [Tile]) -> Result<()> {
    if present & 1 != 0 {
        for_each_spot(body, tiles, |tile| tile.layers[1..].fill(0))?;
    }
    for layer in (1..LAYERS).filter(|layer| present & 1 << layer != 0) {
        let mut last_spot = 0;
        while last_spot & END_OF_LAYER == 0 {
            let face = word(body)?;
            last_spot = for_each_spot(body, tiles, |tile| tile.layers[layer] = face)?;
        }
    }
    Ok(())
}

/// Returns the last spot with its marks.
fn for_each_spot(body: &mut Reader, tiles: &mut [Tile], change: impl Fn(&mut Tile)) -> Result<u16> {
    loop {
        let spot = word(body)?;
        change(tile_at(tiles, spot & !(HIGH_BIT | END_OF_LAYER))?);
        if spot & HIGH_BIT != 0 {
            return Ok(spot);
        }
    }
}

pub fn tile_at(tiles: &mut [Tile], spot: u16) -> Result<&mut Tile> {
    tiles.get_mut(usize::from(spot)).ok_or(LinkError::Garbled)
}

//! Explains every mark in a scene.

use itertools::Itertools;

use super::scene::{Scene, TileSource};
use super::theme::Special;
use super::{Glyph, Glyphs, marks};
use crate::faces::Class;
use crate::protocol::Extent;
use crate::world::faces::Faces;
use crate::world::marks::Mark;

/// The most names that are given for one mark.
const MAX_NAMES: usize = 4;

impl Glyphs {
    /// Each glyph in `scene`, and what it stands for.
    pub fn legend(&mut self, scene: &Scene, faces: &Faces) -> Vec<(Glyph, String)> {
        let mut groups: Vec<(u8, Glyph, &str, Vec<String>)> = Vec::new();
        let mut add = |order: u8, glyph: Glyph, what: &'static str, name: &str| {
            // Joined walls and outlines are one mark each, in many shapes.
            let is_same =
                |known: Glyph, its: &str| its == what && (known == glyph || what == "wall");
            match groups.iter_mut().find(|(_, known, its, _)| is_same(*known, its)) {
                Some((.., names)) => names.push(name.into()),
                None => groups.push((order, glyph, what, vec![name.into()])),
            }
        };
        add(0, marks::special(&self.theme, Special::Player, Glyph::BLANK), "you", "");
        let creatures = scene.sightings().iter().filter(|seen| seen.class == Class::Creature);
        for seen in creatures.filter(|seen| !seen.is_hostile()) {
            add(1, self.of_sighting(faces, seen), seen.attitude.name(), &seen.name);
        }
        for (mark, what) in [(Mark::Note, "your note"), (Mark::Avoid, "travel keeps off it")] {
            if let Some(glyph) = self.of_mark(mark).filter(|_| scene.marks.contains(&mark)) {
                add(1, glyph, what, "");
            }
        }
        for (shown, TileSource { sprite, layer, is_remembered }) in scene.sources() {
            let drawn = self.on_layer(faces, sprite, layer.into());
            let look = &drawn.look;
            let (order, what) = match look.class {
                Class::Creature => (2, "hostile"),
                Class::Generator => (3, "breeds monsters"),
                Class::Effect => (4, "effect"),
                Class::Item => (5, "item"),
                Class::Exit => (6, "exit"),
                Class::Building if look.size == Extent::ONE => (7, "building"),
                Class::Building => (7, "building, outlined"),
                Class::Door if !look.blocks => (8, "open"),
                Class::Door if !drawn.is_secret => (8, "shut"),
                Class::Scenery => (9, ""),
                Class::Wall | Class::Door if look.kind == "weak" => (10, "weak wall"),
                Class::Wall | Class::Door if drawn.is_joined => (10, "wall"),
                Class::Wall | Class::Door => (10, "solid"),
                Class::Water | Class::Floor if look.blocks => (11, "impassable"),
                Class::Water | Class::Floor => (11, "ground"),
            };
            add(order, drawn.glyph, what, &look.name);
            if is_remembered {
                let floor = Glyph { chars: ['.', '.'], ..shown };
                add(13, floor, "anything this faint is remembered, not in sight", "");
            } else if look.class == Class::Floor && shown != drawn.glyph {
                let dark = marks::special(&self.theme, Special::Dark, shown);
                add(12, dark, "ground in poor light", "");
            }
        }
        groups.sort_by_key(|&(order, ..)| order);
        let entries = groups.into_iter().map(|(_, glyph, what, names)| {
            let mut names = names.iter().filter(|&name| !name.is_empty() && name != what).unique();
            let listed = names.by_ref().take(MAX_NAMES).join(", ");
            let more = if names.next().is_some() { ", …" } else { "" };
            let colon = if what.is_empty() || listed.is_empty() { "" } else { ": " };
            (glyph, format!("{what}{colon}{listed}{more}"))
        });
        entries.collect()
    }
}

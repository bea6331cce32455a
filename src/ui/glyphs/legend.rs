//! Explains every mark in a scene.

use super::scene::{Scene, TileSource};
use super::theme::Special;
use super::{Glyph, Glyphs, marks};
use crate::faces::Class;
use crate::protocol::Extent;
use crate::world::faces::Faces;

/// The most names that are given for one mark.
const MAX_NAMES: usize = 4;

/// A mark, and what it stands for here.
pub type Entry = (Glyph, String);

pub(super) fn explain(glyphs: &mut Glyphs, faces: &Faces, scene: &Scene) -> Vec<Entry> {
    let mut groups: Vec<(u8, Glyph, &str, Vec<String>)> = Vec::new();
    let mut add = |order: u8, glyph: Glyph, what: &'static str, name: &str| {
        // Joined walls and outlines are one mark each, in many shapes.
        let is_same = |(_, known, its, _): &&mut (u8, Glyph, &str, Vec<String>)| {
            *its == what && (*known == glyph || what == "wall")
        };
        if !groups.iter_mut().any(|group| is_same(&group)) {
            groups.push((order, glyph, what, Vec::new()));
        }
        if let Some((.., names)) = groups.iter_mut().find(is_same)
            && !name.is_empty()
            && name != what
            && !names.iter().any(|known| known == name)
        {
            names.push(name.into());
        }
    };
    add(0, marks::special(&glyphs.theme, Special::Player, Glyph::BLANK), "you", "");
    for player in scene.sightings().iter().filter(|seen| seen.is_player) {
        add(1, glyphs.of_sighting(faces, player), "player", &player.name);
    }
    for (shown, TileSource { sprite, layer, is_remembered }) in scene.sources() {
        let drawn = glyphs.on_layer(faces, sprite, layer.into());
        let look = &drawn.look;
        let (order, what) = match look.class {
            Class::Creature => (2, ""),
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
            let dark = marks::special(&glyphs.theme, Special::Dark, shown);
            add(12, dark, "ground in poor light", "");
        }
    }
    groups.sort_by_key(|&(order, ..)| order);
    let entries = groups.into_iter().map(|(_, glyph, what, names)| {
        let more = if names.len() > MAX_NAMES { ", …" } else { "" };
        let listed = names.into_iter().take(MAX_NAMES).collect::<Vec<_>>().join(", ");
        let colon = if what.is_empty() || listed.is_empty() { "" } else { ": " };
        (glyph, format!("{what}{colon}{listed}{more}"))
    });
    entries.collect()
}

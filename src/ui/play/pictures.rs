//! What the play screen shows as pictures: the map's squares, and one portrait beside the messages.

use itertools::Itertools;

use super::{Focus, Play};
use crate::action::TileMode;
use crate::faces::things::Survey;
use crate::faces::{Class, Sighting};
use crate::game::Game;
use crate::protocol::{Extent, Message, Point};
use crate::terminal::graphics::ImageId;
use crate::ui::glyphs::{POOR_LIGHT, Scene};
use crate::ui::pictures::{Highlight, Pictures, Shade, Square, layers};
use crate::world::faces::Sprite;

/// How far a creature hears what the player says, and so how far the one who answers can be.
const EARSHOT: u32 = 2;

impl Play {
    /// The image of each square of the map pane, row by row. Empty while the map is drawn as glyphs.
    pub(super) fn map_images(
        &mut self,
        pictures: &mut Pictures,
        scene: &Scene,
        size: Extent,
        game: &Game,
    ) -> Vec<Option<ImageId>> {
        if !pictures.shows(TileMode::Map) {
            return Vec::new();
        }
        let (map, origin, player) =
            (&game.world().map, self.clickable.origin, game.predicted_place());
        let is_dark =
            |place| map.cell(place).is_some_and(|it| it.in_sight && it.light <= POOR_LIGHT);
        let shades_darkness = !self.low_bandwidth && size.points().any(|it| is_dark(origin + it));
        let (highlights, faded) = (self.highlights(game), self.glyphs.remembered());
        let pieces =
            layers::gather(game.world(), &mut self.glyphs.classifier, origin, size, player);
        let squares = size.points().zip(pieces).map(|(offset, pieces)| {
            let (place, glyph) = (origin + offset, scene.glyph(offset));
            let has_just_left_sight = self.fading.delay(place, glyph, faded, size) != glyph;
            let shade = match map.is_in_sight(place) {
                false if !has_just_left_sight => Shade::Remembered,
                is_in_sight if shades_darkness && (!is_in_sight || is_dark(place)) => Shade::Dark,
                _ => Shade::Lit,
            };
            let highlight = highlights.iter().rfind(|it| it.0 == place).map(|it| it.1);
            (offset, Square { pieces, shade, highlight })
        });
        // A danger that lies under something, and the player's own marks, show only as glyphs.
        let mut squares = squares
            .filter(|(offset, it)| !it.pieces.is_empty() && !scene.has_warning(*offset))
            .collect_vec();
        squares.sort_by_key(|&(offset, _)| (origin + offset).distance(player));

        let mut images = vec![None; size.area()];
        for (offset, square) in &squares {
            let image = pictures.square(square, game.client());
            size.index(*offset).into_iter().for_each(|index| images[index] = image);
        }
        if !self.gauge.is_narrow() {
            squares.iter().for_each(|(_, square)| _ = pictures.animate(square, game.client()));
        }
        images
    }

    /// Later ones cover earlier ones.
    fn highlights(&self, game: &Game) -> Vec<(Point, Highlight)> {
        let (aim, player) = (game.aim(), game.predicted_place());
        let path = self.marked_steps(game).into_iter().chain(aim.line.iter().copied());
        let singles = [
            (aim.firing_tile, Highlight::Unsure),
            (game.is_prediction_overdue().then_some(player), Highlight::Unsure),
            (game.alerts().banner(game.world()).map(|_| player), Highlight::Alarm),
            (aim.target, Highlight::Alarm),
            (self.cursor(), Highlight::Cursor),
        ];
        let singles =
            singles.into_iter().filter_map(|(place, highlight)| Some((place?, highlight)));
        path.map(|place| (place, Highlight::Path)).chain(singles).collect()
    }

    /// The server does not say who speaks. A player is known by name, and anyone else by standing near.
    pub fn note_speaker(&mut self, message: &Message, game: &mut Game) {
        let text = message.plain_text();
        if !message.topic.is_speech() || text.starts_with("You ") {
            return;
        }
        let (sightings, world) = (game.in_view(), game.world());
        let is_named = |seen: &Sighting| text.starts_with(seen.name.as_str());
        let is_near =
            |seen: &Sighting| !seen.is_player && seen.place.distance(world.map.player()) <= EARSHOT;
        let speakers = sightings
            .iter()
            .filter(|it| it.class == Class::Creature && (is_named(it) || is_near(it)));
        let speaker = speakers.min_by_key(|seen| (!is_named(seen), !seen.talks, seen.is_hostile()));
        self.speaker = speaker.map(|seen| (seen.sprite, world.messages.latest()));
    }

    /// What is under the look cursor, or else whoever has just spoken, or else the target.
    pub(super) fn portrayed(&mut self, game: &Game) -> Option<Sprite> {
        let world = game.world();
        let speaker = self.speaker.filter(|&(_, serial)| serial > self.unread.read);
        let place = match &self.focus {
            Focus::Look(look) if look.cursor == world.map.player() => {
                return Some(Sprite::Face(world.player.face));
            }
            Focus::Look(look) => look.cursor,
            _ if let Some((sprite, _)) = speaker => return Some(sprite),
            _ => game.aim().target?,
        };
        Survey::new(world, &mut self.glyphs.classifier)
            .covering(place, |thing| Some(thing.sprite))
            .first()
            .copied()
    }
}

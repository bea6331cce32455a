//! The server's own art, in place of glyphs or beside them.
//!
//! A frame asks for the images that it would like. It gets those that the terminal holds, and those that
//! there is room and time to send ahead of it. For the others it draws glyphs, and later frames fill them in.

mod compose;
pub mod layers;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use compose::{Composer, Recipe};
pub use compose::{Highlight, Shade};
use indexmap::IndexSet;
use itertools::Itertools;
use layers::{Piece, Pieces};
use ratatui::layout::Size;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Intent;
use crate::action::TileMode;
use crate::client::{Client, PngId};
use crate::faces::facts;
use crate::game::Game;
use crate::terminal::graphics::{Graphics, ImageId, MAX_IMAGES};
use crate::terminal::{FrameHints, Report};
use crate::world::faces::{FaceId, Sprite};

const MAX_RECIPES: usize = 8 * MAX_IMAGES;

const NEEDS_UNICODE: &str = "they need UTF-8, and characters that are not drawn wide";

/// What a square of the map is to show.
pub struct Square {
    pub pieces: Pieces,
    pub shade: Shade,
    pub highlight: Option<Highlight>,
}

#[derive(Default)]
pub struct Pictures {
    mode: TileMode,
    graphics: Graphics,
    /// Whether nothing is to move but what changes its place.
    is_still: bool,
    /// The size of a cell, in pixels; zero if the terminal does not say.
    cell: Size,
    /// What has been made of the probe's verdict.
    verdict: Option<Result<(), &'static str>>,
    /// Why there are no pictures, until the player is in the game to read it.
    notice: Option<&'static str>,
    /// Whether the cache on disk has been read; `None` until it is asked for.
    is_cache_read: Option<bool>,
    /// The hash of each recipe's pixels; `None` if it cannot be made.
    hashes: FxHashMap<Recipe, Option<u64>>,
    /// The pictures of faces, and the revisions that they were looked up at.
    pngs: FxHashMap<FaceId, Option<PngId>>,
    png_revisions: (u64, usize, usize),
    /// For each creature and spell, the one picture that stands for all of its faces.
    stills: FxHashMap<String, PngId>,
    composer: Composer,
    /// The last frame's portrait and its rows. It is sent before the map's tiles, which are drawn earlier.
    portrait: Option<(Sprite, u16)>,
    /// The faces that the last frame has lacked, the most wanted first.
    missing: IndexSet<FaceId, FxBuildHasher>,
    /// Whether the last frame has left work that it had no room or time for.
    has_backlog: bool,
}

impl Pictures {
    /// See [`Graphics::new`] for `instance`.
    pub fn new(mode: TileMode, low_bandwidth: bool, instance: u32) -> Self {
        Self { mode, is_still: low_bandwidth, graphics: Graphics::new(instance), ..Self::default() }
    }

    /// With `None`, goes on to the next mode. Returns the new one.
    pub fn switch(&mut self, mode: Option<TileMode>, intents: &mut Vec<Intent>) -> TileMode {
        self.mode = mode.unwrap_or(match self.mode {
            TileMode::Off => TileMode::Portraits,
            TileMode::Portraits => TileMode::Map,
            TileMode::Map => TileMode::Off,
        });
        if self.mode == TileMode::Off {
            // The repaint deletes the images, and leaves no placeholder behind even on a slow link.
            intents.push(Intent::Repaint);
            self.verdict = None;
        }
        self.mode
    }

    /// Whether what this mode shows is being drawn.
    pub fn shows(&self, mode: TileMode) -> bool {
        self.mode >= mode && self.verdict == Some(Ok(()))
    }

    pub fn handle_takeover(&mut self) {
        self.graphics.forget_terminal();
        self.verdict = self.verdict.filter(Result::is_err);
    }

    /// A repaint `is_asked_for` when something is amiss, as after attaching tmux to another terminal, so all
    /// images are sent again. Any repaint loses the one that is on its way.
    pub fn handle_repaint(&mut self, is_asked_for: bool) {
        if is_asked_for || self.graphics.is_sending() {
            self.graphics.delete_all();
        }
    }

    pub fn handle_cell_size(&mut self, cell: Size) {
        if std::mem::replace(&mut self.cell, cell) != cell {
            self.hashes.clear();
        }
    }

    pub fn handle_report(&mut self, report: Report, now: Instant) {
        let Graphics { probe, output, .. } = &mut self.graphics;
        match report {
            Report::Name(name) => probe.handle_name(name, now, output),
            Report::Graphics(is_ok) => probe.handle_graphics(is_ok),
            _ => {}
        }
    }

    pub fn handle_cache_read(&mut self) {
        self.is_cache_read = Some(true);
    }

    /// Call when faces get new numbers.
    pub fn forget_faces(&mut self) {
        self.pngs.clear();
    }

    /// Asks the terminal, the disk and the server for what is needed. Returns whether a frame is due.
    pub fn advance(
        &mut self,
        has_unicode: bool,
        game: &mut Game,
        intents: &mut Vec<Intent>,
        now: Instant,
    ) -> bool {
        let Graphics { probe, output, .. } = &mut self.graphics;
        probe.handle_timeout(now);
        let verdict = match self.mode {
            TileMode::Off => None,
            _ if !has_unicode => Some(Err(NEEDS_UNICODE)),
            _ => {
                probe.begin(now, output);
                probe.verdict
            }
        };
        let has_changed = verdict.is_some() && self.verdict != verdict;
        if has_changed {
            (self.verdict, self.notice) = (verdict, verdict.and_then(Result::err));
            if verdict == Some(Ok(())) {
                intents.push(Intent::SendOnLeaving(self.graphics.deletion()));
                intents.extend(self.is_cache_read.is_none().then_some(Intent::ReadPngCache));
                self.is_cache_read.get_or_insert(false);
            }
        }
        if let Some(reason) =
            self.notice.take_if(|_| game.world().map.is_in_sight(game.world().map.player()))
        {
            game.warn(&format!("There are no pictures: {reason}."));
        }
        // A replay's pictures may come before the terminal has answered.
        game.pngs_mut().keep(self.mode != TileMode::Off && verdict.is_none_or(|it| it.is_ok()));
        if !self.missing.is_empty() {
            game.pngs_mut().want(self.missing.drain(..).collect());
        }
        has_changed || !self.graphics.output.is_empty()
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.graphics.probe.poll_timeout()
    }

    /// Whether [`Self::advance`] has requests for the server.
    pub fn lacks_faces(&self) -> bool {
        !self.missing.is_empty()
    }

    /// `room` is how many bytes of images may go ahead of the frame.
    pub fn begin_frame(&mut self, room: usize, client: &Client) {
        let faces = &client.world.faces;
        let revisions = (faces.revision(), faces.len(), client.pngs.revision());
        if std::mem::replace(&mut self.png_revisions, revisions) != revisions {
            self.pngs.clear();
        }
        if self.hashes.len() > MAX_RECIPES {
            self.hashes.retain(|_, hash| hash.is_some_and(|hash| self.graphics.holds(hash)));
            self.hashes.retain({
                let mut kept = 0..MAX_RECIPES / 2;
                move |_, _| kept.next().is_some()
            });
        }
        self.has_backlog = false;
        self.graphics.begin_frame(room);
        if let Some((sprite, rows)) = self.portrait {
            self.portrait(sprite, rows, client);
        }
        self.portrait = None;
    }

    pub fn end_frame(&mut self, hints: &mut FrameHints) {
        self.composer = Composer::default();
        hints.images = std::mem::take(&mut self.graphics.output);
        hints.has_more_images = self.has_backlog || self.graphics.is_sending();
    }

    /// The face's picture. If it is lacking, it is noted to be fetched.
    fn png(&mut self, id: FaceId, client: &Client) -> Option<PngId> {
        let Client { world, pngs, .. } = client;
        let png = *self.pngs.entry(id).or_insert_with(|| pngs.find(world.faces.get(id)?));
        if png.is_none() && self.is_cache_read == Some(true) && client.can_fetch_png(id) {
            self.missing.insert(id);
        }
        png
    }

    /// Every picture is looked for, so that all that are lacking are fetched together.
    fn recipe(&mut self, square: &Square, frame: usize, client: &Client) -> Option<Recipe> {
        let faces = &client.world.faces;
        let mut part = |&Piece { sprite, offset, is_restless, .. }: &Piece| {
            let face = faces.frame(sprite, frame)?;
            if !(self.is_still && is_restless) {
                return Some((self.png(face, client)?, offset));
            }
            let stem = facts::stem(&faces.get(face)?.name);
            let png = self.stills.get(stem).copied().or_else(|| self.png(face, client))?;
            Some((*self.stills.entry(stem.into()).or_insert(png), offset))
        };
        let parts: arrayvec::ArrayVec<_, _> =
            square.pieces.iter().rev().filter_map(&mut part).collect();
        (parts.len() == square.pieces.len() && !parts.is_empty()).then_some(Recipe::Square(
            parts,
            square.shade,
            square.highlight,
        ))
    }

    /// Whether this frame can take on another image. If not, a later one is asked for.
    fn can_work(&mut self) -> bool {
        let can_work = self.graphics.has_room() && self.composer.has_time();
        self.has_backlog |= !can_work;
        can_work
    }

    /// The hash of the recipe's image, which is sent if the terminal lacks it and there is room.
    fn make(&mut self, recipe: Recipe, client: &Client) -> Option<u64> {
        match self.hashes.get(&recipe).copied() {
            Some(None) => return None,
            Some(Some(hash)) if self.graphics.holds(hash) => return Some(hash),
            _ if !self.can_work() || self.graphics.is_full() => return None,
            _ => {}
        }
        let hash = self.composer.compose(&recipe, &client.pngs, self.cell).map(|bitmap| {
            let hash =
                BuildHasherDefault::<DefaultHasher>::new().hash_one((&bitmap, recipe.cells()));
            self.graphics.send(hash, &bitmap, recipe.cells());
            hash
        });
        self.hashes.insert(recipe, hash);
        hash
    }

    /// Images are sent, and pictures fetched, in the order in which they are asked for.
    pub fn square(&mut self, square: &Square, client: &Client) -> Option<ImageId> {
        let hash = self.recipe(square, 0, client).and_then(|recipe| self.make(recipe, client))?;
        self.graphics.show(hash)
    }

    /// Sends the later frames of a square that is shown, once nothing that matters more is lacking.
    pub fn animate(&mut self, square: &Square, client: &Client) -> Option<()> {
        let is_free = !self.is_still && !self.has_backlog && square.shade != Shade::Remembered;
        let counts = square.pieces.iter().map(|piece| client.world.faces.frame_count(piece.sprite));
        let count = counts.max().filter(|&count| count > 1 && is_free)?;
        let first = self.recipe(square, 0, client)?;
        let hash = (*self.hashes.get(&first)?).filter(|&hash| self.graphics.can_animate(hash))?;
        let recipes: Vec<_> = (1..count).map(|frame| self.recipe(square, frame, client)).collect();
        let recipes =
            recipes.into_iter().collect::<Option<Vec<_>>>().filter(|_| self.can_work())?;
        let compose = |recipe: &Recipe| {
            self.composer
                .has_overtime()
                .then(|| self.composer.compose(recipe, &client.pngs, self.cell))?
        };
        let frames = [&first].into_iter().chain(&recipes).map(compose).collect::<Option<Vec<_>>>();
        // What moves may lie under something else, or be too large to be worth the time.
        let frames = frames.filter(|frames| !frames.iter().all_equal()).unwrap_or_default();
        self.graphics.animate(hash, frames.get(1..).unwrap_or_default());
        Some(())
    }

    /// The sprite's whole picture, for an area of `rows` and twice as many columns.
    pub fn portrait(&mut self, sprite: Sprite, rows: u16, client: &Client) -> Option<ImageId> {
        let face =
            client.world.faces.resolve(sprite).filter(|_| self.shows(TileMode::Portraits))?;
        self.portrait = Some((sprite, rows));
        let hash = self
            .png(face, client)
            .and_then(|png| self.make(Recipe::Portrait(png, rows), client))?;
        self.graphics.show(hash)
    }
}

//! Loads the server's static data, such as skills, races and faces, in units called datablocks.
//!
//! A block is unpacked and then preloaded, which validates it and resolves what it refers to. A
//! preload that lacks files names them; they are fetched, and the preload is retried until it
//! succeeds or repeats an error. A required block that fails ends the connection.

mod blocks;
mod fetcher;
mod pictures;

use std::collections::HashMap;
use std::time::Instant;

use blocks::{BlockKind, Datablock, FaceBlock, KINDS, PreloadError, Resources, USUAL_ORIGINS};
use fetcher::{Fetcher, File};
pub use pictures::PictureCache;

use crate::faces::Atlas;
use crate::faces::picture::{self, PictureError, Pixels};
use crate::protocol::face::{FaceId, FaceName, Image};
use crate::protocol::{Dialect, Extent, Reader};
use crate::text::Text;
use crate::world::World;
use crate::world::faces::Face;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
    /// What is still awaited, such as `races`.
    pub next: Option<&'static str>,
}

struct Pending {
    block: Box<dyn Datablock>,
    /// `None` for a face.
    kind: Option<&'static BlockKind>,
    last_error: Option<PreloadError>,
}

#[derive(Default)]
pub struct Loader {
    pub fetches_pictures: bool,
    pub saw_oversized_picture: bool,
    pub can_fetch_pictures: bool,
    /// The client's own atlas, which a relay's may replace for one connection.
    own_atlas: Atlas,
    pub resources: Resources,
    pub fetcher: Fetcher,
    /// The kinds that play is waiting for.
    unfinished: Vec<&'static BlockKind>,
    /// Waiting blocks, by the last file that each lacks, since answers come in order.
    pending: HashMap<File, Pending>,
    /// Why a required block could not be loaded.
    pub failure: Option<String>,
}

impl Loader {
    pub fn new(atlas: Atlas, pictures: PictureCache) -> Self {
        Self {
            fetches_pictures: true,
            can_fetch_pictures: true,
            own_atlas: atlas.clone(),
            resources: Resources { atlas, pictures, files: HashMap::new() },
            unfinished: KINDS.iter().collect(),
            ..Self::default()
        }
    }

    /// A loader for a new connection, with the same atlas and picture cache.
    pub fn fresh(&self) -> Self {
        let fresh = Self::new(self.own_atlas.clone(), self.resources.pictures.clone());
        Self { fetches_pictures: self.fetches_pictures, ..fresh }
    }

    /// A classic server garbles its answer to a subject that it does not know.
    pub fn start(&mut self, dialect: Dialect, wants_account: bool) {
        let is_wanted = |kind: &&BlockKind| match dialect.is_classic() {
            true => dialect.has_info() && kind.subject == "skill_info",
            false => wants_account || !kind.is_for_accounts(),
        };
        for kind in KINDS.iter().filter(is_wanted) {
            self.fetcher.want(File::Info(kind.subject.into()));
        }
        self.can_fetch_pictures = dialect.knows(b"askface");
        if !wants_account {
            self.make_all_optional();
        }
    }

    pub fn make_all_optional(&mut self) {
        self.unfinished.clear();
    }

    pub fn is_ready(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// Counts files. Until a list has come, it is taken to name as many as it usually does.
    pub fn progress(&self) -> Progress {
        let has_come = |kind: &BlockKind| {
            self.pending.values().any(|it| it.kind.is_some_and(|it| it.subject == kind.subject))
        };
        let lists = self.unfinished.iter().filter(|kind| kind.is_list() && !has_come(kind));
        let done = self.fetcher.settled;
        Progress {
            done,
            total: done + self.fetcher.outstanding() + lists.count() * USUAL_ORIGINS,
            next: self.unfinished.first().map(|kind| kind.label),
        }
    }

    pub fn handle_info(&mut self, subject: Text, data: &[u8], world: &mut World, now: Instant) {
        let file = File::Info(subject);
        let skipped = self.fetcher.handle_answer(&file, now);
        // Nothing else is kept, so that a server cannot fill memory with files that nobody named.
        if skipped.is_some() || self.pending.contains_key(&file) {
            self.resources.files.insert(file.clone(), data.to_vec());
        }
        for absent in skipped.unwrap_or_default() {
            self.resume(&absent, None, world);
        }
        self.resume(&file, Some(data), world);
        if self.is_ready() {
            self.resources.files.clear();
        }
    }

    /// Returns a line for the cache on disk, if the picture is new to the cache.
    pub fn handle_picture(
        &mut self,
        id: FaceId,
        image: Image,
        world: &mut World,
        now: Instant,
    ) -> Option<String> {
        let pixels = picture::decode(image);
        self.saw_oversized_picture |= matches!(pixels, Err(PictureError::TooLarge(..)));
        if world.faces.get(id).is_none_or(|face| face.name.is_empty()) {
            let pixels = pixels.inspect_err(|error| log::info!("face {}: {error}", id.0));
            self.add_unannounced(id, image, pixels.ok(), world);
            return None;
        }
        for absent in self.fetcher.handle_answer(&File::Picture(id), now).unwrap_or_default() {
            self.resume(&absent, None, world);
        }
        let mut pending = self.pending.remove(&File::Picture(id))?;
        let picture = pixels.map(|pixels| pixels.picture()).map_err(|error| error.to_string());
        pending.block.take_picture(picture.clone());
        self.preload(pending, world);
        let face = world.faces.get(id)?;
        self.resources.pictures.insert(&face.name, face.checksum, picture.ok()?)
    }

    /// A classic server may send pictures in place of names. An XPM's source or a PNG's checksum
    /// can reveal the name.
    fn add_unannounced(&self, id: FaceId, image: Image, pixels: Option<Pixels>, world: &mut World) {
        let atlas = &self.resources.atlas;
        let name = match image {
            Image::Xpm(xpm) => picture::name_in_xpm(xpm),
            Image::Png(png) => atlas.face_with_checksum(picture::checksum(png)).map(Text::from),
            Image::Bitmap { .. } => None,
        };
        let picture = pixels.as_ref().map(Pixels::picture);
        let face = Face {
            name: name.unwrap_or_default(),
            checksum: 0,
            size: picture.map_or(Extent::ONE, |picture| picture.size),
            colour: picture.map(|picture| picture.colour),
        };
        match pixels.filter(|_| face.name.is_empty()) {
            Some(pixels) => world.faces.insert_nameless(id, face, pixels.outline()),
            None => world.faces.insert(id, face),
        }
    }

    pub fn handle_face(&mut self, face: FaceName, world: &mut World) {
        let block = Box::new(FaceBlock { face, picture: None });
        self.preload(Pending { block, kind: None, last_error: None }, world);
    }

    pub fn handle_timeout(&mut self, world: &mut World, now: Instant) {
        for file in self.fetcher.handle_timeout(now) {
            self.resume(&file, None, world);
        }
    }

    /// Resumes the block that waits for `file`. `data` is `None` if the file will never come.
    fn resume(&mut self, file: &File, data: Option<&[u8]>, world: &mut World) {
        if let Some(pending) = self.pending.remove(file) {
            return self.preload(pending, world);
        }
        let is_for_file =
            |kind: &&BlockKind| matches!(file, File::Info(subject) if **subject == *kind.subject);
        let Some(kind) = KINDS.iter().find(is_for_file) else { return };
        let (unpacked, kind) = (data.map(|data| (kind.unpack)(&mut Reader::new(data))), Some(kind));
        match unpacked {
            Some(Ok(block)) => self.preload(Pending { block, kind, last_error: None }, world),
            Some(Err(error)) => self.give_up(kind, &error.to_string()),
            None => self.give_up(kind, "the server did not send them"),
        }
    }

    fn preload(&mut self, mut pending: Pending, world: &mut World) {
        let error = match pending.block.preload(&self.resources, world) {
            Ok(()) => return self.finish(pending.kind),
            Err(error) => error,
        };
        let is_new = pending.last_error.as_ref() != Some(&error);
        let fetches_pictures = self.fetches_pictures && self.can_fetch_pictures;
        match &error {
            PreloadError::Missing(_) if pending.kind.is_none() && !fetches_pictures => {}
            PreloadError::Missing(files) if is_new && let Some(last) = files.last().cloned() => {
                files.iter().cloned().for_each(|file| self.fetcher.want(file));
                pending.last_error = Some(error);
                self.pending.insert(last, pending);
            }
            _ => self.give_up(pending.kind, &error.to_string()),
        }
    }

    fn finish(&mut self, kind: Option<&BlockKind>) {
        self.unfinished.retain(|other| kind.is_none_or(|kind| other.subject != kind.subject));
    }

    fn give_up(&mut self, kind: Option<&BlockKind>, cause: &str) {
        let label = kind.map_or("face", |kind| kind.label);
        let report = format!("could not load the server's {label}: {cause}.");
        if kind.is_some_and(|kind| kind.required) && !self.is_ready() {
            self.failure.get_or_insert(report);
        } else {
            log::info!("{report}");
            self.finish(kind);
        }
    }
}

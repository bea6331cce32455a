//! The kinds of datablock: how each unpacks, and what its preload checks and resolves.

use std::collections::{BTreeMap, HashMap};

use PreloadError::{Invalid, Missing};

use super::PictureCache;
use super::fetcher::File;
use crate::faces::Atlas;
use crate::faces::picture::Picture;
use crate::protocol::face::FaceName;
use crate::protocol::info::{self, Origin, PointRules};
use crate::protocol::{DecodeError, Extent, Reader};
use crate::text::Text;
use crate::world::World;
use crate::world::faces::Face;
use crate::world::rules::Rules;

/// The stock game has 14 races and 16 classes.
pub const USUAL_ORIGINS: usize = 15;
const MAX_ORIGINS: usize = 200;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PreloadError {
    #[error("{} is missing", .0.first().map_or("something".into(), File::to_string))]
    Missing(Vec<File>),
    /// The data is wrong, so fetching more would not help.
    #[error("{0}")]
    Invalid(String),
}

/// The inputs of a preload.
#[derive(Default)]
pub struct Resources {
    pub atlas: Atlas,
    pub pictures: PictureCache,
    pub files: HashMap<File, Vec<u8>>,
}

pub trait Datablock {
    fn preload(&self, resources: &Resources, world: &mut World) -> Result<(), PreloadError>;

    /// Receives the picture that the last preload reported as missing.
    fn take_picture(&mut self, _: Result<Picture, String>) {}
}

type Unpack = fn(&mut Reader) -> Unpacked;
type Unpacked = Result<Box<dyn Datablock>, DecodeError>;

pub struct BlockKind {
    /// What to ask `requestinfo` for.
    pub subject: &'static str,
    pub label: &'static str,
    pub required: bool,
    pub unpack: Unpack,
}

const fn optional(subject: &'static str, label: &'static str, unpack: Unpack) -> BlockKind {
    BlockKind { subject, label, required: false, unpack }
}

const fn required(subject: &'static str, label: &'static str, unpack: Unpack) -> BlockKind {
    BlockKind { subject, label, required: true, unpack }
}

/// Optional kinds come first: the answer to a required one then proves that they are absent.
#[rustfmt::skip]
pub static KINDS: [BlockKind; 10] = [
    optional("motd", "welcome", |body| page(body, |rules| &mut rules.motd)),
    optional("news", "news", |body| page(body, |rules| &mut rules.news)),
    optional("rules", "rules", |body| page(body, |rules| &mut rules.conduct)),
    optional("startingmap", "start maps", start_maps),
    required("skill_info", "skills", |body| names(body, |rules| &mut rules.skills)),
    required("spell_paths", "spell paths", |body| names(body, |rules| &mut rules.spell_paths)),
    required("exp_table", "experience levels", experience),
    required("newcharinfo", "rules for new characters", points),
    required("race_list", "races", |body| Origins::unpack(body, "race_info", |rules| &mut rules.races)),
    required("class_list", "classes", |body| Origins::unpack(body, "class_info", |rules| &mut rules.classes)),
];

impl BlockKind {
    /// Whether each of its entries has a file of its own.
    pub fn is_list(&self) -> bool {
        matches!(self.subject, "race_list" | "class_list")
    }

    /// Whether only an account's character creation screen needs this kind.
    pub fn is_for_accounts(&self) -> bool {
        matches!(self.subject, "startingmap" | "newcharinfo" | "race_list" | "class_list")
    }
}

/// Where in the rules a block's contents go.
type Slot<T> = fn(&mut Rules) -> &mut T;

fn ensure(holds: bool, otherwise: &str) -> Result<(), PreloadError> {
    holds.then_some(()).ok_or_else(|| Invalid(otherwise.into()))
}

/// A block that refers to no other file: its value, its validator, and where the value goes.
struct Simple<T>(T, fn(&T) -> Result<(), PreloadError>, Slot<T>);

impl<T: Clone> Datablock for Simple<T> {
    fn preload(&self, _: &Resources, world: &mut World) -> Result<(), PreloadError> {
        let Self(value, validate, slot) = self;
        validate(value)?;
        slot(&mut world.rules).clone_from(value);
        Ok(())
    }
}

fn page(body: &mut Reader, slot: Slot<Vec<Text>>) -> Unpacked {
    Ok(Box::new(Simple(Text::lines(body.rest()), |_| Ok(()), slot)))
}

fn names(body: &mut Reader, slot: Slot<BTreeMap<u32, Text>>) -> Unpacked {
    let names = info::decode_names(body)?;
    Ok(Box::new(Simple(names, |names| ensure(!names.is_empty(), "the list is empty"), slot)))
}

fn experience(body: &mut Reader) -> Unpacked {
    let validate = |levels: &Vec<i64>| {
        ensure(levels.first().is_some_and(|&first| first >= 0), "the table has no first level")?;
        ensure(levels.is_sorted(), "a level needs less than the one before it")
    };
    Ok(Box::new(Simple(info::decode_experience(body)?, validate, |rules| &mut rules.experience)))
}

fn points(body: &mut Reader) -> Unpacked {
    let validate = |points: &PointRules| {
        ensure((1..=12).contains(&points.stat_names.len()), "they name no stats, or too many")?;
        ensure(!points.range.is_empty(), "the range of a stat is empty")
    };
    Ok(Box::new(Simple(PointRules::decode(body)?, validate, |rules| &mut rules.points)))
}

fn start_maps(body: &mut Reader) -> Unpacked {
    Ok(Box::new(Simple(info::decode_start_maps(body)?, |_| Ok(()), |rules| &mut rules.start_maps)))
}

/// A list of races or classes, each of which is described in a file of its own.
struct Origins {
    archetypes: Vec<Text>,
    topic: &'static str,
    slot: Slot<Vec<Origin>>,
}

impl Origins {
    fn unpack(body: &mut Reader, topic: &'static str, slot: Slot<Vec<Origin>>) -> Unpacked {
        Ok(Box::new(Self { archetypes: info::decode_archetypes(body), topic, slot }))
    }
}

impl Datablock for Origins {
    fn preload(&self, resources: &Resources, world: &mut World) -> Result<(), PreloadError> {
        ensure((1..=MAX_ORIGINS).contains(&self.archetypes.len()), "there are none, or too many")?;
        let (mut origins, mut missing) = (Vec::new(), Vec::new());
        for archetype in &self.archetypes {
            let file = File::Info(Text::clean(&format!("{} {archetype}", self.topic)));
            let decode = |data: &Vec<u8>| Origin::decode(archetype, &mut Reader::new(data));
            match resources.files.get(&file).map(decode) {
                Some(Ok(origin)) => origins.push(origin),
                Some(Err(error)) => return Err(Invalid(format!("in {file}, {error}"))),
                None => missing.push(file),
            }
        }
        if !missing.is_empty() {
            return Err(Missing(missing));
        }
        origins.sort_by_key(|origin| origin.name.to_lowercase());
        *(self.slot)(&mut world.rules) = origins;
        Ok(())
    }
}

/// A face, which may be announced at any time. If the atlas lacks its size, its picture is fetched.
pub struct FaceBlock {
    pub face: FaceName,
    pub picture: Option<Result<Picture, String>>,
}

impl Datablock for FaceBlock {
    fn take_picture(&mut self, picture: Result<Picture, String>) {
        self.picture = Some(picture);
    }

    fn preload(&self, resources: &Resources, world: &mut World) -> Result<(), PreloadError> {
        let (FaceName { id, checksum, name }, atlas) = (self.face.clone(), &resources.atlas);
        // Faces from before checksums are all one tile.
        let usual_size =
            world.faces.has_classic_layers().then(|| atlas.usual_size(&name)).flatten();
        let known_size = match checksum {
            Some(checksum) => atlas.size(&name, checksum),
            None => usual_size.map(|_| Extent::ONE),
        };
        // Most pictures have been redrawn since the classic servers, but `x` has always meant large.
        let likely_size = known_size.or(usual_size.filter(|_| name.contains(".x")));
        let (checksum, size) = (checksum.unwrap_or(0), likely_size.unwrap_or(Extent::ONE));
        let mut face = Face { name, checksum, size, colour: None };
        // The face is usable at once, even if its picture never comes.
        world.faces.insert(id, face.clone());
        if known_size.is_none() {
            let picture = match (resources.pictures.get(&face.name, checksum), &self.picture) {
                (Some(cached), _) => cached,
                (None, Some(Ok(picture))) => *picture,
                (None, Some(Err(error))) => return Err(Invalid(format!("{}: {error}", face.name))),
                (None, None) => return Err(Missing(vec![File::Picture(id)])),
            };
            (face.size, face.colour) = (picture.size, Some(picture.colour));
            world.faces.insert(id, face);
        }
        Ok(())
    }
}

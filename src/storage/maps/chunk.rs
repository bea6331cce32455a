//! The tiles of a piece, which are stored in square chunks.

use std::hash::{Hash, Hasher};
use std::io::{Read, Write};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use itertools::Itertools;
use rusqlite::{Row, params};
use rustc_hash::{FxHashMap, FxHasher};
use serde::{Deserialize, Serialize};

use super::database::{Database, Unusable};
use super::rows::{named, point, schema, text};
use crate::faces::facts::{Band, stem};
use crate::game::maps::{Kind, Object, Tile};
use crate::protocol::{Area, Extent, Point};
use crate::world::faces::Face;
use crate::world::map::HEAD_MARGIN;
use crate::world::spot::PieceId;

pub const SIDE: i32 = 32;
pub const CHUNK: Extent = Extent::new(SIDE as u16, SIDE as u16);

/// More than any sound chunk unpacks to.
const MAX_UNPACKED_BYTES: u64 = 1 << 17;

pub type ObjectId = u32;

/// A tile, with its objects by number.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stack {
    pub is_seen: bool,
    pub objects: Vec<ObjectId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chunk {
    stacks: Vec<Stack>,
    /// Indices into `stacks`, row by row.
    tiles: Vec<u16>,
}

/// A bit for each tile of a chunk, with a word for each row and the lowest bit in the west.
pub type Bitmap = [u32; SIDE as usize];

/// The chunk that holds `place`, and the place within it.
pub fn locate(place: Point) -> (Point, Point) {
    let chunk = Point::new(place.x.div_euclid(SIDE), place.y.div_euclid(SIDE));
    (chunk, place - corner(chunk))
}

pub fn corner(chunk: Point) -> Point {
    Point::new(chunk.x.wrapping_mul(SIDE), chunk.y.wrapping_mul(SIDE))
}

/// The chunks that hold any of `area`.
pub fn chunks_of(area: Area) -> Area {
    Area { low: locate(area.low).0, high: locate(area.high).0 }
}

impl Default for Chunk {
    fn default() -> Self {
        Self { stacks: vec![Stack::default()], tiles: vec![0; CHUNK.area()] }
    }
}

impl Chunk {
    fn unpack(packed: &[u8]) -> Option<Self> {
        let mut bytes = Vec::new();
        ZlibDecoder::new(packed).take(MAX_UNPACKED_BYTES).read_to_end(&mut bytes).ok()?;
        let chunk: Self = postcard::from_bytes(&bytes).ok()?;
        let is_in_range = |&index: &u16| usize::from(index) < chunk.stacks.len();
        let is_whole = chunk.tiles.len() == CHUNK.area() && chunk.stacks.len() <= CHUNK.area();
        (is_whole && chunk.tiles.iter().all(is_in_range)).then_some(chunk)
    }

    fn pack(&self) -> Result<Vec<u8>> {
        // Stacks that no tile has any more are left out.
        let (mut stacks, mut renumbered) = (Vec::new(), vec![None; self.stacks.len()]);
        let tiles = self.tiles.iter().map(|&index| usize::from(index)).map(|index| {
            *renumbered[index].get_or_insert_with(|| {
                stacks.push(self.stacks[index].clone());
                stacks.len() as u16 - 1
            })
        });
        let tiles = tiles.collect();
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&postcard::to_stdvec(&Self { stacks, tiles })?)?;
        Ok(encoder.finish()?)
    }

    pub fn get(&self, within: Point) -> &Stack {
        &self.stacks[usize::from(self.tiles[CHUNK.index(within).unwrap_or_default()])]
    }

    /// Returns whether the tile has changed.
    pub fn set(&mut self, within: Point, stack: &Stack) -> bool {
        let has_changed = self.get(within) != stack;
        if has_changed {
            let index = self.stacks.iter().position(|it| it == stack).unwrap_or(self.stacks.len());
            self.stacks.extend((index == self.stacks.len()).then(|| stack.clone()));
            self.tiles[CHUNK.index(within).unwrap_or_default()] = index as u16;
        }
        has_changed
    }

    /// Each distinct tile that is known, with its places within the chunk.
    pub fn groups(&self) -> impl Iterator<Item = (&Stack, Vec<Point>)> {
        let mut places = vec![Vec::new(); self.stacks.len()];
        for (within, &index) in CHUNK.points().zip(&self.tiles) {
            places[usize::from(index)].push(within);
        }
        let groups = self.stacks.iter().zip(places);
        groups.filter(|(stack, places)| **stack != Stack::default() && !places.is_empty())
    }
}

/// Reads and writes chunks, and the objects that they refer to. It lasts for one transaction.
pub struct Chunks<'d> {
    pub database: &'d Database,
    objects: FxHashMap<ObjectId, Object>,
    ids: FxHashMap<Object, ObjectId>,
}

impl<'d> Chunks<'d> {
    pub fn new(database: &'d Database) -> Self {
        Self { database, objects: FxHashMap::default(), ids: FxHashMap::default() }
    }

    pub fn object(&mut self, id: ObjectId) -> Result<&Object> {
        if !self.objects.contains_key(&id) {
            let rows = self.database.rows("SELECT * FROM objects WHERE id = ?", [id], |row| {
                let colour =
                    row.get::<_, Option<u32>>(8)?.map(u32::to_be_bytes).map(|[_, rgb @ ..]| rgb);
                let face = Face {
                    name: text(row, 1)?,
                    checksum: row.get(2)?,
                    size: size(row, 6)?,
                    colour,
                };
                Ok((
                    id,
                    Object { face, layer: row.get(3)?, kind: named(row, 4)?, name: text(row, 5)? },
                ))
            });
            self.objects.extend(rows?);
        }
        self.objects.get(&id).context(Unusable::Damaged)
    }

    fn id_of(&mut self, object: &Object) -> Result<ObjectId> {
        if let Some(&id) = self.ids.get(object) {
            return Ok(id);
        }
        let Object { face: Face { name: face, checksum, size, colour }, layer, kind, name } =
            object;
        let colour = colour.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
        let (face, kind, name) = (face.as_str(), kind.name(), name.as_str());
        let values = params![face, checksum, layer, kind, name, size.width, size.height, colour];
        let find = "SELECT id FROM objects
                    WHERE (face, checksum, layer, kind, name, width, height) = (?, ?, ?, ?, ?, ?, ?)";
        let id = match self.database.rows(find, &values[..7], |row| row.get(0))?.pop() {
            Some(id) => id,
            None => {
                let insert = "INSERT INTO objects VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)";
                self.database.execute(insert, values)?;
                self.database.0.last_insert_rowid().try_into()?
            }
        };
        self.ids.insert(object.clone(), id);
        Ok(id)
    }

    pub fn stack_of(&mut self, tile: &Tile) -> Result<Stack> {
        let objects = tile.objects.iter().map(|object| self.id_of(object)).try_collect()?;
        Ok(Stack { is_seen: tile.is_seen, objects })
    }

    pub fn tile_of(&mut self, stack: &Stack) -> Result<Tile> {
        let objects = stack.objects.iter().map(|&id| self.object(id).cloned()).try_collect()?;
        Ok(Tile { is_seen: stack.is_seen, objects })
    }

    pub fn has_items(&mut self, stack: &Stack) -> Result<bool> {
        let kinds = stack.objects.iter().map(|&id| self.object(id).map(|object| object.kind));
        kinds.process_results(|mut kinds| kinds.contains(&Kind::Item))
    }

    /// A number for what never changes on a tile, by which views are compared.
    pub fn signature(&mut self, stack: &Stack) -> Result<u32> {
        use Kind::{Door, Doorway, Gate, Hazard, Item, Obstacle, Portal};
        let mut sum = 0_u32;
        for &id in &stack.objects {
            let Object { face, layer, kind, .. } = self.object(id)?;
            let may_change =
                matches!(kind, Door | Doorway | Gate | Hazard | Item | Obstacle | Portal);
            if Band::of_layer((*layer).into()) <= Band::Fixed && !may_change {
                let mut hasher = FxHasher::default();
                (stem(&face.name), face.name.is_empty().then_some(face.checksum)).hash(&mut hasher);
                sum = sum.wrapping_add(hasher.finish() as u32);
            }
        }
        Ok(sum)
    }

    /// The stored chunks among `chunks`.
    pub fn read(&self, piece: PieceId, chunks: Area) -> Result<Vec<(Point, Chunk)>> {
        let sql = "SELECT x, y, tiles FROM all_chunks
                   WHERE piece = ? AND x BETWEEN ? AND ? AND y BETWEEN ? AND ?";
        let Area { low, high } = chunks;
        let rows = self.database.rows(sql, (piece, low.x, high.x, low.y, high.y), |row| {
            Ok((point(row, 0)?, Chunk::unpack(row.get_ref(2)?.as_blob()?)))
        })?;
        rows.into_iter().map(|(at, chunk)| Ok((at, chunk.context(Unusable::Damaged)?))).collect()
    }

    pub fn read_one(&self, piece: PieceId, at: Point) -> Result<Chunk> {
        Ok(self.read(piece, at.into())?.pop().map(|(_, chunk)| chunk).unwrap_or_default())
    }

    /// Where a piece's chunks are.
    pub fn list(&self, piece: PieceId) -> Result<Vec<Point>> {
        self.database
            .rows("SELECT x, y FROM all_chunks WHERE piece = ?", [piece], |row| point(row, 0))
    }

    pub fn write(&mut self, piece: PieceId, at: Point, chunk: &Chunk) -> Result<()> {
        let (mut seen, mut shut, mut things) = (Bitmap::default(), Bitmap::default(), Vec::new());
        let (mut water, mut bridges) = (Bitmap::default(), Bitmap::default());
        for (stack, places) in chunk.groups() {
            places.iter().for_each(|it| seen[it.y as usize] |= u32::from(stack.is_seen) << it.x);
            for &id in &stack.objects {
                let Object { kind, face, .. } = self.object(id)?;
                let covered =
                    places.iter().flat_map(|&head| Area::of_head(head, face.size).points());
                for place in covered.filter(|&it| CHUNK.contains(it)) {
                    let (row, bit) = (place.y as usize, 1 << place.x);
                    match kind {
                        Kind::Water => water[row] |= bit,
                        // A building on water is a ship, whose deck can be walked on.
                        Kind::Road | Kind::Building => bridges[row] |= bit,
                        _ if kind.can_be_crossed() => {}
                        _ => shut[row] |= bit,
                    }
                }
                if kind.is_entrance() || matches!(kind, Kind::Sign | Kind::Feature | Kind::Item) {
                    things.extend(places.iter().map(|place| (id, place.x as u8, place.y as u8)));
                }
            }
        }
        let rows = itertools::izip!(seen, shut, water, bridges);
        let open = rows.flat_map(|(seen, shut, water, bridges)| {
            (seen & !shut & (bridges | !water)).to_le_bytes()
        });
        let (schema, things) = (schema(piece), postcard::to_stdvec(&things)?);
        let sql = format!("REPLACE INTO {schema}.chunks VALUES (?, ?, ?, ?)");
        self.database.execute(&sql, (piece, at.x, at.y, chunk.pack()?))?;
        let sql = format!("REPLACE INTO {schema}.summaries VALUES (?, ?, ?, ?, ?)");
        self.database.execute(&sql, (piece, at.x, at.y, open.collect_vec(), things))
    }
}

/// Reads an object's width and height.
pub fn size(row: &Row, first: usize) -> rusqlite::Result<Extent> {
    let side = |index| row.get(index).map(|tiles: u16| tiles.clamp(1, HEAD_MARGIN + 1));
    Ok(Extent::new(side(first)?, side(first + 1)?))
}

/// Reads the `open` column of a summary: the tiles that a route may cross.
pub fn open_tiles(blob: &[u8]) -> Bitmap {
    let (words, _) = blob.as_chunks();
    std::array::from_fn(|row| words.get(row).copied().map_or(0, u32::from_le_bytes))
}

/// Reads the `things` column of a summary: what can be searched for, each with its place in the chunk.
pub fn things(blob: &[u8]) -> impl Iterator<Item = (ObjectId, Point)> {
    let things: Vec<(ObjectId, u8, u8)> = postcard::from_bytes(blob).unwrap_or_default();
    things.into_iter().map(|(id, x, y)| (id, Point::new(x.into(), y.into())))
}

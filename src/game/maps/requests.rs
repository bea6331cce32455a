//! What the game asks of the store of maps, and the answers.
//!
//! The game knows only the coordinates of its visit. The store works out which piece of which map
//! they lie on, and translates both ways.

use serde_json::{Value, json};

use super::Kind;
use crate::protocol::{Area, Point};
use crate::text::Text;
use crate::world::faces::Face;
use crate::world::marks::{Mark, MarkChange};
use crate::world::spot::{Spot, VisitId};
use crate::world::{MapName, World};

/// Requests are answered in order, each with one [`Reply`]. They concern the visit that was saved last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// Uses the maps of the server with this name from now on.
    Open(String),
    Save(Box<Changes>),
    Recall(Area),
    Find(Query),
    Route(Spot),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Reply {
    #[default]
    Nothing,
    Recalled(Tiles, Vec<(Point, Mark, Text)>),
    /// The visit is not where the store had it. What was recalled is void, and all must be saved again.
    Lost,
    Found(Vec<Found>),
    Route(Leg),
}

/// Something on a tile. Its face goes by name, since numbers differ between connections.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    pub face: Face,
    pub layer: u8,
    pub kind: Kind,
    pub name: Text,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tile {
    /// False if the objects are only the heads of large things that were seen elsewhere.
    pub is_seen: bool,
    pub objects: Vec<Object>,
}

/// Each distinct tile, and the places where it lies.
pub type Tiles = Vec<(Tile, Vec<Point>)>;

/// What a visit has seen and learnt since it was last saved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub visit: VisitId,
    /// `None` if the server does not name its maps.
    pub map: Option<MapName>,
    pub character: Text,
    pub player: Point,
    /// Given when the visit begins, and again after [`Reply::Lost`].
    pub arrival: Option<Arrival>,
    pub tiles: Tiles,
    pub marks: Vec<MarkChange>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrival {
    pub cause: Cause,
    pub landing: Point,
    /// Whether a creature is beside the landing, and so may have been on the usual one.
    pub is_crowded: bool,
    /// An exit at the landing, which probably leads back. It may be one that cannot be seen.
    pub way_back: Option<Exit>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    Login,
    /// An exit of that visit.
    Exit(VisitId, Exit),
    /// A command that moves the character, such as a dungeon master's `goto`.
    Command(Text),
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit {
    pub place: Point,
    /// The head of the building or exit that covers `place`.
    pub head: Point,
    /// False if stepping on it is enough.
    pub is_applied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Query {
    /// All that matches, nearest first.
    Text(Text),
    /// The notes, buildings and exits, nearest first.
    Places,
    /// The best match alone.
    Best(Text),
}

/// Ordered as `go` prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FoundKind {
    Note,
    Place,
    Map,
    Sign,
    Item,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    pub name: Text,
    pub kind: FoundKind,
    pub map: MapName,
    pub spot: Spot,
    /// Its nearest tile in the visit's coordinates, if it is known how the two lie to each other.
    pub place: Option<Point>,
    /// Roughly how many steps away it is, if any exits are known to lead there.
    pub distance: Option<u32>,
}

impl Found {
    /// What headless play and Lua get. Later releases may add keys, but must not change or remove any.
    pub fn to_json(&self, world: &World) -> Value {
        let offset = self.place.map(|place| place - world.map.player());
        json!({
            "name": self.name,
            "kind": <&str>::from(self.kind),
            "map": self.map.path,
            "map_name": self.map.name,
            "x": offset.map(|offset| offset.x),
            "y": offset.map(|offset| offset.y),
            "distance": self.distance,
        })
    }
}

/// The part of a route that lies on the present map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leg {
    /// Places on the way, at most a few dozen tiles apart.
    pub waypoints: Vec<Point>,
    pub end: LegEnd,
    /// False if the route only comes as near to the goal as is known.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LegEnd {
    Goal(Area),
    Exit {
        place: Point,
        is_applied: bool,
    },
    /// The known ground ends, and the route would go on towards this area.
    Toward(Area),
}

impl LegEnd {
    pub fn area(self) -> Area {
        match self {
            Self::Goal(area) | Self::Toward(area) => area,
            Self::Exit { place, .. } => place.into(),
        }
    }
}

//! Places, sizes and directions on the tile grid. `y` grows southward.

use std::ops::{Add, Sub};

/// A tile's place, or the offset between two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Steps to `other` over open ground, where a diagonal costs the same as a straight step.
    pub fn distance(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).max(self.y.abs_diff(other.y))
    }

    pub fn neighbours(self) -> [Self; 8] {
        Direction::ALL.map(|direction| self + direction.offset())
    }

    /// The nearest of the eight directions to an offset, or "here".
    pub fn compass(self) -> &'static str {
        // 5/12 is close to the tangent of half the angle between two directions.
        let sign = |along: i32, other: i32| {
            along.signum() * i32::from(i64::from(along).abs() * 12 > i64::from(other).abs() * 5)
        };
        let step = Self::new(sign(self.x, self.y), sign(self.y, self.x));
        Direction::ALL.into_iter().find(|it| it.offset() == step).map_or("here", Direction::name)
    }

    /// An offset, such as "3 north 1 east" or "2 southwest".
    pub fn in_words(self) -> String {
        let (across, down) = (self.x.unsigned_abs(), self.y.unsigned_abs());
        let east = if self.x < 0 { "west" } else { "east" };
        let south = if self.y < 0 { "north" } else { "south" };
        match (across, down) {
            (0, 0) => "here".into(),
            (0, _) => format!("{down} {south}"),
            (_, 0) => format!("{across} {east}"),
            _ if across == down => format!("{down} {south}{east}"),
            _ => format!("{down} {south} {across} {east}"),
        }
    }
}

// Wrapping, because a server may scroll one way for ever.
impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x.wrapping_add(other.x), self.y.wrapping_add(other.y))
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x.wrapping_sub(other.x), self.y.wrapping_sub(other.y))
    }
}

/// A size in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Extent {
    pub width: u16,
    pub height: u16,
}

impl Extent {
    pub const ONE: Self = Self::new(1, 1);

    pub const fn new(width: u16, height: u16) -> Self {
        Self { width, height }
    }

    pub fn area(self) -> usize {
        usize::from(self.width) * usize::from(self.height)
    }

    pub fn centre(self) -> Point {
        Point::new(i32::from(self.width / 2), i32::from(self.height / 2))
    }

    /// Where `point` is in a row-by-row array of this size, if it is inside.
    pub fn index(self, point: Point) -> Option<usize> {
        let x = u16::try_from(point.x).ok().filter(|&x| x < self.width)?;
        let y = u16::try_from(point.y).ok().filter(|&y| y < self.height)?;
        Some(usize::from(y) * usize::from(self.width) + usize::from(x))
    }

    pub fn contains(self, point: Point) -> bool {
        self.index(point).is_some()
    }

    /// Every point inside, row by row.
    pub fn points(self) -> impl Iterator<Item = Point> {
        let (width, height) = (i32::from(self.width), i32::from(self.height));
        (0..height).flat_map(move |y| (0..width).map(move |x| Point::new(x, y)))
    }
}

/// A rectangle of tiles, both corners included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub low: Point,
    pub high: Point,
}

impl From<Point> for Area {
    fn from(place: Point) -> Self {
        Self { low: place, high: place }
    }
}

impl Area {
    /// The tiles of a thing of this size, whose bottom right tile is `head`.
    pub fn of_head(head: Point, size: Extent) -> Self {
        let reach = Point::new(i32::from(size.width) - 1, i32::from(size.height) - 1);
        Self { low: head - reach, high: head }
    }

    pub fn grown(self, by: i32) -> Self {
        let low = Point::new(self.low.x.saturating_sub(by), self.low.y.saturating_sub(by));
        Self {
            low,
            high: Point::new(self.high.x.saturating_add(by), self.high.y.saturating_add(by)),
        }
    }

    pub fn moved(self, by: Point) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    pub fn union(self, other: Self) -> Self {
        let low = Point::new(self.low.x.min(other.low.x), self.low.y.min(other.low.y));
        Self { low, high: Point::new(self.high.x.max(other.high.x), self.high.y.max(other.high.y)) }
    }

    pub fn centre(self) -> Point {
        Point::new(self.low.x.midpoint(self.high.x), self.low.y.midpoint(self.high.y))
    }

    /// The size, or as much of it as an [`Extent`] holds.
    pub fn size(self) -> Extent {
        let side = |low: i32, high: i32| u16::try_from(high.abs_diff(low).saturating_add(1));
        let (width, height) = (side(self.low.x, self.high.x), side(self.low.y, self.high.y));
        Extent::new(width.unwrap_or(u16::MAX), height.unwrap_or(u16::MAX))
    }

    /// The tile of the area that is nearest to `place`.
    pub fn nearest(self, place: Point) -> Point {
        let (x, y) = (place.x.max(self.low.x), place.y.max(self.low.y));
        Point::new(x.min(self.high.x), y.min(self.high.y))
    }

    pub fn distance(self, place: Point) -> u32 {
        self.nearest(place).distance(place)
    }

    pub fn contains(self, place: Point) -> bool {
        self.nearest(place) == place
    }

    /// Every tile, row by row.
    pub fn points(self) -> impl Iterator<Item = Point> {
        let Self { low, high } = self;
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| Point::new(x, y)))
    }
}

/// Numbered as the server numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    North = 1,
    Northeast,
    East,
    Southeast,
    South,
    Southwest,
    West,
    Northwest,
}

impl Direction {
    pub const ALL: [Self; 8] = {
        use Direction::*;
        [North, Northeast, East, Southeast, South, Southwest, West, Northwest]
    };

    pub fn number(self) -> u8 {
        self as u8
    }

    pub fn offset(self) -> Point {
        let clockwise = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];
        let (x, y) = clockwise[self as usize - 1];
        Point::new(x, y)
    }

    /// Also the server's command for one step.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Reads a name in any letter case, or the server's number.
    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| {
            direction.name().eq_ignore_ascii_case(word) || word.parse() == Ok(direction.number())
        })
    }
}

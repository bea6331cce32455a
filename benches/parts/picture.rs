//! Tells from a screen alone which step of a walk it shows, by the scenery around the `@`.

use std::ops::RangeInclusive;

/// The map pane of an 80x24 screen, in tiles of two columns.
const COLUMNS: i32 = 25;
const ROWS: i32 = 18;

/// Townsfolk, marks and the link gauge differ between two walks. More is a half-drawn frame.
const MAX_DIFFERENCE: f64 = 0.15;

/// How much of the map has to be right. A client short of bytes draws the surroundings first.
#[derive(Clone, Copy)]
pub enum Reach {
    Surroundings = 3,
    WholeMap = COLUMNS as isize,
}

type Place = (i32, i32);

struct Picture {
    rows: Vec<Vec<char>>,
    player: Place,
}

impl Picture {
    /// Gives nothing unless the map has exactly one `@`.
    fn of(screen: &str) -> Option<Self> {
        let rows = screen.lines().map(|row| row.chars().collect::<Vec<_>>());
        // Long messages push the rule under the map upwards.
        let rows = rows.take_while(|row| row.get(2 * COLUMNS as usize) != Some(&'┴')).collect();
        let picture = Self { rows, player: (0, 0) };
        let players =
            places().filter(|&place| picture.tile(place).is_some_and(|tile| tile[0] == '@'));
        let [player] = players.collect::<Vec<_>>()[..] else { return None };
        Some(Self { player, ..picture })
    }

    fn tile(&self, (x, y): Place) -> Option<[char; 2]> {
        let row = self.rows.get(usize::try_from(y).ok()?)?;
        let character = |half: usize| *row.get(2 * x as usize + half).unwrap_or(&' ');
        (0..COLUMNS).contains(&x).then(|| [0, 1].map(character))
    }

    /// The share of unlike tiles when one `@` is laid over the other. Two blanks say nothing.
    fn difference(&self, other: &Self, reach: Reach) -> f64 {
        let (ours, theirs) = (self.player, other.player);
        let offsets = places().map(|(x, y)| (x - ours.0, y - ours.1));
        let pairs =
            offsets.filter(|(x, y)| x.abs().max(y.abs()) <= reach as i32).filter_map(|(x, y)| {
                self.tile((ours.0 + x, ours.1 + y)).zip(other.tile((theirs.0 + x, theirs.1 + y)))
            });
        let pairs: Vec<_> = pairs.filter(|&pair| pair != ([' '; 2], [' '; 2])).collect();
        pairs.iter().filter(|(ours, theirs)| ours != theirs).count() as f64 / pairs.len() as f64
    }
}

fn places() -> impl Iterator<Item = Place> {
    (0..ROWS).flat_map(|y| (0..COLUMNS).map(move |x| (x, y)))
}

/// Where the player is and what they see, before a walk and after each of its steps.
pub struct Album(Vec<(Place, Picture)>);

impl Album {
    pub fn starting_with(screen: &str) -> Self {
        Self(vec![((0, 0), Picture::of(screen).expect(screen))])
    }

    /// `key` is the vi key that led to `screen`.
    pub fn add(&mut self, key: &str, screen: &str) {
        let along =
            |less: &str, more: &str| i32::from(more.contains(key)) - i32::from(less.contains(key));
        let (x, y) = self.0.last().unwrap().0;
        let place = (x + along("yhb", "uln"), y + along("yku", "bjn"));
        self.0.push((place, Picture::of(screen).expect(screen)));
    }

    /// Which of `steps` the screen shows. Where the route crosses itself, it is taken for the
    /// earlier visit, so that doubt counts against the client.
    pub fn step_on(
        &self,
        screen: &str,
        reach: Reach,
        mut steps: RangeInclusive<usize>,
    ) -> Option<usize> {
        let picture = Picture::of(screen)?;
        let differences =
            self.0.iter().map(|(place, known)| (picture.difference(known, reach), place));
        let (difference, place) = differences.min_by(|one, other| one.0.total_cmp(&other.0))?;
        steps.find(|&step| difference <= MAX_DIFFERENCE && self.0[step].0 == *place)
    }
}

//! Explains what is in sight by what stands in the way.
//!
//! A square is *open* if sight passes through it. It can be so only if the squares next to it on the
//! line to the player are, and the server shows all that touches an open square. Walls stay put, so
//! the open squares are far easier to predict than the shadows that they leave.

use crate::protocol::Point;
use crate::relay::codec::Screen;

/// The spots, nearest to the player first.
pub fn outwards(screen: &Screen) -> Vec<usize> {
    let mut spots: Vec<usize> = (0..screen.tiles.len()).collect();
    spots.sort_by_cached_key(|&spot| {
        let Point { x, y } = screen.offset(spot) - screen.view.centre();
        x * x + y * y
    });
    spots
}

/// The neighbours of `spot` that lie within half a square of the line from it to the player.
pub fn in_front(screen: &Screen, spot: usize) -> impl Iterator<Item = usize> {
    let offset = screen.offset(spot);
    let Point { x, y } = offset - screen.view.centre();
    let straight = if x.abs() > y.abs() { (x.signum(), 0) } else { (0, y.signum()) };
    let steps = [straight, (x.signum(), y.signum())].into_iter().filter(move |&(across, down)| {
        (across, down) != (0, 0) && 4 * (across * y - down * x).pow(2) <= x * x + y * y
    });
    steps.filter_map(move |(across, down)| screen.spot(offset - Point::new(across, down)))
}

//! Makes the pixels of a square or of a portrait from the server's pictures.

use arrayvec::ArrayVec;
use ratatui::layout::Size;
use rustc_hash::FxHashMap;

use super::layers::MAX_PIECES;
use crate::client::{PngId, Pngs};
use crate::faces::picture::{self, Pixels};
use crate::protocol::face::Image;
use crate::terminal::graphics::Bitmap;

const SIDE: usize = 32;

/// Behind a portrait. Both black and white creatures show on it.
const BACKDROP: [u8; 3] = [88, 88, 96];

/// The terminal would blur a small portrait as it enlarges it.
const MIN_PORTRAIT_SIDE: usize = 64;

/// Few greys keep a remembered tile's PNG small.
const GREY_STEP: u32 = 16;

/// Decoding and composing this many pixels takes about 2 ms, and the rest waits for the next frame.
const PIXELS_PER_FRAME: usize = 48 * SIDE * SIDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shade {
    Lit,
    Dark,
    Remembered,
}

/// What the glyphs show by an attribute, which a picture cannot have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Highlight {
    /// Queued steps and the line of fire.
    Path,
    /// A predicted place that is overdue, and the square to shoot from.
    Unsure,
    /// The target, and a player in danger.
    Alarm,
    Cursor,
}

/// All that decides an image's pixels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// Each picture's tile that lies so far left of and above its head, topmost first.
    Square(ArrayVec<(PngId, [u8; 2]), MAX_PIECES>, Shade, Option<Highlight>),
    /// With its height in rows.
    Portrait(PngId, u16),
}

impl Recipe {
    pub fn cells(&self) -> Size {
        let rows = if let Self::Portrait(_, rows) = *self { rows } else { 1 };
        Size::new(2 * rows, rows)
    }
}

impl Shade {
    fn apply(self, pixel: [u8; 3]) -> [u8; 3] {
        match self {
            Self::Lit => pixel,
            Self::Dark => pixel.map(|part| part / 2),
            Self::Remembered => {
                let [red, green, blue] = pixel.map(u32::from);
                let half_bright = (3 * red + 6 * green + blue) / 20;
                [((half_bright + GREY_STEP / 2) / GREY_STEP * GREY_STEP) as u8; 3]
            }
        }
    }
}

impl Highlight {
    fn pixel(self, x: usize, y: usize) -> Option<[u8; 3]> {
        let from_edge = x.min(y).min(SIDE - 1 - x.max(y));
        match (self, from_edge) {
            (Self::Path, 13..) | (Self::Cursor, ..3) => Some([255; 3]),
            (Self::Path, 11..) => Some([0; 3]),
            (Self::Unsure, ..3) if (x / 4 + y / 4).is_multiple_of(2) => Some([255, 224, 0]),
            (Self::Alarm, ..3) => Some([255, 32, 32]),
            _ => None,
        }
    }
}

/// Lasts for one frame.
#[derive(Default)]
pub struct Composer {
    /// `None` for a picture that is broken or too large.
    decoded: FxHashMap<PngId, Option<Pixels>>,
    pixels_handled: usize,
}

impl Composer {
    pub fn has_time(&self) -> bool {
        self.pixels_handled < PIXELS_PER_FRAME
    }

    /// Whether the frames of an animation, which are made together, can be finished.
    pub fn has_overtime(&self) -> bool {
        self.pixels_handled < 4 * PIXELS_PER_FRAME
    }

    fn decode(&mut self, png: PngId, pngs: &Pngs) {
        self.decoded.entry(png).or_insert_with(|| {
            let pixels = picture::decode(Image::Png(pngs.get(png))).ok();
            self.pixels_handled += pixels.as_ref().map_or(0, |it| it.width() * it.height());
            pixels
        });
    }

    /// `cell` is the size of the terminal's cells, in pixels. `None` if a picture is broken.
    pub fn compose(&mut self, recipe: &Recipe, pngs: &Pngs, cell: Size) -> Option<Bitmap> {
        self.pixels_handled += SIDE * SIDE;
        match *recipe {
            Recipe::Portrait(png, _) => {
                self.decode(png, pngs);
                let pixels = self.decoded[&png].as_ref()?;
                let (width, height) = (pixels.width(), pixels.height());
                let bitmap =
                    Bitmap::from_fn(width, height, |x, y| pixels.get(x, y).unwrap_or(BACKDROP));
                let scale = MIN_PORTRAIT_SIDE.div_ceil(width.max(height).max(1));
                Some(bitmap.stretched(width * scale, height * scale))
            }
            Recipe::Square(ref parts, shade, highlight) => {
                parts.iter().for_each(|&(png, _)| self.decode(png, pngs));
                let parts =
                    parts.iter().map(|(png, offset)| Some((self.decoded[png].as_ref()?, *offset)));
                let parts = parts.collect::<Option<Vec<_>>>()?;
                let bitmap = Bitmap::from_fn(SIDE, SIDE, |x, y| {
                    let art = || {
                        parts.iter().find_map(|&(pixels, offset)| pixel_of(pixels, offset, x, y))
                    };
                    let marked = highlight.and_then(|it| it.pixel(x, y));
                    marked.or_else(|| art().map(|it| shade.apply(it))).unwrap_or_default()
                });
                // The terminal keeps an image's shape, and would leave gaps between tiles that are square.
                let (across, down) = (2 * usize::from(cell.width), usize::from(cell.height));
                let side = |long: usize, short: usize| {
                    ((SIDE * long + short / 2) / short.max(1)).clamp(SIDE, 2 * SIDE)
                };
                Some(bitmap.stretched(side(across, down), side(down, across)))
            }
        }
    }
}

/// A picture's bottom right corner lies in its head's.
fn pixel_of(pixels: &Pixels, [left, above]: [u8; 2], x: usize, y: usize) -> Option<[u8; 3]> {
    let along = |length: usize, tiles: u8, at: usize| {
        (length + at).checked_sub((usize::from(tiles) + 1) * SIDE)
    };
    pixels.get(along(pixels.width(), left, x)?, along(pixels.height(), above, y)?)
}

//! Reads a face's size, colour and outline from its picture, which may be huge or broken.

use std::io::Cursor;

use image::ImageDecoder;
use image_extras::xpm::XpmDecoder;
use png::{ColorType, Decoder, DecodingError, Limits, Transformations};

use super::facts::joins::{EAST, NORTH, SOUTH, WEST};
use crate::protocol::Extent;
use crate::protocol::face::{BITMAP_SIDE, Image};
use crate::text::Text;
use crate::world::faces::Outline;

const TILE_PIXELS: u32 = 32;

/// The largest stock face is 8 tiles high, and the sheets that smooth ground are 16 wide.
pub const MAX_TILES_PER_SIDE: u16 = 16;
const MAX_PIXELS_PER_SIDE: u32 = MAX_TILES_PER_SIDE as u32 * TILE_PIXELS;
const MAX_DECODER_BYTES: usize = 1 << 20;

/// An XPM is always one tile.
const MAX_XPM_PIXELS_PER_SIDE: u32 = 2 * TILE_PIXELS;

/// A bitmap uses one of the message colours. Black, the default, is shown as grey.
const BITMAP_COLOURS: [u32; 13] = [
    0xa0a0a0, 0xffffff, 0x000080, 0xff0000, 0xffa500, 0x1e90ff, 0xee9a00, 0x2e8b57, 0x8fbc8f,
    0x808080, 0xa0522d, 0xffd700, 0xf0e68c,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: Extent,
    pub colour: [u8; 3],
}

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("the picture is broken: {0}")]
    Broken(#[from] DecodingError),
    #[error("the picture is broken: {0}")]
    BrokenXpm(#[from] image::ImageError),
    #[error("the picture is too large: {0}x{1} pixels")]
    TooLarge(u32, u32),
}

/// A decoded picture.
pub struct Pixels {
    /// In tiles.
    size: Extent,
    width: usize,
    /// Row by row. `None` is transparent.
    colours: Vec<Option<[u8; 3]>>,
}

pub fn inspect(png: &[u8]) -> Result<Picture, PictureError> {
    Ok(read_png(png)?.picture())
}

pub fn decode(image: Image) -> Result<Pixels, PictureError> {
    match image {
        Image::Png(png) => read_png(png),
        Image::Xpm(xpm) => read_xpm(xpm),
        Image::Bitmap { colour, rows } => Ok(read_bitmap(colour, rows)),
    }
}

/// The server's checksum of a picture.
pub fn checksum(png: &[u8]) -> u32 {
    png.iter().fold(0, |sum: u32, &byte| sum.rotate_right(1).wrapping_add(byte.into()))
}

/// An XPM is C source, and its array is named for its file: `grass_111_xpm` is `grass.111`.
pub fn name_in_xpm(xpm: &[u8]) -> Option<Text> {
    let start = Text::from_bytes(xpm.get(..256).unwrap_or(xpm));
    let array = start.split_once('[')?.0.trim_end().rsplit([' ', '*']).next()?;
    let (stem, frame) = array.strip_suffix("_xpm").unwrap_or(array).rsplit_once(['_', '.'])?;
    let is_frame = frame.len() == 3 && frame.contains(|letter: char| letter.is_ascii_digit());
    is_frame.then(|| format!("{stem}.{frame}").into())
}

fn read_png(png: &[u8]) -> Result<Pixels, PictureError> {
    let limits = Limits { bytes: MAX_DECODER_BYTES };
    let mut decoder = Decoder::new_with_limits(Cursor::new(png), limits);
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    if width.max(height) > MAX_PIXELS_PER_SIDE {
        return Err(PictureError::TooLarge(width, height));
    }
    let mut reader = decoder.read_info()?;
    let (layout, _) = reader.output_color_type();
    let mut colours = Vec::new();
    while let Some(row) = reader.next_row()? {
        let pixels = row.data().chunks_exact(ColorType::samples(layout));
        colours.extend(pixels.map(|pixel| match *pixel {
            [grey] | [grey, 128..=255] => Some([grey; 3]),
            [red, green, blue] | [red, green, blue, 128..=255] => Some([red, green, blue]),
            _ => None,
        }));
    }
    Ok(Pixels { size: Extent::new(tiles(width), tiles(height)), width: width as usize, colours })
}

fn read_xpm(xpm: &[u8]) -> Result<Pixels, PictureError> {
    let mut decoder = XpmDecoder::new(xpm)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_XPM_PIXELS_PER_SIDE {
        return Err(PictureError::TooLarge(width, height));
    }
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(MAX_DECODER_BYTES as u64);
    decoder.set_limits(limits)?;
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes)?;
    // The decoder gives four 16-bit samples for each pixel.
    let colours = bytes.as_chunks::<2>().0.as_chunks::<4>().0.iter().map(|pixel| {
        let [red, green, blue, alpha] = pixel.map(|sample| (u16::from_ne_bytes(sample) >> 8) as u8);
        (alpha >= 128).then_some([red, green, blue])
    });
    Ok(Pixels { size: Extent::ONE, width: width as usize, colours: colours.collect() })
}

fn read_bitmap(colour: u8, rows: &[u8]) -> Pixels {
    let rgb = BITMAP_COLOURS.get(usize::from(colour)).unwrap_or(&BITMAP_COLOURS[0]);
    let [_, colour @ ..] = rgb.to_be_bytes();
    let bits = rows.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
    let colours = bits.map(|is_set| is_set.then_some(colour)).collect();
    Pixels { size: Extent::ONE, width: BITMAP_SIDE, colours }
}

impl Pixels {
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.colours.len() / self.width.max(1)
    }

    /// `None` if the pixel is transparent, or lies outside.
    pub fn get(&self, x: usize, y: usize) -> Option<[u8; 3]> {
        *self.colours.get(y * self.width + x).filter(|_| x < self.width)?
    }

    /// The colour is a mean that favours vivid pixels, as the eye does, over dark outlines.
    pub fn picture(&self) -> Picture {
        let (mut sums, mut total) = ([0; 3], 0);
        for pixel in self.colours.iter().flatten() {
            let parts @ [red, green, blue] = pixel.map(u64::from);
            let brightest = red.max(green).max(blue);
            let weight = 1 + brightest / 8 + (brightest - red.min(green).min(blue));
            sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part * weight);
            total += weight;
        }
        Picture { size: self.size, colour: sums.map(|sum: u64| (sum / total.max(1)) as u8) }
    }

    pub fn outline(&self) -> Outline {
        let rows = || self.colours.chunks(self.width.max(1));
        let percent = |part: usize, whole: usize| (part * 100 / whole.max(1)) as u8;
        let column = |x: usize| rows().map(|row| row.get(x).copied().flatten()).collect::<Vec<_>>();
        let edges = [
            (NORTH, rows().next().unwrap_or_default()),
            (EAST, &column(self.width.saturating_sub(1))),
            (SOUTH, rows().next_back().unwrap_or_default()),
            (WEST, &column(0)),
        ];
        let opaque_rows = rows().filter(|row| row.iter().any(Option::is_some));
        let opaque_columns = (0..self.width).filter(|&x| column(x).iter().any(Option::is_some));
        Outline {
            cover: percent(self.colours.iter().flatten().count(), self.colours.len()),
            width: percent(opaque_columns.count(), self.width),
            height: percent(opaque_rows.count(), rows().len()),
            sides: edges.iter().filter(|(_, edge)| is_reached(edge)).map(|(side, _)| side).sum(),
        }
    }
}

/// Whether the picture spans the middle of this edge. Gaps are allowed, since walls may be hatched;
/// one or two pixels are too few.
fn is_reached(edge: &[Option<[u8; 3]>]) -> bool {
    let ends = edge.iter().position(Option::is_some).zip(edge.iter().rposition(Option::is_some));
    let middle = edge.len() / 2;
    edge.iter().flatten().count() > 2
        && ends.is_some_and(|(first, last)| {
            (first..=last).contains(&middle) && (last - first + 1) * 4 >= edge.len()
        })
}

fn tiles(pixels: u32) -> u16 {
    u16::try_from((pixels + TILE_PIXELS / 2) / TILE_PIXELS).unwrap_or(u16::MAX).max(1)
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Every other pixel is a transparent white.
    pub fn png(width: u32, height: u32, [red, green, blue]: [u8; 3]) -> Vec<u8> {
        let pixels =
            [red, green, blue, 255, 255, 255, 255, 0].repeat((width * height / 2) as usize);
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
        bytes
    }

    #[test]
    fn size_is_rounded_to_tiles_and_transparent_pixels_have_no_colour() {
        let picture = inspect(&png(70, 12, [200, 10, 30])).unwrap();
        assert_eq!(picture, Picture { size: Extent::new(2, 1), colour: [200, 10, 30] });
    }

    const XPM: &[u8] = b"/* XPM */\nstatic char * old_moss_111_xpm[] = {\n\"2 2 2 1\",\n\
        \" \ts None\tc None\",\n\".\ts Dark green\tm black\tc Green3\",\n\". \",\n\"  \"};\n";

    #[test]
    fn xpm_with_any_byte_damaged_is_refused_or_is_one_tile() {
        for (index, byte) in
            (0..XPM.len()).flat_map(|index| b"09\"#\0\xff ".map(|byte| (index, byte)))
        {
            let mut xpm = XPM.to_vec();
            xpm[index] = byte;
            assert!(name_in_xpm(&xpm).is_none_or(|name| name.contains('.')));
            assert!(decode(Image::Xpm(&xpm)).ok().is_none_or(|pixels| pixels.size == Extent::ONE));
        }
    }

    #[test]
    fn xpm_gives_its_name_and_a_colour_that_x11_names() {
        let pixels = decode(Image::Xpm(XPM)).unwrap();
        assert_eq!((pixels.picture().colour, pixels.outline().cover), ([0, 205, 0], 25));
        assert_eq!(name_in_xpm(XPM), Some("old_moss.111".into()));
    }

    #[test]
    fn xpm_that_claims_to_be_huge_is_refused() {
        for header in ["90000 90000 1 1", "2 2 2000000000 8"] {
            let xpm = format!("/* XPM */\nstatic char * a[] = {{\n\"{header}\",\n\"  c red\"}};");
            assert!(decode(Image::Xpm(xpm.as_bytes())).is_err(), "{header}");
        }
    }

    #[test]
    fn upright_hatching_in_a_bitmap_reach_north_and_south() {
        let rows = [0, 0b1001_1001, 0].repeat(BITMAP_SIDE);
        let pixels = decode(Image::Bitmap { colour: 3, rows: &rows }).unwrap();
        assert_eq!((pixels.picture().colour, pixels.outline().sides), ([255, 0, 0], NORTH | SOUTH));
    }

    #[test]
    fn huge_picture_is_refused() {
        assert!(matches!(inspect(&png(2, 9000, [0; 3])), Err(PictureError::TooLarge(2, 9000))));
    }

    #[test]
    fn picture_cut_short_is_an_error() {
        let whole = png(32, 32, [1, 2, 3]);
        for length in 0..whole.len() / 2 {
            assert!(inspect(&whole[..length]).is_err(), "{length} bytes");
        }
    }
}

//! Reads a face's size and colour from its PNG, which may be huge or broken.

use std::io::Cursor;

use png::{ColorType, Decoder, DecodingError, Limits, Transformations};

use crate::geometry::Extent;

const TILE_PIXELS: u32 = 32;

/// The largest stock face is 8 tiles high, and the sheets that smooth ground are 16 wide.
pub const MOST_TILES_A_SIDE: u16 = 16;
const MOST_PIXELS_A_SIDE: u32 = MOST_TILES_A_SIDE as u32 * TILE_PIXELS;
const MOST_DECODER_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: Extent,
    pub colour: [u8; 3],
}

#[derive(Debug, thiserror::Error)]
pub enum PictureError {
    #[error("the picture is broken: {0}")]
    Broken(#[from] DecodingError),
    #[error("the picture is too large: {0}x{1} pixels")]
    TooLarge(u32, u32),
}

pub fn inspect(png: &[u8]) -> Result<Picture, PictureError> {
    let limits = Limits { bytes: MOST_DECODER_BYTES };
    let mut decoder = Decoder::new_with_limits(Cursor::new(png), limits);
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info()?.size();
    if width.max(height) > MOST_PIXELS_A_SIDE {
        return Err(PictureError::TooLarge(width, height));
    }
    let mut reader = decoder.read_info()?;
    let (layout, _) = reader.output_color_type();
    let mut blend = Blend::default();
    while let Some(row) = reader.next_row()? {
        for pixel in row.data().chunks_exact(ColorType::samples(layout)) {
            match *pixel {
                [grey] | [grey, 128..=255] => blend.add([grey; 3]),
                [red, green, blue] | [red, green, blue, 128..=255] => blend.add([red, green, blue]),
                _ => {}
            }
        }
    }
    Ok(Picture { size: Extent::new(tiles(width), tiles(height)), colour: blend.colour() })
}

fn tiles(pixels: u32) -> u16 {
    u16::try_from((pixels + TILE_PIXELS / 2) / TILE_PIXELS).unwrap_or(u16::MAX).max(1)
}

/// A mean in which vivid pixels count for more, as they do for the eye, and outlines for little.
#[derive(Default)]
struct Blend {
    sums: [u64; 3],
    weight: u64,
}

impl Blend {
    fn add(&mut self, pixel: [u8; 3]) {
        let [red, green, blue] = pixel.map(u64::from);
        let brightest = red.max(green).max(blue);
        let weight = 1 + brightest / 8 + (brightest - red.min(green).min(blue));
        for (sum, part) in self.sums.iter_mut().zip([red, green, blue]) {
            *sum += part * weight;
        }
        self.weight += weight;
    }

    fn colour(&self) -> [u8; 3] {
        self.sums.map(|sum| u8::try_from(sum / self.weight.max(1)).unwrap_or(u8::MAX))
    }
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

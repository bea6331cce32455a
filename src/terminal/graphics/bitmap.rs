//! Opaque pixels, and the smallest PNG of them that is quick to make.

use indexmap::IndexSet;
use png::{BitDepth, ColorType, Compression, Encoder, EncodingError, Filter};
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bitmap {
    pub width: usize,
    /// Row by row.
    pub pixels: Vec<[u8; 3]>,
}

impl Bitmap {
    pub fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 3]) -> Self {
        let pixels = (0..width * height).map(|index| pixel(index % width, index / width));
        Self { width, pixels: pixels.collect() }
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width.max(1)
    }

    /// Repeats whole pixels, which keeps edges sharp and costs a PNG almost nothing.
    pub fn stretched(&self, width: usize, height: usize) -> Self {
        let source = |x, y| y * self.height() / height * self.width + x * self.width / width;
        Self::from_fn(width, height, |x, y| self.pixels[source(x, y)])
    }

    pub(super) fn to_png(&self) -> Result<Vec<u8>, EncodingError> {
        let mut palette = IndexSet::with_hasher(FxBuildHasher);
        let indices: Vec<_> =
            self.pixels.iter().map(|&it| palette.insert_full(it).0 as u8).collect();
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, self.width as u32, self.height() as u32);
        encoder.set_compression(Compression::High);
        let data = if palette.len() > 256 {
            encoder.set_color(ColorType::Rgb);
            self.pixels.as_flattened().to_vec()
        } else {
            let depth = if palette.len() <= 16 { BitDepth::Four } else { BitDepth::Eight };
            encoder.set_color(ColorType::Indexed);
            encoder.set_depth(depth);
            encoder.set_filter(Filter::NoFilter);
            encoder.set_palette(palette.into_iter().flatten().collect::<Vec<_>>());
            let pairs = indices.chunks(self.width).flat_map(|row| row.chunks(2));
            let packed = pairs.map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0));
            if depth == BitDepth::Four { packed.collect() } else { indices }
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&data)?;
        writer.finish()?;
        Ok(file)
    }
}

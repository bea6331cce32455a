//! A face's picture. The first byte says whether the rest is an XPM, a bitmap or a PNG.

use super::checks::assert_harmless;
use crate::faces::picture::{decode, name_in_xpm};
use crate::protocol::face::{Image, decode_bitmap};
use crate::protocol::{Extent, Reader};

const XPM: u8 = b'x';
const BITMAP: u8 = b'b';
const PNG: u8 = b'p';

pub fn run(input: &[u8]) {
    let image = match input {
        [PNG, png @ ..] => Image::Png(png),
        [BITMAP, body @ ..] if let Ok((_, bitmap)) = decode_bitmap(&mut Reader::new(body)) => {
            bitmap
        }
        [_, xpm @ ..] => {
            name_in_xpm(xpm).inspect(|name| assert_harmless(name));
            Image::Xpm(xpm)
        }
        [] => return,
    };
    let Ok(pixels) = decode(image) else { return };
    let (picture, outline) = (pixels.picture(), pixels.outline());
    assert!(picture.size.width.min(picture.size.height) > 0);
    assert!(picture.size == Extent::ONE || matches!(image, Image::Png(_)));
    assert!(outline.cover <= outline.width.min(outline.height), "{outline:?}");
    assert!(outline.width.max(outline.height) <= 100, "{outline:?}");
}

fn png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 4, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[0, 0, 0, 200, 10, 30]);
    encoder.set_trns(&[0]);
    encoder.write_header().unwrap().write_image_data(&[0, 1, 1, 0, 1, 1, 1, 1]).unwrap();
    bytes
}

pub fn seeds() -> Vec<Vec<u8>> {
    let moss = "/* XPM */\nstatic char * old_moss_111_xpm[] = {\n\"4 2 2 1\",\n\" \ts None\tc None\",\n\
        \".\ts Dark green\tm black\tc Green3\",\n\"....\",\n\" .  \"};\n";
    let flour = "/* XPM */\nstatic char *flour.x11[] = { /* sifted */\n\"2 1 2 2 0 0 XPMEXT\",\n\
        \"aa c #ffffeeeedddd g4 gray50\",\n\"ab c #fed\",\n\"aaab\",\n\"XPMEXT a b\",\n\"XPMENDEXT\"\n};";
    let bitmap = [&[0, 0, 0, 1, 3, 0][..], &[0, 0x99, 0].repeat(24)].concat();
    [(XPM, moss.into()), (XPM, flour.into()), (BITMAP, bitmap), (PNG, png())]
        .map(|(format, bytes)| [vec![format], bytes].concat())
        .into()
}

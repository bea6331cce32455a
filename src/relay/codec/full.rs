//! A screen that needs nothing that came before it: a header and a gzip body.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{GzDecoder, GzEncoder};

use super::screen::{Screen, wrapped};
use super::varint::{long, put_signed, put_varint, put_word, signed, varint, word};
use super::{LinkError, Result, objects};
use crate::protocol::handshake::MAX_VIEW_SIDE;
use crate::protocol::{Extent, Point, Reader};

/// More than the largest view needs, with every layer and label filled.
const MAX_BODY_BYTES: u32 = 256 << 10;

pub fn write(screen: &Screen, out: &mut Vec<u8>) {
    let (body, mut zipped) = (body(screen), Vec::new());
    let mut gzip = GzEncoder::new(body.as_slice(), Compression::best());
    gzip.read_to_end(&mut zipped).expect("memory is always readable");
    out.extend((body.len() as u32).to_le_bytes());
    out.extend((zipped.len() as u32).to_le_bytes());
    out.extend([screen.view.width as u8, screen.view.height as u8]);
    out.extend(zipped);
}

fn size_bytes(view: Extent) -> Vec<u8> {
    match (view.width as u8, view.height as u8) {
        (width @ ..16, height @ ..16) => vec![width << 4 | height],
        (width, height) => vec![0, width, height],
    }
}

/// The spots in the view, and those in the margin.
fn spots(screen: &Screen) -> (Vec<usize>, Vec<usize>) {
    (0..screen.tiles.len()).partition(|&spot| screen.in_view(spot))
}

fn body(screen: &Screen) -> Vec<u8> {
    let mut body = size_bytes(screen.view);
    let (view, mut margin) = spots(screen);
    body.extend(view.into_iter().flat_map(|spot| screen.tiles[spot].terrain().to_le_bytes()));
    objects::write(&Screen::empty(screen.view, screen.player).tiles, &screen.tiles, &mut body);

    margin.retain(|&spot| screen.tiles[spot].terrain() != 0);
    put_varint(&mut body, margin.len());
    for spot in margin {
        put_word(&mut body, spot as u16);
        body.extend(screen.tiles[spot].terrain().to_le_bytes());
    }
    screen.write_labels(&mut body);
    put_signed(&mut body, screen.player.x);
    put_signed(&mut body, screen.player.y);
    body
}

pub fn read(frame: &mut Reader) -> Result<Screen> {
    let (length, zipped_length) = (long(frame)?, long(frame)?);
    if length > MAX_BODY_BYTES {
        return Err(LinkError::TooLarge);
    }
    let view = Extent::new(frame.u8()?.into(), frame.u8()?.into());
    if ![view.width, view.height].iter().all(|side| (1..=MAX_VIEW_SIDE).contains(side)) {
        return Err(LinkError::Garbled);
    }
    let mut body = Vec::new();
    let gzip = GzDecoder::new(frame.take(zipped_length as usize)?);
    // One byte more than was promised reveals a wrong length, and stops a zip bomb.
    match gzip.take(u64::from(length) + 1).read_to_end(&mut body) {
        Ok(read) if read == length as usize => read_body(view, &body),
        _ => Err(LinkError::Garbled),
    }
}

fn read_body(view: Extent, body: &[u8]) -> Result<Screen> {
    let body = body.strip_prefix(size_bytes(view).as_slice()).ok_or(LinkError::Garbled)?;
    let body = &mut Reader::new(body);
    let mut screen = Screen::empty(view, Point::default());
    for spot in spots(&screen).0 {
        screen.tiles[spot].set_terrain(long(body)?);
    }
    objects::read(body, &mut screen.tiles)?;
    for _ in 0..varint(body)? {
        objects::tile_at(&mut screen.tiles, word(body)?)?.set_terrain(long(body)?);
    }
    screen.read_labels(body)?;
    screen.player = wrapped(Point::new(signed(body)?, signed(body)?));
    if body.is_empty() { Ok(screen) } else { Err(LinkError::Garbled) }
}

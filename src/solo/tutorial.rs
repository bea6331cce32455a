//! Gives each character's copy of the tutorial house its scripts back.
//!
//! When a script is due and its plugin is off, the server deletes the object that names it. Shared
//! maps are soon loaded afresh. This house is saved for good, and no other such map has scripts.

use std::path::Path;
use std::{fs, io};

use super::folder::LOCAL;
use crate::storage::atomic;

const STOCK_HOUSE: &str = "maps/start/newbieshouse";
const SAVED_HOUSE: &str = "_start_newbieshouse";
const SCRIPT_ARCHETYPES: [&[u8]; 3] = [b"arch npc_dialog", b"arch quest_", b"arch event_"];

/// An object that lies on a map itself, and not in another object.
#[derive(Default)]
struct Object<'m> {
    /// Its `arch`, `x` and `y` lines.
    identity: Vec<&'m [u8]>,
    /// The whole text of each script in its inventory.
    scripts: Vec<&'m [u8]>,
    /// Where its `end` line begins.
    end: usize,
}

pub(super) fn restore_scripts(world: &Path, stock_data: &Path) -> io::Result<()> {
    for character in fs::read_dir(world.join(LOCAL).join("players"))? {
        let house = character?.path().join(SAVED_HOUSE);
        if house.is_file() {
            let saved = fs::read(&house)?;
            let mended = with_scripts(&saved, &fs::read(stock_data.join(STOCK_HOUSE))?);
            if mended != saved {
                atomic::replace(&house, &mended)?;
            }
        }
    }
    Ok(())
}

fn with_scripts(saved: &[u8], stock: &[u8]) -> Vec<u8> {
    let (mut scripted, mut mended) = (objects(stock), saved.to_vec());
    scripted.retain(|it| !it.scripts.is_empty());
    for object in objects(saved).iter().rev().filter(|it| it.scripts.is_empty()) {
        if let Some(original) = scripted.iter().find(|it| it.identity == object.identity) {
            mended.splice(object.end..object.end, original.scripts.concat());
        }
    }
    mended
}

fn objects(map: &[u8]) -> Vec<Object<'_>> {
    let (mut objects, mut object) = (Vec::new(), Object::default());
    let (mut starts, mut offset, mut is_in_text) = (Vec::new(), 0, false);
    for line in map.split_inclusive(|&byte| byte == b'\n') {
        match line {
            b"endmsg\n" | b"endlore\n" => is_in_text = false,
            _ if is_in_text => {}
            b"msg\n" | b"lore\n" => is_in_text = true,
            b"end\n" => {
                let text = &map[starts.pop().unwrap_or(offset)..offset + line.len()];
                if starts.is_empty() {
                    objects.push(Object { end: offset, ..std::mem::take(&mut object) });
                } else if starts.len() == 1
                    && SCRIPT_ARCHETYPES.iter().any(|it| text.starts_with(it))
                {
                    object.scripts.push(text);
                }
            }
            _ => {
                let is_start = line.starts_with(b"arch ");
                starts.extend(is_start.then_some(offset));
                if starts.len() == 1 && (is_start || matches!(line, [b'x' | b'y', b' ', ..])) {
                    object.identity.push(line);
                }
            }
        }
        offset += line.len();
    }
    objects
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCRIPT: &str = "arch npc_dialog\nname odo.msg\nend\n";

    fn miller(x: u8, inventory: &str) -> String {
        format!("arch miller\nx {x}\ny 2\n{inventory}end\n")
    }

    #[test]
    fn a_lost_script_comes_back_once_and_all_else_stays() {
        let (stock, letter) = (miller(1, SCRIPT), "arch letter\nx 9\nmsg\nend\nendmsg\nend\n");
        let saved = miller(1, letter) + &miller(5, "");
        let mended = miller(1, &format!("{letter}{SCRIPT}")) + &miller(5, "");
        for map in [&saved, &mended] {
            assert_eq!(with_scripts(map.as_bytes(), stock.as_bytes()), mended.as_bytes());
        }
    }

    #[test]
    fn a_damaged_house_is_left_as_it_is() {
        let saved = b"end\n\xff\narch miller\nx 1\ny 2\n";
        assert_eq!(with_scripts(saved, miller(1, SCRIPT).as_bytes()), saved);
    }
}

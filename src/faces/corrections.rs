//! Corrects rows of an atlas as they are read.
//!
//! These corrections are not among the builder's rules, because a relay shortens faces only for a client
//! whose built-in table has the same bytes.

use super::facts::{self, Band, Class, Facts};

/// How the faces of identified scrolls begin. No archetype of 1.75 has them as its own face.
const SCROLLS: [&str; 4] = ["scroll_", "improve_", "ench_armour", "prepare_weapon"];

pub fn correct(face_name: &str, facts: Facts<'static>, is_commonest_use: bool) -> Facts<'static> {
    let stem = facts::stem(face_name);
    // The archetypes give an open container's face only to a fixed object that shuts it.
    let opened = ["close the ", "in the "].iter().find_map(|start| facts.name.strip_prefix(start));
    match opened {
        Some(name) if is_commonest_use && matches!(facts.kind, "container" | "service") => {
            Facts { class: Class::Item, kind: "container", name, ..facts }
        }
        Some(name) => Facts { name, ..facts },
        // A rune of marking only speaks when it is trodden on.
        None if stem == "rune_mark" => Facts { kind: "sign", name: "writing", ..facts },
        None if is_commonest_use && SCROLLS.iter().any(|start| stem.starts_with(start)) => {
            Facts { band: Band::Item, class: Class::Item, kind: "scroll", name: "scroll", ..facts }
        }
        None => facts,
    }
}

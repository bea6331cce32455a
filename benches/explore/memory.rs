//! Compares what the client remembers with the truth, by notes whose true places are known.

use std::collections::HashSet;

use serde::Deserialize;

use crate::stage::Stage;
use crate::truth::{Place, Point};

pub struct Note {
    pub text: String,
    pub place: Place,
}

impl Note {
    /// `None` if something moved the walker meanwhile, so that the note's place is in doubt.
    pub fn write(stage: &mut Stage, text: String) -> Option<Self> {
        let place = stage.position();
        stage.walker().does(&format!("note {text}"));
        (stage.position() == place).then_some(Self { text, place })
    }
}

#[derive(Deserialize)]
struct Export {
    pieces: Vec<Piece>,
}

#[derive(Deserialize)]
struct Piece {
    left: i32,
    top: i32,
    rows: Vec<String>,
    marks: Vec<Mark>,
}

#[derive(Deserialize)]
struct Mark {
    x: i32,
    y: i32,
    #[serde(default)]
    text: Option<String>,
}

/// The squares that the client remembers, in the map's own frame. A piece without a note adds none.
pub fn seen(stage: &Stage, map: &str, notes: &[Note]) -> Result<HashSet<Point>, String> {
    let output = stage.export(map);
    if !output.status.success() {
        let error = String::from_utf8_lossy(&output.stderr);
        return Err(format!("no export: {}", error.lines().next().unwrap_or("")));
    }
    let export: Export =
        serde_json::from_slice(&output.stdout).map_err(|it| format!("bad export: {it}"))?;
    let mut seen = HashSet::new();
    for piece in &export.pieces {
        let corner = notes.iter().find_map(|Note { text, place }| {
            let mark = piece.marks.iter().find(|mark| mark.text.as_ref() == Some(text))?;
            Some((piece.left - mark.x + place.at.0, piece.top - mark.y + place.at.1))
        });
        let Some((left, top)) = corner else { continue };
        for (y, row) in (top..).zip(&piece.rows) {
            seen.extend((left..).zip(row.chars()).filter(|it| it.1 != ' ').map(|(x, _)| (x, y)));
        }
    }
    if seen.is_empty() { Err("no piece of the export has a note".into()) } else { Ok(seen) }
}

/// How well the client knows where it is. Of several notes' verdicts, the last in this order counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// `find` knows none of the notes, which would otherwise pass for "never wrong".
    Lost,
    Unknown,
    Right,
    Wrong(String),
}

/// `None` if the walker is on another map or is being moved, so that there is no true offset.
pub fn judge_position(stage: &mut Stage, notes: &[Note]) -> Option<Verdict> {
    let here = stage.position();
    let mut verdicts = Vec::new();
    for Note { text, place } in notes {
        let truth = here.offset_to(place)?;
        let reply = stage.walker().does(&format!("find {text}"));
        let mut results = reply.of("found").filter_map(|it| it["results"].as_array()).flatten();
        let found = results.find(|it| it["kind"] == "note" && it["name"] == **text);
        verdicts.push(match found.map(|it| it["x"].as_i64().zip(it["y"].as_i64())) {
            None => Verdict::Lost,
            Some(None) => Verdict::Unknown,
            Some(Some(offset)) if offset == (truth.0.into(), truth.1.into()) => Verdict::Right,
            Some(Some(offset)) => Verdict::Wrong(format!(
                "from {:?}, a note is {truth:?} off, not {offset:?}",
                here.at
            )),
        });
    }
    verdicts.into_iter().max().filter(|_| stage.position() == here)
}

//! `glyphfire maps`. Each command gives its output, and puts its remarks on stderr.

use std::path::Path;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::protocol::Address;
use crate::storage::maps::{Forgotten, MapFile, Pattern, Piece};
use crate::text::stderr;
use crate::world::MapName;

const JSON_VERSION: u32 = 1;

/// How many maps or notes an error names.
const MAX_EXAMPLES: usize = 10;

#[derive(Serialize)]
struct Export {
    version: u32,
    server: String,
    pieces: Vec<Piece>,
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Two columns, with no space at the end of a line.
fn table(rows: &[(String, String)]) -> String {
    let width = rows.iter().map(|(left, _)| left.width()).max().unwrap_or_default();
    let line = |(left, right): &(String, String)| {
        format!("{left}{}  {right}", " ".repeat(width - left.width())).trim_end().to_string() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Indented lines for an error.
fn examples(lines: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    let rest = lines.len().checked_sub(MAX_EXAMPLES).filter(|&rest| rest > 0);
    let lines = lines.take(MAX_EXAMPLES).map(|line| line.to_string());
    lines.chain(rest.map(|rest| format!("and {rest} more"))).map(|it| format!("\n  {it}")).collect()
}

fn title(path: &str, name: &str) -> String {
    if name.is_empty() { path.into() } else { format!("{path} ({name})") }
}

pub fn list_servers(folder: &Path) -> Result<String> {
    let mut rows = Vec::new();
    for (server, file) in MapFile::all(folder)? {
        match file.maps() {
            Ok(maps) if maps.is_empty() => {}
            Ok(maps) => {
                let notes = counted(maps.iter().map(|(_, notes)| notes).sum(), "note");
                rows.push((server, format!("{}, {notes}", counted(maps.len(), "map"))));
            }
            Err(error) => stderr::print(&format!("warning: {error:#}")),
        }
    }
    if rows.is_empty() {
        stderr::print("No maps to list. They are remembered as you play.");
    }
    Ok(table(&rows))
}

/// A server of which some maps are remembered.
pub struct Server {
    name: String,
    file: MapFile,
    maps: Vec<(MapName, usize)>,
}

impl Server {
    pub fn find(folder: &Path, address: &Address) -> Result<Self> {
        let (name, file) = (address.to_string(), MapFile::of(folder, &address.to_string()));
        let maps = file.as_ref().map(MapFile::maps).transpose()?.unwrap_or_default();
        let file = file.filter(|_| !maps.is_empty()).with_context(|| {
            format!("no maps of {name} are remembered; `glyphfire maps` lists the servers")
        })?;
        Ok(Self { name, file, maps })
    }

    /// The one map that has this path or name. A likeness is only suggested, so a slip forgets nothing.
    fn map(&self, wanted: &str) -> Result<&MapName> {
        let (maps, server) = (self.maps.iter().map(|(map, _)| map), &self.name);
        if let Some(map) = maps.clone().find(|map| map.path.as_str() == wanted) {
            return Ok(map);
        }
        let plain = |text: &str| text.trim().trim_start_matches('/').to_lowercase();
        let is_meant = |text: &str| !text.is_empty() && plain(text) == plain(wanted);
        let titles =
            |maps: Vec<&MapName>| examples(maps.iter().map(|it| title(&it.path, &it.name)));
        let meant =
            maps.clone().filter(|it| is_meant(&it.path) || is_meant(&it.name)).collect_vec();
        match meant[..] {
            [map] => return Ok(map),
            [] => {}
            _ => bail!("several maps are called `{wanted}`; give one's path:{}", titles(meant)),
        }
        let pattern = Pattern::new(wanted);
        let alike = maps.filter_map(|it| Some((pattern.likeness(&title(&it.path, &it.name))?, it)));
        let alike = alike.sorted_by_key(|(likeness, _)| *likeness).map(|it| it.1).collect_vec();
        let advice = match alike.is_empty() {
            true => format!("`glyphfire maps list {server}` lists those that are"),
            false => format!("did you mean one of these?{}", titles(alike)),
        };
        bail!("no map `{wanted}` of {server} is remembered; {advice}")
    }

    pub fn list(&self) -> String {
        let row = |(map, notes): &(MapName, usize)| match notes {
            0 => (map.path.to_string(), map.name.to_string()),
            _ => (map.path.to_string(), format!("{} ({})", map.name, counted(*notes, "note"))),
        };
        table(&self.maps.iter().map(row).collect_vec())
    }

    pub fn export(&self, map: Option<&str>, as_json: bool) -> Result<String> {
        let map = map.map(|map| self.map(map)).transpose()?;
        let pieces = self.file.export(map.map(|map| map.path.as_str()))?;
        if !as_json {
            return Ok(pieces.iter().map(describe).join("\n"));
        }
        let export = Export { version: JSON_VERSION, server: self.name.clone(), pieces };
        Ok(serde_json::to_string(&export).context("cannot write JSON")? + "\n")
    }

    pub fn forget(&self, map: Option<&str>, with_notes: bool) -> Result<String> {
        let map = map.map(|map| self.map(map)).transpose()?;
        let what = match map {
            Some(map) => title(&map.path, &map.name),
            None => format!("{} of {}", counted(self.maps.len(), "map"), self.name),
        };
        match self.file.forget(map.map(|map| map.path.as_str()), with_notes)? {
            Forgotten::Done => Ok(format!("Forgot {what}.\n")),
            Forgotten::NotWithNotes(notes) => bail!(
                "forgetting {what} would lose {}; add --notes if you mean to:{}",
                counted(notes.len(), "note"),
                examples(notes.iter())
            ),
        }
    }
}

/// A piece as text. Places count from the picture's top left tile.
fn describe(piece: &Piece) -> String {
    let titles = piece.maps.iter().map(|map| title(&map.id, &map.name));
    let picture = piece.rows.iter().map(|row| row.trim_end().into());
    let marks = piece.marks.iter().map(|it| (it.y, it.x, format!("{:<12}  {}", it.kind, it.text)));
    let exits = piece.exits.iter().map(|it| {
        let goal = title(&it.to.map, &it.to.map_name);
        (it.y, it.x, format!("{:<12}  {} to go to {goal}", "exit", it.by))
    });
    let legend = marks.chain(exits).sorted_by_key(|&(y, x, _)| (y, x)).map(|(y, x, text)| {
        (format!("{},{}", x.wrapping_sub(piece.left), y.wrapping_sub(piece.top)), text)
    });
    titles.chain(picture).map(|line| line + "\n").collect::<String>()
        + &table(&legend.collect_vec())
}

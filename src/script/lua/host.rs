//! The Lua API calls that return at once: queries of the world, and definitions of handlers and commands.

use std::collections::BTreeMap;

use mlua::{FromLuaMulti, Function, Lua, LuaString, MultiValue, Value};
use serde_json::{Value as Json, json};
use strum::VariantNames;

use super::events::{Cursor, Events, Kind};
use super::values::to_lua;
use super::view;
use crate::action::Action;
use crate::client::{Client, Report, ScriptId};
use crate::faces::Classifier;
use crate::protocol::{Point, Stat, Tag};
use crate::text::Text;
use crate::text::toml_file::suggestion;

const MAX_DEFINITIONS: usize = 1_000;
const MAX_STATUS_LINES: usize = 8;
const MAX_TEXT_LEN: usize = 4_000;

/// What scripts see of the game for one step.
pub struct GameView<'a> {
    pub client: &'a mut Client,
    pub classifier: &'a mut Classifier,
    /// Whether an action waits for the facts of items.
    pub is_appraising: bool,
}

pub struct Handler {
    pub kind: Kind,
    /// The Lua pattern that a message must match, if the handler is a trigger.
    pub pattern: Option<LuaString>,
    pub function: Function,
    pub cursor: Cursor,
    /// The handler's running task. The next event waits until it has ended.
    pub task: Option<ScriptId>,
}

/// What a script has set up.
#[derive(Default)]
pub struct Definitions {
    pub handlers: Vec<Handler>,
    pub commands: BTreeMap<String, Function>,
    pub status: BTreeMap<String, Text>,
}

pub struct Host<'a, 'o> {
    pub game: &'a mut GameView<'o>,
    pub definitions: &'a mut Definitions,
    pub events: &'a Events,
    /// The asking task's place among the messages.
    pub cursor: &'a mut Cursor,
    pub seconds: f64,
}

/// Copies a string out of Lua, cut to a limit, since Lua's memory limit does not cover the copy.
pub fn bounded(string: &LuaString) -> String {
    let bytes = string.as_bytes();
    String::from_utf8_lossy(bytes.get(..MAX_TEXT_LEN).unwrap_or(&bytes)).into()
}

fn refuse<T>(reason: String) -> mlua::Result<T> {
    Err(mlua::Error::runtime(reason))
}

impl Host<'_, '_> {
    pub fn answer(&mut self, lua: &Lua, question: &str, rest: MultiValue) -> mlua::Result<Value> {
        let GameView { client, classifier, is_appraising } = &mut self.game;
        let world = &client.world;
        let answer = match question {
            "stat" => {
                let name = bounded(&LuaString::from_lua_multi(rest, lua)?);
                match Stat::NAMED.iter().find(|(_, known)| *known == name) {
                    Some(&(stat, _)) => world.stats.get(stat).into(),
                    None => view::stats(world)[name].take(),
                }
            }
            "stats" => view::stats(world),
            "inventory" => world.inventory().map(|item| view::item(item, world)).collect(),
            "ground" => view::items(world, Tag::GROUND),
            "container" => world.open_container().map(|open| view::items(world, open.tag)).into(),
            "spells" => view::spells(world),
            "in_view" => {
                let sightings = classifier.sightings(&world.map, &world.faces);
                sightings.iter().map(|seen| view::sighting(seen, world)).collect()
            }
            "position" => json!({ "x": world.map.player().x, "y": world.map.player().y }),
            "is_identified" => world.map.is_identified().into(),
            "is_appraising" => (*is_appraising).into(),
            "map" => {
                world.map_name.as_ref().map(|it| json!({ "id": it.path, "name": it.name })).into()
            }
            "tile" => {
                let (x, y) = <(i16, i16)>::from_lua_multi(rest, lua)?;
                view::tile(Point::new(x.into(), y.into()), world, classifier)
            }
            "ask_players" | "ask_parties" => {
                client.ask_for(match question {
                    "ask_parties" => &Report::OF_PARTIES,
                    _ => &[Report::Players],
                });
                Json::Null
            }
            "awaits_report" => client.awaits_report().into(),
            "players" => world.company.players_json().into(),
            "parties" => world.company.parties_json().into(),
            "now" => self.seconds.into(),
            "message" => {
                self.events.next(Kind::Message, self.cursor).map(|said| said.text()).into()
            }
            "print" => {
                client.print(0, &bounded(&LuaString::from_lua_multi(rest, lua)?));
                Json::Null
            }
            _ => self.define(lua, question, rest).map(|()| Json::Null)?,
        };
        to_lua(lua, &answer)
    }

    fn define(&mut self, lua: &Lua, what: &str, rest: MultiValue) -> mlua::Result<()> {
        let Definitions { handlers, commands, status } = &mut self.definitions;
        if what == "status" {
            let (key, text) = <(LuaString, Option<LuaString>)>::from_lua_multi(rest, lua)?;
            status.remove(&bounded(&key));
            if status.len() >= MAX_STATUS_LINES {
                return refuse(format!("a script has at most {MAX_STATUS_LINES} status lines"));
            }
            status.extend(text.map(|text| (bounded(&key), Text::clean(&bounded(&text)))));
            return Ok(());
        }
        if handlers.len() + commands.len() >= MAX_DEFINITIONS {
            return refuse(format!("a script has at most {MAX_DEFINITIONS} handlers and commands"));
        }
        let (name, function, pattern) = <(LuaString, _, _)>::from_lua_multi(rest, lua)?;
        let name = bounded(&name).to_lowercase();
        let ends_word = |it: char| it.is_whitespace() || it.is_control() || it == ';';
        match name.parse() {
            Ok(kind) if what == "on" => {
                let cursor = self.events.end();
                handlers.push(Handler { kind, pattern, function, cursor, task: None });
            }
            Err(_) if what == "on" => {
                let advice = suggestion(&name, Kind::VARIANTS.iter().copied());
                return refuse(format!("there is no event `{name}`; {advice}"));
            }
            _ if name.is_empty() || name.contains(ends_word) => {
                return refuse("a command's name is one word".into());
            }
            _ if !matches!(Action::parse(&name), Ok(Action::Send(_))) => {
                let advice = "is a direction or one of the client's actions; choose another name";
                return refuse(format!("`{name}` {advice}"));
            }
            _ => drop(commands.insert(name, function)),
        }
        Ok(())
    }
}

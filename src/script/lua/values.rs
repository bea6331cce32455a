//! Lua's values to JSON and back.
//!
//! mlua's own serialiser would follow a table that is shared many times for as long as that takes,
//! and would turn some tables into others without a word.

use mlua::serde::SerializeOptions;
use mlua::{Lua, LuaSerdeExt, Table, Value};
use serde_json::Value as Json;

use crate::script::store::Store;

/// Measured roughly as the store's size in JSON.
const MAX_STORE_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 32;

pub fn to_lua(lua: &Lua, json: &Json) -> mlua::Result<Value> {
    let options = SerializeOptions::new().set_array_metatable(false).serialize_unit_to_null(false);
    lua.to_value_with(json, options)
}

/// Converts the `store` table. An error completes a sentence that begins with "it".
pub fn to_store(store: Value) -> Result<Store, String> {
    match store {
        Value::Table(table) => fields(&table, &mut { MAX_STORE_BYTES }, 0),
        _ => Err("is not a table".into()),
    }
}

fn spend(room: &mut usize, bytes: usize) -> Result<(), String> {
    let full = || format!("holds more than {} KB", MAX_STORE_BYTES >> 10);
    *room = room.checked_sub(bytes).ok_or_else(full)?;
    Ok(())
}

fn text(string: &mlua::LuaString, room: &mut usize) -> Result<String, String> {
    spend(room, string.as_bytes().len())?;
    Ok(string.to_str().map_err(|_| "holds a string that is not UTF-8")?.to_owned())
}

fn pairs(table: &Table) -> impl Iterator<Item = (Value, Value)> {
    table.pairs().filter_map(Result::ok)
}

fn fields(table: &Table, room: &mut usize, depth: usize) -> Result<Store, String> {
    let field = |(key, value)| match key {
        Value::String(key) => Ok((text(&key, room)?, to_json(value, room, depth + 1)?)),
        _ => Err("holds a table that is neither a list nor has only strings for keys".into()),
    };
    pairs(table).map(field).collect()
}

fn to_json(value: Value, room: &mut usize, depth: usize) -> Result<Json, String> {
    spend(room, 4)?;
    Ok(match value {
        Value::Boolean(truth) => truth.into(),
        Value::Integer(number) => number.into(),
        Value::Number(number) if number.is_finite() => number.into(),
        Value::Number(_) => return Err("holds a number that is not finite".into()),
        Value::String(string) => text(&string, room)?.into(),
        Value::Table(_) if depth > MAX_DEPTH => return Err("holds a table inside itself".into()),
        Value::Table(table) => {
            let members = table.sequence_values().filter_map(Result::ok);
            let members: Vec<Value> = members.take(MAX_STORE_BYTES).collect();
            if members.is_empty() || pairs(&table).nth(members.len()).is_some() {
                return Ok(fields(&table, room, depth)?.into_iter().collect());
            }
            members.into_iter().map(|it| to_json(it, room, depth + 1)).collect::<Result<_, _>>()?
        }
        other => return Err(format!("holds a {}", other.type_name())),
    })
}

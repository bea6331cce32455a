//! What Lua scripts keep for one character.

use std::collections::BTreeMap;

use serde_json::Value;

pub type Store = BTreeMap<String, Value>;

/// The keys whose values differ, each with its new value unless it has gone.
pub fn differences(old: &Store, new: &Store) -> Vec<(String, Option<Value>)> {
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    let changed = new.keys().filter(|key| old.get(*key) != new.get(*key));
    gone.chain(changed).map(|key| (key.clone(), new.get(key).cloned())).collect()
}

pub fn update(store: &mut Store, differences: Vec<(String, Option<Value>)>) {
    for (key, value) in differences {
        match value {
            Some(value) => store.insert(key, value),
            None => store.remove(&key),
        };
    }
}

//! JSON to Lua and back.
//!
//! Lua has no null, no key order and one empty table. So each table remembers the JSON it was made from,
//! and what a hook leaves alone comes back exactly as it was.

use std::collections::{BTreeMap, HashMap};
use std::ffi::c_void;

use mlua::{Error, Lua, Result, Table, Value as LuaValue};
use serde_json::{Map, Value};

const MAX_DEPTH: usize = 100;
/// In schemas and chat requests, a new empty table is a list under these keys and an object under others.
const LIST_KEYS: [&str; 15] = [
    "allOf",
    "anyOf",
    "content",
    "enum",
    "examples",
    "hooks",
    "images",
    "messages",
    "oneOf",
    "prefixItems",
    "required",
    "results",
    "stop",
    "tool_calls",
    "tools",
];

#[derive(Default)]
pub struct Origins<'a> {
    /// Holding the table keeps its address from being used again.
    tables: HashMap<*const c_void, (Table, &'a Value)>,
    /// As `vendor.rxi.json` has it: an empty table is a list, and 2.0 is written 2.
    plain: bool,
}

/// Where a value sits in its parent.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    before: Option<&'a Value>,
    wants_list: bool,
    /// Its keys are the names of a schema's properties, not keywords.
    holds_names: bool,
    depth: usize,
}

impl<'a> Origins<'a> {
    pub fn plain() -> Self {
        Self { plain: true, ..Self::default() }
    }

    pub fn put_in(&mut self, lua: &Lua, value: &'a Value) -> Result<LuaValue> {
        let table = match value {
            Value::Null => return Ok(LuaValue::Nil),
            Value::Bool(value) => return Ok(LuaValue::Boolean(*value)),
            Value::Number(number) => {
                let float = || LuaValue::Number(number.as_f64().unwrap_or_default());
                return Ok(number.as_i64().map_or_else(float, LuaValue::Integer));
            }
            Value::String(text) => return lua.create_string(text).map(LuaValue::String),
            Value::Array(items) => {
                let table = lua.create_table_with_capacity(items.len(), 0)?;
                for (index, item) in items.iter().enumerate() {
                    table.raw_set(index + 1, self.put_in(lua, item)?)?;
                }
                table
            }
            Value::Object(fields) => {
                let table = lua.create_table_with_capacity(0, fields.len())?;
                for (key, field) in fields {
                    table.raw_set(key.as_str(), self.put_in(lua, field)?)?;
                }
                table
            }
        };
        if !self.plain {
            self.tables.insert(table.to_pointer(), (table.clone(), value));
        }
        Ok(LuaValue::Table(table))
    }

    pub fn to_json(&self, value: &LuaValue) -> Result<Value> {
        self.convert(value, Place::default())
    }

    fn convert(&self, value: &LuaValue, place: Place<'a>) -> Result<Value> {
        Ok(match value {
            LuaValue::Nil => Value::Null,
            LuaValue::Boolean(value) => Value::Bool(*value),
            LuaValue::Integer(number) => (*number).into(),
            LuaValue::Number(number) if !number.is_finite() => {
                return Err(Error::runtime(format!("the number {number} cannot be written as JSON")));
            }
            LuaValue::Number(number) => match place.before {
                Some(same) if same.as_f64() == Some(*number) => same.clone(),
                _ if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
                _ => (*number).into(),
            },
            LuaValue::String(text) => text.to_string_lossy().into(),
            LuaValue::Table(table) => self.table(table, place)?,
            other => {
                return Err(Error::runtime(format!("a {} cannot be written as JSON", other.type_name())));
            }
        })
    }

    fn table(&self, table: &Table, place: Place<'a>) -> Result<Value> {
        if place.depth > MAX_DEPTH {
            return Err(Error::runtime(format!("a table holds itself, or nests past {MAX_DEPTH} levels")));
        }
        let (mut items, mut fields) = (BTreeMap::new(), BTreeMap::new());
        table.for_each(|key: LuaValue, value: LuaValue| {
            match key {
                LuaValue::Integer(index) if index > 0 => items.insert(index as usize - 1, value),
                LuaValue::String(key) => fields.insert(key.to_string_lossy(), value),
                _ => return Err(mixed_keys()),
            };
            Ok(())
        })?;
        let origin = self.tables.get(&table.to_pointer()).map(|(_, origin)| *origin);
        let is_list = match (items.is_empty(), fields.is_empty()) {
            (false, false) => return Err(mixed_keys()),
            (true, true) => origin.or(place.before).map_or(self.plain || place.wants_list, Value::is_array),
            (no_items, _) => !no_items,
        };
        let inner = Place { depth: place.depth + 1, ..Place::default() };
        if is_list {
            return self.list(items, origin.and_then(Value::as_array).map_or(&[], Vec::as_slice), inner);
        }
        let is_list_schema = fields.get("type").and_then(LuaValue::as_string).is_some_and(|it| it == "array");
        let field = |key: &str, value: &LuaValue| {
            let is_keyword = !place.holds_names;
            let place = Place {
                before: origin.and_then(|origin| origin.get(key)).filter(|before| !before.is_null()),
                wants_list: is_keyword && (LIST_KEYS.contains(&key) || (is_list_schema && key == "default")),
                holds_names: is_keyword && key == "properties",
                ..inner
            };
            self.convert(value, place)
        };
        let mut object = Map::new();
        for (key, before) in origin.and_then(Value::as_object).into_iter().flatten() {
            match fields.remove(key) {
                Some(value) => object.insert(key.clone(), field(key, &value)?),
                None if before.is_null() => object.insert(key.clone(), Value::Null),
                None => None,
            };
        }
        for (key, value) in &fields {
            object.insert(key.clone(), field(key, value)?);
        }
        Ok(object.into())
    }

    /// A gap is allowed only where the original had a null.
    fn list(&self, items: BTreeMap<usize, LuaValue>, origin: &'a [Value], inner: Place<'a>) -> Result<Value> {
        let mut list = Vec::with_capacity(items.len());
        let was_null = |index: usize| origin.get(index).is_some_and(Value::is_null);
        for (index, item) in items {
            while list.len() < index {
                if !was_null(list.len()) {
                    return Err(Error::runtime("a list has a gap; remove items with table.remove"));
                }
                list.push(Value::Null);
            }
            list.push(self.convert(&item, Place { before: origin.get(index), ..inner })?);
        }
        while was_null(list.len()) {
            list.push(Value::Null);
        }
        Ok(list.into())
    }
}

fn mixed_keys() -> Error {
    Error::runtime("a table's keys must be all strings, or all list positions")
}

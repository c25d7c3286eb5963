//! What an agent is offered: the built-in tools, then capabilities' own.

mod discovery;
mod groups;
mod instructions;
pub(crate) mod paging;
pub(crate) mod portable;

pub(crate) use groups::{Group, Selection};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::run::{self, Run, catalog};
use crate::{Outcome, Result, Session, caps, commands, library};

/// Some clients refuse or cut a longer list; `capability_call` reaches the rest.
pub(crate) const MOST_LISTED: usize = 80;
/// These only pass a call on to a capability, and hooks see that call instead.
const FORWARDING: [&str; 2] = ["capability_call", "execute_cap"];

#[rustfmt::skip]
const SUBJECTS: &[(Group, &[BuiltIn])] = &[
    (Group::Search, discovery::TOOLS),
    (Group::Caps, crate::caps::TOOLS),
    (Group::Capsules, crate::capsules::TOOLS),
    (Group::Caps, crate::authoring::TOOLS),
    (Group::Caps, crate::proposals::tools::TOOLS),
    (Group::Caps, crate::schedule::TOOLS),
    (Group::Lua, crate::lua::TOOLS),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    ReadOnly,
    /// Adds or changes, and loses nothing.
    Additive,
    Destructive,
    /// Whatever the code that it runs does.
    Unknown,
}

pub struct BuiltIn {
    pub name: &'static str,
    pub description: &'static str,
    pub hint: Hint,
    /// Usually `schema::<Arguments>`.
    pub schema: fn() -> Map<String, Value>,
    /// Usually through [`json`]. An `Err` reaches the agent as its message.
    pub call: fn(&Session, Value) -> Result<Outcome>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub hint: Hint,
}

impl Listing {
    /// As a chat request holds it.
    pub(crate) fn as_function(&self) -> Value {
        let function = serde_json::json!({ "name": self.name, "description": self.description, "parameters": self.schema });
        serde_json::json!({ "type": "function", "function": function })
    }
}

pub(crate) fn built_in() -> impl Iterator<Item = &'static BuiltIn> {
    SUBJECTS.iter().flat_map(|(_, tools)| *tools)
}

/// A plain object schema: no references, no nulls and no formats, which some clients refuse.
pub(crate) fn schema<T: JsonSchema>() -> Map<String, Value> {
    let plain = schemars::transform::RecursiveTransform(|schema: &mut schemars::Schema| {
        let Some(fields) = schema.as_object_mut() else { return };
        fields.retain(|key, value| key != "format" && key != "title" && !value.is_null());
        for key in ["type", "enum"] {
            if let Some(Value::Array(options)) = fields.get_mut(key) {
                options.retain(|option| !option.is_null() && (key == "enum" || option != "null"));
            }
        }
        if let Some([only]) = fields.get("type").and_then(Value::as_array).map(Vec::as_slice) {
            fields.insert("type".into(), only.clone());
        }
    });
    let settings =
        schemars::generate::SchemaSettings::draft2020_12().with_transform(plain).with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
    let mut fields =
        settings.into_generator().into_root_schema_for::<T>().as_object().cloned().unwrap_or_default();
    fields.remove("description");
    fields.entry("properties").or_insert_with(|| Map::new().into());
    fields
}

/// Calls a typed function, and answers with its result as JSON text.
pub(crate) fn json<A: DeserializeOwned, T: Serialize>(
    session: &Session,
    args: Value,
    function: impl FnOnce(&Session, A) -> Result<T>,
) -> Result<Outcome> {
    Ok(run::success(serde_json::to_string(&function(session, commands::arguments(args)?)?)?))
}

impl Session {
    pub fn list_tools(&self) -> Result<Vec<Listing>> {
        self.list_tools_favouring(&[])
    }

    /// The tools named in `first` are listed however many others there are.
    pub(crate) fn list_tools_favouring(&self, first: &[String]) -> Result<Vec<Listing>> {
        library::skim(&self.deck, "tools != '[]' OR has_patterns")?;
        let catalog = catalog::current(self)?;
        let capsules = crate::capsules::CapsuleSettings::load(self).unwrap_or_default();
        let is_offered = |name| capsules.offers(name) && !crate::lua::hides_tool(&self.deck, name);
        let selection = self.connection.tool_groups.lock().clone();
        let own = SUBJECTS.iter().filter(|(group, _)| selection.has(*group)).flat_map(|(_, tools)| *tools);
        let own = own.filter(|tool| is_offered(tool.name)).map(|tool| Listing {
            name: tool.name.into(),
            description: tool.description.into(),
            schema: (tool.schema)(),
            hint: tool.hint,
        });
        let ranks: Vec<_> = catalog.entries.iter().map(|entry| caps::activation::rank(self, entry)).collect();
        let mut offers: Vec<_> = catalog.offers.iter().filter(|offer| ranks[offer.entry].is_some()).collect();
        offers.sort_by_key(|offer| (!first.contains(&offer.name), ranks[offer.entry]));
        let offered = offers.into_iter().filter_map(|offer| {
            let entry = &catalog.entries[offer.entry];
            let is_built_in = library::official::is_built_in(&entry.spot);
            selection.has(if is_built_in { Group::Skills } else { Group::Library }).then_some(())?;
            let parsed = self.deck.run_cache.parsed(&self.deck, entry).ok()?;
            let tool = parsed.tool(&offer.own_name)?;
            Some(Listing {
                name: offer.name.clone(),
                description: tool.description.clone() + &caps::setup_note(&self.deck, entry),
                schema: portable::schema(&tool.schema),
                hint: if is_built_in { run::skills_tool_hint(&tool.name) } else { Hint::Unknown },
            })
        });
        Ok(own.chain(offered).take(MOST_LISTED).collect())
    }

    /// Any tool by the name it is offered under, listed or not.
    pub fn call_tool(&self, name: &str, args: Map<String, Value>) -> Outcome {
        let outcome = match built_in().find(|tool| tool.name == name) {
            Some(tool) if FORWARDING.contains(&name) => (tool.call)(self, args.into()),
            Some(tool) => Ok(crate::hooks::around_tool(self, name, &args.into(), |session, args| {
                (tool.call)(session, args.clone()).unwrap_or_else(|error| run::failure(error.message))
            })),
            None => self.run(Run { tool: name.into(), args, ..Run::default() }),
        };
        outcome.unwrap_or_else(|error| run::failure(error.message))
    }
}

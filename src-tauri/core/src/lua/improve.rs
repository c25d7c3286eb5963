//! `self_improvement`: the setting that lets agents learn to write plugins, and propose them.

use capdeck_formats::lua::FILE;
use capdeck_formats::skill;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::commands::Nothing;
use crate::config::Config;
use crate::library::roots::{self, Root};
use crate::library::{Kind, Spot};
use crate::proposals::drafts::WorkingCopy;
use crate::run::catalog;
use crate::signals::Topic;
use crate::tools::{self, BuiltIn, Hint};
use crate::{Deck, Error, Result, Session, proposals};

const SKILL: &str = "capdeck-lua";
const TOOL: &str = "propose_lua_plugin";

pub(crate) const TOOLS: &[BuiltIn] = &[BuiltIn {
    name: TOOL,
    description: "Propose a new Lua plugin, or a new version of one: a slash command, tools or hooks that last. Read the skill capdeck-lua first. The person reviews it; until then its tools run as a draft.",
    hint: Hint::Additive,
    schema: tools::schema::<Propose>,
    call: |session, args| tools::json(session, args, propose),
}];

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SelfImprovement {
    pub enabled: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Propose {
    /// The whole Lua file. Its table's `id` names the plugin.
    source: String,
    /// A whole SKILL.md that tells agents when to use the plugin.
    skill_md: Option<String>,
    /// Why the person should accept it.
    reason: Option<String>,
}

pub fn setting(session: &Session, _: Nothing) -> Result<SelfImprovement> {
    Ok(SelfImprovement { enabled: Config::load(&session.deck.home)?.self_improvement })
}

pub fn set(session: &Session, args: SelfImprovement) -> Result<SelfImprovement> {
    Config::set(&session.deck.home, &["self_improvement"], Some(args.enabled.into()))?;
    session.deck.announce(Topic::Library);
    Ok(args)
}

fn is_on(deck: &Deck) -> bool {
    Config::load(&deck.home).is_ok_and(|config| config.self_improvement)
}

pub(crate) fn hides_skill(deck: &Deck, spot: &Spot) -> bool {
    spot.folder == SKILL && spot.root == roots::OFFICIAL && !is_on(deck)
}

pub(crate) fn hides_tool(deck: &Deck, name: &str) -> bool {
    name == TOOL && !is_on(deck)
}

/// Both files are checked before either is proposed.
fn propose(session: &Session, args: Propose) -> Result<Value> {
    let deck = &session.deck;
    if !is_on(deck) {
        return Err(Error::denied(
            "Agents may not write Lua plugins. The person can turn on self_improvement in Settings or config.toml.",
        ));
    }
    let with_text = |kind: Kind, name: &str, text: &str| {
        let mut copy = WorkingCopy::of(session, &Root::library(kind), name)?;
        deck.records.write(|db| copy.files.set(db, kind.defining_file(), Some(text)))?;
        proposals::validate(session, kind, name, &copy.files).map(|_| copy)
    };
    let source = args.source.trim_start_matches('\u{feff}');
    let name =
        Kind::Lua.parse(deck, source, None).map_err(|problem| Error::invalid(problem.in_file(FILE)))?.name;
    let plugin = with_text(Kind::Lua, &name, source)?;
    let paired = args.skill_md.filter(|text| !text.trim().is_empty()).map(|text| {
        let definition =
            skill::parse(&text).map_err(|problem| Error::invalid(problem.in_file("SKILL.md")))?;
        with_text(Kind::Skill, &definition.name, &text)
    });
    let paired = paired.transpose()?;
    let (_, mut receipt) = plugin.propose(session, args.reason.clone())?;
    receipt["tools"] = json!(catalog::offered_names(session, &format!("lua:{name}"))?);
    if let Some(paired) = paired {
        let reason = format!("Goes with the plugin {name}. {}", args.reason.unwrap_or_default());
        let proposed = paired.propose(session, Some(reason));
        receipt["skill"] =
            proposed.map_or_else(|error| json!({ "error": error.message }), |(_, receipt)| receipt);
    }
    Ok(receipt)
}

//! Keeps answers about a large library within what every client passes to its model whole.

use serde_json::{Value, json};

use crate::library::Summary;

pub(super) const PAGE_BYTES: usize = 10_000;
/// For one search result's tools.
const TOOLS_BYTES: usize = 6000;
const SHORT_DESCRIPTION: usize = 100;

/// A JSON list. One that is too long comes shortened and in pages, whose last item says how to go on.
pub(crate) fn skills(skills: &[Summary], offset: usize) -> String {
    let skills: Vec<&Summary> = skills.iter().filter(|skill| skill.hidden_by.is_none()).collect();
    let whole = |Summary { name, description, origin, enabled, tools, problem, .. }: &Summary| json!({ "name": name, "description": description, "origin": origin, "enabled": enabled, "tools": tools, "problem": problem });
    let short = |skill: &Summary| {
        let mut short = json!({ "name": skill.name, "description": shortened(&skill.description, SHORT_DESCRIPTION), "enabled": skill.enabled });
        if let Some(problem) = &skill.problem {
            short["problem"] = shortened(problem, 3 * SHORT_DESCRIPTION).into();
        }
        short
    };
    let rest = skills.get(offset..).unwrap_or_default();
    let mut page = within(PAGE_BYTES, rest.iter().copied().map(whole));
    if page.len() < rest.len() {
        page = within(PAGE_BYTES - 300, rest.iter().copied().map(short));
    }
    if page.len() < rest.len() {
        let hint =
            "Pass next_offset as offset for the next page, or find a skill at once with capability_search.";
        page.push(json!({ "total": skills.len(), "next_offset": offset + page.len(), "hint": hint }));
    }
    Value::from(page).to_string()
}

/// Where they do not all fit, those that the query names keep their schemas and the others only their names.
pub(super) fn tools(mut tools: Vec<Value>, query: &str) -> Vec<Value> {
    if within(TOOLS_BYTES, tools.iter().cloned()).len() < tools.len() {
        let query = query.to_lowercase();
        tools.sort_by_cached_key(|tool| {
            let [name, description] =
                ["name", "description"].map(|key| tool[key].as_str().unwrap_or_default().to_lowercase());
            let score = |word| {
                4 * usize::from(name == word)
                    + 2 * usize::from(name.contains(word))
                    + usize::from(description.contains(word))
            };
            std::cmp::Reverse(query.split_whitespace().take(50).map(score).sum::<usize>())
        });
        let whole = within(TOOLS_BYTES, tools.iter().cloned()).len();
        tools[whole..].iter_mut().for_each(|tool| *tool = json!({ "name": tool["name"] }));
    }
    tools
}

/// The first item always fits.
fn within(bytes: usize, items: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut used = 0;
    let fits = |item: &Value| {
        let is_first = used == 0;
        used += item.to_string().len() + 1;
        is_first || used < bytes
    };
    items.take_while(fits).collect()
}

pub(super) fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

//! Capsules as a reader at a terminal sees them.

use capdeck_core::capsules::{CapsuleHistory, CapsuleList, CapsuleSaved, CapsuleSummary, Pagination};
use capdeck_core::formats::capsule::snippet_runs;

use crate::output::{BOLD, DIM, PLAIN, Text, WARN, excerpt, local_time};

pub const NONE: &str = "No capsules. `capdeck capsule inventory` lists every workspace.";

pub fn saved(saved: &CapsuleSaved, text: &mut Text) {
    text.line(format_args!("Saved {} as revision {}.", saved.id, saved.revision));
}

pub fn capsule(capsule: &CapsuleSummary, text: &mut Text) {
    heading(capsule, text);
    let tags = capsule.tags.as_ref().map(|tags| tags.join(", "));
    let facts = [
        ("revision", &Some(capsule.revision.to_string())),
        ("tags", &tags),
        ("source", &capsule.source),
        ("run", &capsule.run_id),
        ("phase", &capsule.phase),
        ("role", &capsule.role),
    ];
    let facts = facts.iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
    text.styled_line(DIM, facts.collect::<Vec<_>>().join("  "));
    if let Some(body) = &capsule.capsule_text {
        text.line(format_args!("\n{}\n", body.trim_end()));
    }
}

pub fn list(list: &CapsuleList, text: &mut Text) {
    for capsule in &list.items {
        heading(capsule, text);
        if let Some(snippet) = &capsule.snippet {
            text.put(PLAIN, "    ");
            for (run, is_match) in snippet_runs(&snippet.split_whitespace().collect::<Vec<_>>().join(" ")) {
                text.put(if is_match { WARN.bold() } else { PLAIN }, run);
            }
            text.line("");
        }
    }
    if list.items.is_empty() {
        text.line(NONE);
    }
    more(&list.pagination, text);
}

pub fn history(history: &CapsuleHistory, text: &mut Text) {
    for revision in &history.items {
        text.put(BOLD, format_args!("{:>4}  ", revision.summary.revision))
            .put(PLAIN, format_args!("{}  {}", local_time(revision.summary.updated_at), revision.change))
            .styled_line(DIM, format_args!("  {}", revision.author));
    }
    more(&history.pagination, text);
}

fn heading(capsule: &CapsuleSummary, text: &mut Text) {
    let name = capsule.name.as_deref().unwrap_or("(unnamed)");
    text.put(BOLD, excerpt(&format!("{}/{name}", capsule.workspace), 80));
    if let Some(title) = capsule.title.as_deref().filter(|title| *title != name) {
        text.put(PLAIN, format_args!("  {}", excerpt(title, 60)));
    }
    if capsule.deleted_at.is_some() {
        text.put(WARN, "  deleted");
    }
    text.styled_line(DIM, format_args!("  {}  {}", local_time(capsule.updated_at), capsule.id));
}

fn more(page: &Pagination, text: &mut Text) {
    if page.has_more {
        let next = page.offset + page.limit;
        text.styled_line(DIM, format_args!("{} more: add --offset {next}", page.total - next));
    }
}

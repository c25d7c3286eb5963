//! Draws the table of capabilities by agents.

use capdeck_core::agents::{Matrix, Remedy, Sight};

use crate::output::{BOLD, DIM, GOOD, PLAIN, Text, WARN, excerpt};

const NAME_WIDTH: usize = 30;
const CELL_WIDTH: usize = 8;

pub fn draw(Matrix { agents, rows }: &Matrix, text: &mut Text) {
    let widths: Vec<usize> = agents.iter().map(|agent| agent.status.id.len().max(CELL_WIDTH) + 2).collect();
    text.put(PLAIN, format_args!("{:NAME_WIDTH$}", ""));
    for (agent, width) in agents.iter().zip(&widths) {
        text.put(BOLD, format_args!("{:width$}", agent.status.id));
    }
    text.styled_line(BOLD, "used");
    for row in rows {
        text.put(
            if row.enabled { PLAIN } else { DIM },
            format_args!("{:NAME_WIDTH$}", excerpt(&row.name, NAME_WIDTH - 2)),
        );
        for (cell, width) in row.cells.iter().zip(&widths) {
            let (style, word) = match cell.sight {
                Sight::Linked => (GOOD, "linked"),
                Sight::Copied => (GOOD, "copied"),
                Sight::Shared => (PLAIN, "shared"),
                Sight::Blocked => (WARN, "blocked"),
                Sight::Search => (DIM, "search"),
                Sight::None => (DIM, "-"),
            };
            text.put(style, format_args!("{word:width$}"));
        }
        match row.usage.uses {
            0 => text.styled_line(DIM, "never"),
            uses => text.line(uses),
        }
        for cell in row.cells.iter().filter(|cell| matches!(cell.sight, Sight::Blocked | Sight::Copied)) {
            let fix = match cell.remedy {
                Some(Remedy::Rewrite) => " `capdeck agent fix` can mend that.",
                Some(Remedy::Link) => " Link it again.",
                _ => "",
            };
            cell.reason.iter().for_each(|reason| text.styled_line(WARN, format_args!("  {reason}{fix}")));
        }
    }
    text.put(DIM, format_args!("{:NAME_WIDTH$}", "tokens a request, about"));
    for (agent, width) in agents.iter().zip(&widths) {
        let tokens = agent.cost.as_ref().map_or(0, |cost| cost.skill_tokens + cost.tool_tokens);
        text.put(DIM, format_args!("{tokens:<width$}"));
    }
    text.line("");
}

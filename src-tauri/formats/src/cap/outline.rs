//! Splits a CAP.md at its headings and code fences, keeping where each part lies in the file.

use std::ops::Range;

use crate::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    Opens,
    Code,
    Closes,
}

pub struct Line<'t> {
    /// Without its line end.
    pub text: &'t str,
    pub number: usize,
    /// With its line end.
    pub span: Range<usize>,
    pub role: Role,
}

pub struct Section<'t> {
    pub title: &'t str,
    pub line: usize,
    pub span: Range<usize>,
    /// The lines under the heading.
    pub lines: &'t [Line<'t>],
}

pub struct Fence {
    pub tag: String,
    pub body: String,
    /// The line of the opening fence.
    pub line: usize,
    pub body_span: Range<usize>,
}

impl Section<'_> {
    pub fn text(&self) -> String {
        join(self.lines).trim().to_owned()
    }
}

/// The lines of `text` from the byte `start` on.
pub fn lines(text: &str, start: usize) -> Vec<Line<'_>> {
    let mut offset = start;
    let mut open: Option<&str> = None;
    let first_number = text[..start].matches('\n').count() + 1;
    let numbered = text[start..].split_inclusive('\n').zip(first_number..);
    numbered
        .map(|(whole, number)| {
            let text = whole.trim_end_matches(['\r', '\n']);
            let role = match (open, marker(text)) {
                (None, None) => Role::Text,
                (None, Some((marker, _))) => {
                    open = Some(marker);
                    Role::Opens
                }
                (Some(opening), Some((marker, ""))) if marker.starts_with(opening) => {
                    open = None;
                    Role::Closes
                }
                (Some(_), _) => Role::Code,
            };
            let span = offset..offset + whole.len();
            offset = span.end;
            Line { text, number, span, role }
        })
        .collect()
}

/// A fence line's run of backticks or tildes, and what follows it, by CommonMark's rule.
fn marker(line: &str) -> Option<(&str, &str)> {
    let rest = line.trim_start_matches(' ');
    let sign = rest.chars().next().filter(|sign| matches!(sign, '`' | '~'))?;
    let info = rest.trim_start_matches(sign);
    let run = &rest[..rest.len() - info.len()];
    let is_fence = line.len() - rest.len() < 4 && run.len() >= 3 && !(sign == '`' && info.contains('`'));
    is_fence.then_some((run, info.trim()))
}

/// The parts of `lines` that start at a heading with this prefix, outside code.
pub fn sections<'t>(lines: &'t [Line<'t>], prefix: &str) -> Vec<Section<'t>> {
    let is_heading = |line: &Line| line.role == Role::Text && line.text.starts_with(prefix);
    lines
        .chunk_by(|_, next| !is_heading(next))
        .filter(|chunk| is_heading(&chunk[0]))
        .map(|chunk| Section {
            title: chunk[0].text[prefix.len()..].trim(),
            line: chunk[0].number,
            span: chunk[0].span.start..chunk[chunk.len() - 1].span.end,
            lines: &chunk[1..],
        })
        .collect()
}

pub fn fences(lines: &[Line]) -> Result<Vec<Fence>, Problem> {
    let openings = lines.iter().enumerate().filter(|(_, line)| line.role == Role::Opens);
    openings.map(|(index, opening)| fence(opening, &lines[index + 1..])).collect()
}

fn fence(opening: &Line, rest: &[Line]) -> Result<Fence, Problem> {
    let (run, info) = marker(opening.text).unwrap_or_default();
    let unclosed = || {
        let fix = format!("Add a line with {run} where the code ends.");
        Problem::new("this code fence is never closed", fix).at(opening.number)
    };
    let end = rest.iter().position(|line| line.role == Role::Closes).ok_or_else(unclosed)?;
    let code = &rest[..end];
    // With its own end missing, a block runs on through the next heading and takes the end of the next block.
    let mut after_heading = code.iter().skip_while(|line| !line.text.starts_with("##"));
    if after_heading.any(|line| marker(line.text).is_some_and(|(inner, _)| inner == run)) {
        return Err(unclosed());
    }
    Ok(Fence {
        tag: info.split_whitespace().next().unwrap_or_default().to_lowercase(),
        body: join(code),
        line: opening.number,
        body_span: opening.span.end..rest[end].span.start,
    })
}

fn join(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text).collect::<Vec<_>>().join("\n")
}

/// Finds the file's line for a byte of a block's text.
pub struct LineIndex {
    first: usize,
    breaks: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str, first: usize) -> Self {
        Self { first, breaks: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    pub fn line(&self, offset: usize) -> usize {
        self.first + self.breaks.partition_point(|&at| at < offset)
    }
}

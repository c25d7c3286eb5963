//! Changes parts of a CAP.md, and keeps its other scripts, prose and unknown sections as they are.

use std::ops::Range;

use serde_json::{Value, json};

use super::{Cap, NAME_RULE, Sandbox, Script, ScriptKind, ScriptRuntime, is_name, outline};
use crate::{Problem, frontmatter, text};

/// What is `None` stays as it is or, in a new script, takes the default.
#[derive(Clone, Debug, Default)]
pub struct ScriptEdit {
    pub name: String,
    pub body: String,
    pub kind: Option<ScriptKind>,
    pub runtime: Option<ScriptRuntime>,
    pub schema: Option<Value>,
    pub sandbox: Option<Sandbox>,
    pub timeout: Option<u32>,
    pub allowed_hosts: Option<Vec<String>>,
}

fn parsed(file: &str) -> Result<Cap, Problem> {
    Ok(super::parse(file, None)?.cap.unwrap_or_default())
}

fn splice(file: &str, range: Range<usize>, part: &str) -> String {
    [&file[..range.start], &text::with_line_ends_of(file, part), &file[range.end..]].concat()
}

/// Adds a paragraph at the end of a section.
fn append(file: &str, end: usize, part: &str) -> String {
    let start = file[..end].trim_end().len();
    splice(
        file,
        start..end,
        &format!("\n\n{}\n{}", part.trim_end(), if end < file.len() { "\n" } else { "" }),
    )
}

fn section(cap: &Cap, title: &str) -> Option<Range<usize>> {
    cap.sections.iter().find(|(known, _)| known == title).map(|(_, span)| span.clone())
}

pub fn new(
    name: &str,
    description: &str,
    for_project: bool,
    scripts: &[ScriptEdit],
) -> Result<String, Problem> {
    let scope = if for_project { "scope: project\n" } else { "" };
    let head = format!("---\nname: {name}\ndescription:\nversion: 1\n{scope}---\n\n## Scripts\n");
    let mut file = frontmatter::set(&head, "description", &json!(description))?;
    for script in scripts {
        file = append(&file, file.len(), &script.render("", None)?);
    }
    Ok(file)
}

/// Merges scripts by name, or replaces them all, and raises the version.
pub fn put_scripts(file: &str, scripts: &[ScriptEdit], replace_all: bool) -> Result<String, Problem> {
    let mut file = frontmatter::set(file, "version", &json!(parsed(file)?.version + 1))?;
    for script in scripts {
        let cap = parsed(&file)?;
        file = match cap.script(&script.name) {
            Some(old) => {
                let fence_start = file[..old.body_span.start].trim_end().rfind('\n').map_or(0, |end| end + 1);
                let fence_end = file[old.body_span.end..]
                    .find('\n')
                    .map_or(file.len(), |end| old.body_span.end + end + 1);
                let rendered = script.render(&file[old.span.start..fence_start], Some(old))?;
                splice(&file, old.span.start..fence_end, &rendered)
            }
            None => append(
                &file,
                section(&cap, "Scripts").map_or(file.len(), |span| span.end),
                &script.render("", None)?,
            ),
        };
    }
    let is_dropped = |old: &&Script| replace_all && scripts.iter().all(|script| script.name != old.name);
    for old in parsed(&file)?.scripts.iter().rev().filter(is_dropped) {
        file.replace_range(old.span.clone(), "");
    }
    Ok(file)
}

pub fn put_action(file: &str, name: &str, action: &str) -> Result<String, Problem> {
    let cap = parsed(file)?;
    let part = format!("### {}\n\n{}\n", name.trim(), action.trim());
    let changed = match section(&cap, "Actions") {
        None => append(file, file.len(), &format!("## Actions\n\n{part}")),
        Some(span) => {
            let lines = outline::lines(&file[..span.end], span.start);
            match outline::sections(&lines, "### ")
                .iter()
                .find(|old| old.title.eq_ignore_ascii_case(name.trim()))
            {
                Some(old) => splice(file, old.span.clone(), &(part + "\n")),
                None => append(file, span.end, &part),
            }
        }
    };
    let stored = parsed(&changed).ok().and_then(|cap| cap.actions.get(&name.trim().to_lowercase()).cloned());
    if stored.is_none_or(|stored| !stored.split_whitespace().eq(action.split_whitespace())) {
        let cause = format!("the action `{name}` would change the file's outline");
        return Err(Problem::new(cause, "Close its code fences, and use no `##` or `###` heading in it."));
    }
    Ok(changed)
}

impl ScriptEdit {
    /// From the heading to the closing fence. `head` is what stood before the old script's fence.
    fn render(&self, head: &str, old: Option<&Script>) -> Result<String, Problem> {
        if !is_name(&self.name) {
            return Err(Problem::new(
                format!("`{}` is not a valid script name", self.name),
                format!("Use {NAME_RULE}."),
            ));
        }
        let word = |value: Value| value.as_str().map(str::to_owned);
        let runtime = self.runtime.or(old.map(|old| old.runtime)).unwrap_or(ScriptRuntime::Repl);
        let same_runtime = old.filter(|old| old.runtime == runtime);
        // An inner `None` drops the line.
        let settings = [
            (
                "kind",
                self.kind
                    .filter(|kind| old.is_none_or(|old| old.kind != *kind))
                    .map(|kind| word(json!(kind))),
            ),
            ("runtime", same_runtime.is_none().then_some(None)),
            (
                "schema",
                self.schema
                    .as_ref()
                    .map(|schema| Some(schema.to_string()))
                    .or((self.kind == Some(ScriptKind::Handler)).then_some(None)),
            ),
            ("sandbox", self.sandbox.map(|sandbox| word(json!(sandbox)))),
            ("timeout", self.timeout.map(|seconds| Some(seconds.to_string()))),
            (
                "allowed_hosts",
                self.allowed_hosts.as_ref().map(|hosts| Some(hosts.join(", ").replace(['\r', '\n'], " "))),
            ),
        ];
        let mut lines: Vec<String> = head.lines().skip(1).map(String::from).collect();
        for (key, value) in settings.into_iter().rev().filter_map(|(key, change)| Some((key, change?))) {
            let is_setting = |line: &String| {
                line.split_once(':').is_some_and(|(name, _)| super::script::KEYS.contains(&name.trim()))
            };
            let first = lines
                .iter()
                .position(|line| !line.trim().is_empty())
                .filter(|first| is_setting(&lines[*first]));
            let has_key = |line: &String| line.split(':').next().is_some_and(|name| name.trim() == key);
            let place = first.and_then(|first| {
                Some(first + lines[first..].iter().take_while(|line| is_setting(line)).position(has_key)?)
            });
            place.into_iter().for_each(|place| drop(lines.remove(place)));
            if let Some(value) = value {
                if first.is_none() && lines.first().is_none_or(|line| !line.trim().is_empty()) {
                    lines.insert(0, String::new());
                }
                lines.insert(place.or(first).unwrap_or(0), format!("{key}: {value}"));
            }
        }
        let head: String = lines.iter().map(|line| format!("{line}\n")).collect();
        let default_lang = if runtime == ScriptRuntime::Bash { "bash" } else { "javascript" };
        let lang = same_runtime.map_or(default_lang, |old| &old.lang);
        let longest = self
            .body
            .lines()
            .map(|line| line.trim_start().bytes().take_while(|byte| *byte == b'`').count())
            .max();
        let fence = "`".repeat(longest.unwrap_or(0).max(2) + 1);
        let gap = if old.is_none() && head.is_empty() { "\n" } else { "" };
        Ok(format!(
            "### {}\n{head}{gap}{fence}{lang}\n{}\n{fence}\n",
            self.name,
            self.body.trim_end_matches(['\r', '\n'])
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "---\nname: demo\ndescription: D\nversion: 3 \n---\n\n## Purpose\n\nWhy.\n\n## Scripts\n\n### one\ntimeout: 9\n\nAbout one.\n\n```js\n() => 1\n```\nAfter.\n\n### two\nkind: handler\n\n```bash\necho 2\n```\n\n## Notes\n\nMine.\n";

    fn script(name: &str, body: &str) -> ScriptEdit {
        ScriptEdit { name: name.into(), body: body.into(), ..ScriptEdit::default() }
    }

    #[test]
    fn a_new_body_changes_that_body_and_the_version_alone() {
        for ends in ["\n", "\r\n"] {
            let changed =
                put_scripts(&FILE.replace('\n', ends), &[script("one", "() => 11")], false).unwrap();
            assert_eq!(
                changed,
                FILE.replace("() => 1", "() => 11").replace("version: 3 ", "version: 4").replace('\n', ends)
            );
        }
    }

    #[test]
    fn settings_merge_and_scripts_join_their_section() {
        let strict = ScriptEdit { sandbox: Some(Sandbox::Strict), ..script("one", "() => 1") };
        let fenced = script("three", "() => {\n/*\n```\n## Database\n*/\n}");
        let cap = parsed(&put_scripts(FILE, &[strict, fenced.clone()], false).unwrap()).unwrap();
        assert_eq!(
            (cap.scripts[0].sandbox, cap.scripts[0].timeout_seconds),
            (Some(Sandbox::Strict), Some(9))
        );
        assert_eq!(cap.scripts[2].body.trim_end(), fenced.body);
        assert_eq!(
            cap.sections.iter().map(|(title, _)| title.as_str()).collect::<Vec<_>>(),
            ["Purpose", "Scripts", "Notes"]
        );
    }

    #[test]
    fn replacing_all_drops_only_scripts() {
        let changed = put_scripts(FILE, &[script("demo", "() => 0")], true).unwrap();
        assert_eq!(parsed(&changed).unwrap().scripts.len(), 1);
        assert!(changed.contains("Why.") && changed.contains("Mine."));
    }

    #[test]
    fn an_action_is_replaced_by_name_and_cannot_add_sections() {
        let twice = put_action(&put_action(FILE, "Setup", "First.").unwrap(), "setup", "Second.").unwrap();
        assert_eq!(parsed(&twice).unwrap().actions, [("setup".into(), "Second.".into())].into());
        assert!(put_action(FILE, "setup", "Text.\n## Database\nmore").is_err());
    }
}

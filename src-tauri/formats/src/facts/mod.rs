//! What a person should know about a file before installing it: facts with their line, and no verdict.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use ts_rs::TS;

/// Of one kind, for one capability. The rest is only counted.
const MOST_OF_A_KIND: usize = 100;
const EXCERPT_CHARS: usize = 160;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "FileFacts")]
pub struct Facts {
    /// Lines that run a download.
    pub downloads: FactList,
    pub invisible: FactList,
    pub scripts: FactList,
    pub binaries: FactList,
    /// Each at its first mention.
    pub hosts: FactList,
    #[serde(skip)]
    known_hosts: HashSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
pub struct FactList {
    pub shown: Vec<Fact>,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Fact {
    pub file: String,
    /// `null` for a fact about the whole file.
    pub line: Option<usize>,
    pub text: String,
}

impl FactList {
    fn add(&mut self, file: &str, line: Option<usize>, text: impl Into<String>) {
        self.total += 1;
        if self.shown.len() < MOST_OF_A_KIND {
            self.shown.push(Fact { file: file.into(), line, text: text.into() });
        }
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

static HOST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i-u:https?|wss?|ftp|ssh|git)://(?:[^ \t\r\n/@"'`<>]*@)?([^\x00-\x2c/:-@\[-^`{-\x7f]+|\[[0-9a-fA-F:]+\])"#,
    )
});

static DOWNLOAD: LazyLock<Regex> = LazyLock::new(|| {
    let fetch = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b";
    let shell = r"(?:ba|z|da|k|fi)?sh";
    // To the end of the command, which a backslash or a pipe at the end of a line continues.
    let rest = r"(?:[[:print:]\t]|(?u:[^\x00-\x7f])|[\\|][ \t]*\r?\n)*?";
    let launcher = r"(?:(?:sudo|doas|env|-[\w-]+|\w+=[[:graph:]]*)[ \t]+)*(?:[\w/]*/)?";
    let reads_code =
        r#"(?:python[\d.]*|node|perl|ruby|php|pwsh|powershell)(?:[ \t]+-(?:[ \t]|$)|[ \t]*(?:$|[`'";&)]))"#;
    pattern(&format!(
        r#"(?imR-u){fetch}(?:{rest}(?u:[^|\n]))?\|\s*(?:\\\s+)?{launcher}(?:(?:{shell}|iex|invoke-expression)(?:$|[\s`'";&)]|\.(?:\s|$))|{reads_code})|(?:\b(?:{shell}|source|eval)|(?:^|[ \t])\.)[ \t]+(?:-\w+[ \t]+)*["']?(?:[<$]\(|`)[ \t]*{fetch}|\b(?:iex|invoke-expression)\b[[:print:]]*?(?:{fetch}|downloadstring)"#
    ))
});

impl Facts {
    pub fn add_file(&mut self, file: &str, content: &[u8], executable: bool) {
        // A shell runs a script whatever bytes follow, so those are still read.
        if !content.starts_with(b"#!")
            && language(file).is_none()
            && let Some(kind) = binary_kind(content)
        {
            return self.binaries.add(file, None, kind);
        }
        let text = readable(content);
        let is_script = text.starts_with("#!");
        let first_line = || excerpt(text.lines().next().unwrap_or_default());
        let language = language(file).map(String::from).or_else(|| is_script.then(first_line));
        match (language, executable) {
            (Some(language), true) => self.scripts.add(file, None, format!("{language}, executable")),
            (Some(language), false) => self.scripts.add(file, None, language),
            (None, true) if !file.contains('.') => self.scripts.add(file, None, "Executable text"),
            (None, _) => {}
        }
        self.add_text(file, &text);
    }

    /// A cap's scripts are inside its defining file.
    pub fn add_scripts(&mut self, file: &str, definition: &crate::Definition) {
        for script in definition.cap.iter().flat_map(|cap| &cap.scripts) {
            self.scripts.add(file, Some(script.line), format!("{} ({})", script.name, script.lang));
        }
    }

    fn add_text(&mut self, file: &str, text: &str) {
        let mut line_at = line_counter(text);
        for found in HOST.captures_iter(text).filter_map(|found| found.get(1)) {
            let is_part = |sign: char| sign.is_alphanumeric() || sign.is_ascii();
            let host = found.as_str().split(|sign| !is_part(sign)).next().unwrap_or_default();
            let host = host.trim_end_matches(['.', '-', '_']).to_lowercase();
            if !host.is_empty() && self.known_hosts.insert(host.clone()) {
                self.hosts.add(file, Some(line_at(found.start())), host);
            }
        }
        let mut line_at = line_counter(text);
        for found in DOWNLOAD.find_iter(text) {
            let command = &text[found.start()..];
            let end = command.ceil_char_boundary(found.len() + EXCERPT_CHARS);
            let tail = command[found.as_str().trim_end().len()..end].lines().next().unwrap_or_default();
            let shown = format!("{}{tail}", found.as_str().trim_end());
            self.downloads.add(file, Some(line_at(found.start())), excerpt(&shown));
        }
        for (line, number) in text.lines().zip(1..) {
            if let Some(described) = invisible_in(line) {
                self.invisible.add(file, Some(number), described);
            }
        }
    }
}

fn readable(content: &[u8]) -> Cow<'_, str> {
    crate::text::decode(content).map_or_else(|_| String::from_utf8_lossy(content), Cow::Owned)
}

/// Gives the line of each offset, which must not decrease.
fn line_counter(text: &str) -> impl FnMut(usize) -> usize {
    let (mut reached, mut line) = (0, 1);
    move |offset| {
        line += text[reached..offset].matches('\n').count();
        reached = offset;
        line
    }
}

fn excerpt(text: &str) -> String {
    let mut words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = words.char_indices().nth(EXCERPT_CHARS) {
        words.replace_range(end.., "…");
    }
    words
}

fn language(file: &str) -> Option<&'static str> {
    Some(match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "sh" | "bash" | "zsh" | "fish" | "command" => "Shell",
        "py" => "Python",
        "js" | "mjs" | "cjs" | "jsx" => "JavaScript",
        "ts" | "mts" | "cts" | "tsx" => "TypeScript",
        "lua" => "Lua",
        "rb" => "Ruby",
        "pl" => "Perl",
        "php" => "PHP",
        "r" => "R",
        "ps1" | "psm1" => "PowerShell",
        "bat" | "cmd" | "vbs" => "Windows script",
        "applescript" => "AppleScript",
        _ => return None,
    })
}

fn binary_kind(content: &[u8]) -> Option<&'static str> {
    const KINDS: &[(&[u8], &str)] = &[
        (b"\x7fELF", "Linux program or library"),
        (b"MZ", "Windows program or library"),
        (b"\xcf\xfa\xed\xfe", "macOS program or library"),
        (b"\xca\xfe\xba\xbe", "macOS program or Java class"),
        (b"\0asm", "WebAssembly"),
        (b"PK\x03\x04", "Zip archive or Office document"),
        (b"\x1f\x8b", "Gzip archive"),
        (b"%PDF", "PDF"),
        (b"\x89PNG", "Image"),
        (b"\xff\xd8\xff", "Image"),
        (b"GIF8", "Image"),
        (b"\0\x01\0\0", "Font"),
        (b"wOF", "Font"),
    ];
    let kind = KINDS.iter().find(|(magic, _)| content.starts_with(magic)).map(|(_, kind)| *kind);
    if kind != Some("PDF") && !content.contains(&0) {
        return None;
    }
    // Neither UTF-16 nor one stray NUL may hide a text from the other checks.
    let is_text = || {
        let text = readable(content);
        text.matches(['\0', char::REPLACEMENT_CHARACTER]).count() * 20 < text.len()
    };
    kind.or_else(|| (!is_text()).then_some("Binary data"))
}

fn invisible_name(sign: char) -> Option<&'static str> {
    Some(match sign {
        '\t' | '\r' | '\u{c}' => return None,
        '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{180e}' | '\u{34f}' => {
            "zero width"
        }
        '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "text direction"
        }
        '\u{e0000}'..='\u{e007f}' => "tag",
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => "variation selector",
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' => "blank filler",
        '\u{ad}' => "soft hyphen",
        _ if sign.is_control() => "control",
        _ => return None,
    })
}

fn invisible_in(line: &str) -> Option<String> {
    if line.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t')) {
        return None;
    }
    let signs: Vec<char> = line.chars().collect();
    let is_shaped = |index: Option<usize>| {
        let sign = index.and_then(|index| signs.get(index));
        sign.is_some_and(|&sign| !sign.is_ascii() && invisible_name(sign).is_none())
    };
    // Emoji, and scripts such as Persian, need single joiners and selectors to be drawn right.
    let is_spelling = |index: usize| match signs[index] {
        '\u{200c}' | '\u{200d}' => {
            let before = if index > 1 && signs[index - 1] == '\u{fe0f}' { 2 } else { 1 };
            is_shaped(index.checked_sub(before)) && is_shaped(Some(index + 1))
        }
        '\u{fe0e}' | '\u{fe0f}' => {
            is_shaped(index.checked_sub(1)) || signs.get(index + 1) == Some(&'\u{20e3}')
        }
        _ => false,
    };
    let named =
        |(index, &sign): (usize, &char)| Some((sign, invisible_name(sign).filter(|_| !is_spelling(index))?));
    let found: Vec<(char, &str)> = signs.iter().enumerate().filter_map(named).collect();
    let (first, name) = found.first()?;
    let more = if found.len() > 1 { format!(" and {} more", found.len() - 1) } else { String::new() };
    let untagged =
        found.iter().filter_map(|(sign, _)| char::from_u32(u32::from(*sign).checked_sub(0xe0000)?));
    let hidden: String = untagged.filter(|sign| matches!(sign, ' '..='~')).collect();
    let spells = if hidden.is_empty() { hidden } else { format!(", which spell “{}”", excerpt(&hidden)) };
    Some(format!("U+{:04X} ({name}){more}{spells}", u32::from(*first)))
}

#[cfg(test)]
mod tests;

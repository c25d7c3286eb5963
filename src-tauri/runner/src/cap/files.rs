//! Reading, writing and searching files for JavaScript, with no need for ripgrep to be installed.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use ignore::types::TypesBuilder;
use regex::bytes::RegexBuilder;
use serde::Deserialize;

use super::{Failure, MAX_OUTPUT_BYTES, over_limit};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Search {
    pattern: String,
    path: Option<PathBuf>,
    glob: Option<String>,
    r#type: Option<String>,
    ignore_case: bool,
    before: usize,
    after: usize,
    /// At most this many lines of output.
    head: Option<usize>,
}

/// `first_line` counts from 1.
pub fn read(path: &Path, first_line: usize, line_count: Option<usize>) -> Result<String, Failure> {
    let mut reader = BufReader::new(fs_err::File::open(path)?);
    for _ in 1..first_line {
        if reader.skip_until(b'\n')? == 0 {
            break;
        }
    }
    let (mut reader, mut bytes) = (reader.take(MAX_OUTPUT_BYTES as u64 + 1), Vec::new());
    for _ in 0..line_count.unwrap_or(usize::MAX) {
        if reader.read_until(b'\n', &mut bytes)? == 0 {
            break;
        }
    }
    if bytes.len() > MAX_OUTPUT_BYTES {
        return Err(over_limit(&path.to_string_lossy()));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn write(path: &Path, content: &str) -> Result<(), Failure> {
    if let Some(folder) = path.parent().filter(|folder| !folder.exists()) {
        fs_err::create_dir_all(folder)?;
    }
    Ok(fs_err::write(path, content)?)
}

/// Works on bytes, so that the rest of the file stays as it is in any encoding.
pub fn edit(path: &Path, old: &str, new: &str, replace_all: bool) -> Result<(), Failure> {
    let content = fs_err::read(path)?;
    let finder = regex::bytes::Regex::new(&regex::escape(old))?;
    match finder.find_iter(&content).count() {
        count if count == 0 || old.is_empty() => {
            Err(format!("old_string is not in {}", path.display()).into())
        }
        count if count > 1 && !replace_all => Err(format!(
            "old_string is in {} {count} times; give more of it, or set replace_all",
            path.display()
        )
        .into()),
        _ => Ok(fs_err::write(path, finder.replace_all(&content, regex::bytes::NoExpand(new.as_bytes())))?),
    }
}

impl Search {
    /// The files in reach, by name, leaving out what ripgrep would.
    pub fn files(&self) -> Result<Vec<PathBuf>, Failure> {
        let root = self.path.as_deref().unwrap_or(Path::new("."));
        fs_err::metadata(root)?;
        let mut walk = WalkBuilder::new(root);
        if let Some(glob) = &self.glob {
            walk.overrides(OverrideBuilder::new(root).add(glob.trim_start_matches("./"))?.build()?);
        }
        if let Some(kind) = &self.r#type {
            walk.types(TypesBuilder::new().add_defaults().select(kind).build()?);
        }
        let found = walk.sort_by_file_name(Ord::cmp).build().flatten();
        let files = found.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        Ok(files.map(|file| file.path().strip_prefix(".").unwrap_or(file.path()).to_owned()).collect())
    }

    pub fn files_that_match(&self) -> Result<Vec<PathBuf>, Failure> {
        let pattern = self.regex()?;
        let has_match = |file: &PathBuf| text_lines(file).any(|line| pattern.is_match(&line));
        Ok(self.files()?.into_iter().filter(has_match).collect())
    }

    /// As ripgrep prints them: `path:number:text`, with `-` around the number for context.
    pub fn lines(&self) -> Result<String, Failure> {
        let pattern = self.regex()?;
        let (mut output, mut left) =
            (String::new(), self.head.filter(|head| *head > 0).unwrap_or(usize::MAX));
        for file in self.files()? {
            let mut held = std::collections::VecDeque::new();
            let mut context_left = 0;
            for (line, number) in text_lines(&file).zip(1_usize..) {
                let is_match = pattern.is_match(&line);
                held.push_back((number, if is_match { ':' } else { '-' }, line));
                if !is_match && context_left == 0 {
                    held.drain(..held.len().saturating_sub(self.before));
                    continue;
                }
                context_left = if is_match { self.after } else { context_left - 1 };
                for (number, sign, line) in held.drain(..).take(left) {
                    output += &format!(
                        "{}{sign}{number}{sign}{}\n",
                        file.display(),
                        String::from_utf8_lossy(&line)
                    );
                    left -= 1;
                }
                if output.len() > MAX_OUTPUT_BYTES {
                    return Err(over_limit("The search's output"));
                } else if left == 0 {
                    return Ok(output);
                }
            }
        }
        Ok(output)
    }

    fn regex(&self) -> Result<regex::bytes::Regex, Failure> {
        Ok(RegexBuilder::new(&self.pattern).case_insensitive(self.ignore_case).build()?)
    }
}

/// Nothing for a file that is binary or cannot be read.
fn text_lines(file: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let text = std::fs::File::open(file).ok().map(BufReader::new).and_then(|mut reader| {
        let is_text = !reader.fill_buf().ok()?.contains(&0);
        is_text.then_some(reader)
    });
    text.into_iter().flat_map(|reader| reader.split(b'\n').map_while(Result::ok)).map(|mut line| {
        line.pop_if(|last| *last == b'\r');
        line
    })
}

//! Prints a result as JSON or for a reader. Control characters in users' text never reach the terminal.

use std::fmt::{Display, Write as _};
use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use capdeck_core::diff::FileDiff;
use capdeck_core::{Error, Result};
use serde::Serialize;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn print<T: Serialize>(self, value: &T, for_reader: impl FnOnce(&T, &mut Text)) -> Result<ExitCode> {
        let written = if self.json {
            let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
            serde_json::to_writer(&mut out, value)
                .map_err(Into::into)
                .and_then(|()| writeln!(out))
                .and_then(|()| out.flush())
        } else {
            let mut text = Text::default();
            for_reader(value, &mut text);
            anstream::stdout().lock().write_all(text.0.as_bytes())
        };
        match written {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::SUCCESS),
        }
    }

    /// For a result that carries its own failure.
    pub fn report<T: Serialize>(
        self,
        value: &T,
        succeeded: bool,
        for_reader: impl FnOnce(&T, &mut Text),
    ) -> Result<ExitCode> {
        self.print(value, for_reader).map(|status| if succeeded { status } else { ExitCode::FAILURE })
    }

    pub fn error(self, error: &Error) {
        if self.json {
            let _ = self.print(&serde_json::json!({ "error": error }), |_, _| {});
        } else {
            complain(error);
        }
    }
}

pub fn complain(message: impl Display) {
    to_stderr(|text| text.put(BAD.bold(), "error: ").line(message));
}

pub fn to_stderr(write: impl FnOnce(&mut Text)) {
    let mut text = Text::default();
    write(&mut text);
    let _ = anstream::stderr().lock().write_all(text.0.as_bytes());
}

#[derive(Default)]
pub struct Text(String);

impl Text {
    pub fn put(&mut self, style: Style, part: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}");
        for character in part.to_string().replace("\r\n", "\n").chars() {
            let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
            if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
                self.0.extend(character.escape_default());
            } else {
                self.0.push(character);
            }
        }
        let _ = write!(self.0, "{style:#}");
        self
    }

    /// Ends the line with `part`.
    pub fn line(&mut self, part: impl Display) {
        self.styled_line(PLAIN, part);
    }

    pub fn styled_line(&mut self, style: Style, part: impl Display) {
        self.put(style, part).0.push('\n');
    }

    pub fn diff(&mut self, files: &[FileDiff]) {
        for line in
            files.iter().flat_map(|file| file.to_string().lines().map(str::to_owned).collect::<Vec<_>>())
        {
            let style = match line.as_bytes().first() {
                Some(b'+') => GOOD,
                Some(b'-') => BAD,
                Some(b'=') => BOLD,
                Some(b'@') => DIM,
                _ => PLAIN,
            };
            self.styled_line(style, line);
        }
    }
}

/// The start of a text, on one line.
pub fn excerpt(text: &str, most: usize) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match words.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", words[..end].trim_end()),
        None => words,
    }
}

pub fn local_time(unix_seconds: i64) -> String {
    let time = jiff::Timestamp::from_second(unix_seconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

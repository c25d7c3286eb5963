//! Turns a file's bytes into text, without guessing.

use crate::Problem;

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let problem =
                Problem::new("the text is not valid UTF-8", "Save the file with the UTF-8 encoding.");
            Err(problem.at(before.matches('\n').count() + 1))
        }
    }
}

/// `part` with the line ends that `file` uses.
pub fn with_line_ends_of(file: &str, part: &str) -> String {
    let part = part.replace("\r\n", "\n");
    if file.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        part.replace('\n', "\r\n")
    } else {
        part
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn marks_choose_the_encoding_and_are_dropped() {
        let little: Vec<u8> = "\u{feff}Grüße".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{feff}Grüße".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["Grüße".as_bytes(), "\u{feff}Grüße".as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).unwrap(), "Grüße");
        }
    }

    #[test]
    fn a_legacy_encoding_is_refused_at_its_line() {
        let problem = decode(b"one\r\ncaf\xe9\r\n").unwrap_err();
        assert!(problem.cause.contains("UTF-8"));
        assert_eq!(problem.line, Some(2));
    }
}

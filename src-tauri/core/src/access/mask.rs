//! Takes secrets out of text.

use std::collections::BTreeSet;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use serde_json::Value;

pub const MASK: &str = "[secret]";
/// A `.env` file also holds settings such as `true` or `3000`; masking those would garble results.
const SHORTEST_FILE_SECRET: usize = 8;

#[derive(Clone, Default)]
pub struct Mask {
    secrets: Vec<String>,
    finder: Option<Arc<AhoCorasick>>,
}

impl Mask {
    /// Also masks each value as it looks inside JSON or a URL.
    pub fn with(&self, secrets: impl IntoIterator<Item = String>) -> Self {
        let secrets: Vec<String> = self.secrets.iter().cloned().chain(secrets).collect();
        let spellings = |secret: &String| {
            let json = Value::from(secret.as_str()).to_string();
            let form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            [
                secret.clone(),
                secret.trim().into(),
                json[1..json.len() - 1].into(),
                form.replace('+', "%20"),
                form,
            ]
        };
        let needles: BTreeSet<String> =
            secrets.iter().flat_map(spellings).filter(|text| !text.is_empty()).collect();
        let finder =
            (!needles.is_empty()).then(|| AhoCorasick::new(needles).expect("secrets are bounded in size"));
        Self { secrets, finder: finder.map(Arc::new) }
    }

    pub fn text(&self, text: &str) -> String {
        let Some(finder) = &self.finder else { return text.into() };
        // Overlapping secrets are covered together, so that no tail of one shows.
        let mut spans: Vec<_> = finder.find_overlapping_iter(text).map(|found| found.range()).collect();
        spans.sort_by_key(|span| span.start);
        let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
        for span in spans {
            if span.start >= done {
                masked.extend([&text[done..span.start], MASK]);
            }
            done = done.max(span.end);
        }
        masked + &text[done..]
    }

    /// Like [`Self::text`], but JSON stays JSON.
    pub fn result(&self, text: &str) -> String {
        let masked = self.text(text);
        let is_spoilt = masked != text && serde_json::from_str::<serde::de::IgnoredAny>(&masked).is_err();
        let json = is_spoilt.then(|| serde_json::from_str::<Value>(text).ok()).flatten();
        json.map_or(masked, |json| self.text(&self.value(&json).to_string()))
    }

    pub fn value(&self, value: &Value) -> Value {
        match value {
            _ if self.finder.is_none() => value.clone(),
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| (self.text(key), self.value(field))).collect()
            }
            Value::Number(number) if self.text(&number.to_string()).contains(MASK) => MASK.into(),
            other => other.clone(),
        }
    }
}

/// The values of a `.env` file that are worth masking.
pub fn env_file_secrets(path: &str, content: &[u8]) -> Vec<String> {
    let is_template = [".example", ".sample", ".template"].iter().any(|ending| path.ends_with(ending));
    let text = capdeck_formats::text::decode(content).unwrap_or_default();
    let values = dotenvy::from_read_iter(text.as_bytes()).flatten().map(|(_, value)| value);
    // Readers differ on `$`, spaces and lone quotes, so each value also counts as it is written.
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let written = lines.filter_map(|line| line.split_once('=')).flat_map(|(_, value)| {
        let uncommented = value.split(" #").next().unwrap_or(value);
        [value, uncommented].map(|value| value.trim().trim_matches(['"', '\'', '`']).to_owned())
    });
    let values: BTreeSet<String> = values.chain(written).collect();
    values.into_iter().filter(|value| !is_template && value.len() >= SHORTEST_FILE_SECRET).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_and_overlap_is_masked() {
        let mask = Mask::default().with(["a \"b\"/c".into(), "abcd".into(), "cdef".into()]);
        assert_eq!(
            mask.text(r#"1 a "b"/c 2 a \"b\"/c 3 a%20%22b%22%2Fc 4 abcdef"#),
            "1 [secret] 2 [secret] 3 [secret] 4 [secret]"
        );
    }

    #[test]
    fn settings_in_an_env_file_are_not_secrets() {
        let content = b"\xEF\xBB\xBFTOKEN=\"long-enough\"\r\nDEBUG=true\r\n";
        assert_eq!(env_file_secrets(".env", content), ["long-enough"]);
        let found =
            env_file_secrets(".env", b"A=p4ss$word-1\nB=two plain words\nC=it's-a-secret\nD=comes-after\n");
        for secret in ["p4ss$word-1", "two plain words", "it's-a-secret", "comes-after"] {
            assert!(found.iter().any(|one| one == secret), "{secret}");
        }
        assert!(env_file_secrets(".env.example", content).is_empty());
    }
}

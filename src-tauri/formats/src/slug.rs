//! How a capability's name becomes a folder name, and when two names are the same.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MAX_CHARS: usize = 64;
const MAX_BYTES: usize = 200;

/// Lower-case letters, marks and digits of any script, joined by single hyphens. Never empty.
pub fn slug(name: &str) -> String {
    let mut slug = String::new();
    let mut in_word = false;
    for letter in name.to_lowercase().nfc() {
        // A mark needs a letter to sit on: an emoji's variation selector alone would be an invisible name.
        let kept = if is_combining_mark(letter) { in_word } else { letter.is_alphanumeric() };
        if kept || in_word {
            slug.push(if kept { letter } else { '-' });
        }
        in_word = kept;
    }
    let end = slug.char_indices().nth(MAX_CHARS).map_or(slug.len(), |(index, _)| index);
    match slug[..slug.floor_char_boundary(end.min(MAX_BYTES))].trim_end_matches('-') {
        "" => "skill".into(),
        slug => slug.into(),
    }
}

/// Equal for names that differ only in letter case or Unicode composition.
pub fn name_key(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    // Going through upper case joins the letters that have two lower-case forms, such as σ and ς.
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// Whether Windows keeps this file name for a device.
pub fn is_reserved(file_name: &str) -> bool {
    let stem = file_name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    match stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt")) {
        Some(port) => port.chars().count() == 1 && "0123456789¹²³".contains(port),
        None => matches!(stem.as_str(), "con" | "prn" | "aux" | "nul"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_keep_every_script() {
        for (name, expected) in [
            ("My Cool Skill", "my-cool-skill"),
            ("  CI/CD -- checks! ", "ci-cd-checks"),
            ("../../etc", "etc"),
            ("周报", "周报"),
            ("Cafe\u{301}", "café"),
            ("हिन्दी नोट", "हिन्दी-नोट"),
            ("❤️", "skill"),
            ("...", "skill"),
        ] {
            assert_eq!(slug(name), expected);
        }
    }

    #[test]
    fn long_slugs_are_cut_between_letters() {
        assert_eq!(slug(&"a".repeat(300)), "a".repeat(64));
        assert_eq!(slug(&format!("{} b", "a".repeat(63))), "a".repeat(63));
        assert_eq!(slug(&"𠀀".repeat(300)), "𠀀".repeat(50));
    }

    #[test]
    fn keys_ignore_case_and_composition() {
        assert_eq!(name_key("CAFE\u{301}"), name_key("café"));
        assert_eq!(name_key("ΟΔΟΣ"), name_key("οδος"));
        assert_eq!(name_key("\u{212a}ey"), name_key("KEY"));
        assert_ne!(name_key("cafe"), name_key("café"));
    }

    #[test]
    fn device_names_are_reserved() {
        assert!(["con", "NUL", "com1", "lpt9", "aux.lua", "com²"].into_iter().all(is_reserved));
        assert!(!["com", "com12", "console", "con-2"].into_iter().any(is_reserved));
    }
}

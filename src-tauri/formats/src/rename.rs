//! Gives a defining file another name, changing as little as possible. Parsing the result shows whether it worked.

use regex::{Captures, Regex};

use crate::frontmatter;

pub fn skill(text: &str, new: &str) -> String {
    frontmatter::set(text, "name", &new.into()).unwrap_or_else(|_| text.into())
}

/// A cap also names itself in its tables and store calls, which would reach the other cap's data.
pub fn cap(text: &str, old: &str, new: &str) -> String {
    let text = skill(text, new).replace(&crate::cap::table_prefix(old), &crate::cap::table_prefix(new));
    replace_after(&text, r#"\bcapability\\?["']?\s*[:=]\s*\\?["']|--cap[ =]["']?"#, old, r"\b()", new, 0)
}

pub fn lua(text: &str, old: &str, new: &str) -> String {
    replace_after(text, r#"\bid\s*=\s*["']"#, old, r#"(["'])"#, new, 1)
}

/// `after` holds one group. A `limit` of zero replaces all.
fn replace_after(text: &str, before: &str, old: &str, after: &str, new: &str, limit: usize) -> String {
    let Ok(mention) = Regex::new(&format!("({before}){}{after}", regex::escape(old))) else {
        return text.into();
    };
    mention.replacen(text, limit, |found: &Captures<'_>| format!("{}{new}{}", &found[1], &found[2])).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cap_takes_its_tables_along() {
        let text = |name: &str| {
            format!(
                "---\nname: {name}\n---\nnotes: cap_{name}__a, {{capability: '{name}'}}, \\\"capability\\\":\\\"{name}\\\", \
                 --cap {name} {{capability: 'notes_old'}}"
            )
        };
        assert_eq!(super::cap(&text("notes"), "notes", "notes_2"), text("notes_2"));
    }

    #[test]
    fn a_plugin_changes_its_id() {
        assert_eq!(
            super::lua("uid = 'a'\nplugin.id = 'a' name = 'a'", "a", "b"),
            "uid = 'a'\nplugin.id = 'b' name = 'a'"
        );
    }
}

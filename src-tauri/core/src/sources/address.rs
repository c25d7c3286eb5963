//! The ways to write where a repository is: URLs, `owner/repo`, and links copied from a browser.

use std::path::Path;

use crate::{Error, Result};

const FILE_ENDINGS: [&str; 4] = [".md", ".zip", ".skill", ".lua"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Address {
    /// As git takes it.
    pub url: String,
    /// A branch, tag or commit; by default the repository's own.
    pub reference: Option<String>,
    /// Inside the repository, without slashes at its ends.
    pub path: String,
    /// `path` starts with a branch, and only the repository can tell where that ends.
    pub reference_in_path: bool,
}

impl Address {
    /// `None` for what is a file or folder, or looks like one. A working copy counts only with a branch.
    pub fn parse(source: &str, has_reference: bool) -> Option<Result<Self>> {
        if Path::new(source).symlink_metadata().is_ok() {
            return (has_reference || is_bare(Path::new(source))).then(|| local(source)).flatten().map(Ok);
        }
        let source = source.trim();
        let (place, fragment) = source.split_once('#').unwrap_or((source, ""));
        let mut address = if Path::new(place).exists() {
            local(place).filter(|_| is_bare(Path::new(place)) || Path::new(place).join(".git").exists())?
        } else {
            remote(place)?
        };
        // In a link from a browser it is a heading or a line.
        if !fragment.is_empty() && !address.reference_in_path {
            let (reference, path) = fragment.split_once(':').unwrap_or((fragment, &address.path));
            (address.reference, address.path) =
                (Some(reference.into()).filter(|_| !["", "readme"].contains(&reference)), path.into());
        }
        Some(address.checked())
    }

    /// Refuses what git would take for an option or a pattern, and paths that leave the repository.
    pub fn checked(mut self) -> Result<Self> {
        let mut parts: Vec<&str> = self.path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.last().is_some_and(|file| ["skill.md", "cap.md"].contains(&file.to_lowercase().as_str())) {
            parts.pop();
        }
        if parts.iter().any(|part| matches!(*part, ".." | ".git") || part.contains(char::is_control)) {
            return Err(Error::invalid(format!("\"{}\" is not a path inside a repository.", self.path)));
        }
        self.path = parts.join("/");
        if self.url.starts_with('-') || !(self.url.starts_with('/') || is_url(&self.url)) {
            return Err(Error::invalid(format!(
                "\"{}\" is not the address of a repository.",
                shown(&self.url)
            )));
        }
        let is_odd = |sign: char| sign.is_control() || " :^~?*[\\".contains(sign);
        match self.reference.as_deref().filter(|name| name.starts_with(['-', '+']) || name.contains(is_odd)) {
            Some(name) => Err(Error::invalid(format!("\"{name}\" cannot be a branch, tag or commit."))),
            None => Ok(self),
        }
    }
}

fn is_bare(path: &Path) -> bool {
    path.join("HEAD").is_file() && path.join("objects").is_dir() && path.join("refs").is_dir()
}

fn local(path: &str) -> Option<Address> {
    Some(Address { url: Path::new(path).canonicalize().ok()?.to_str()?.into(), ..Address::default() })
}

fn is_url(text: &str) -> bool {
    match text.split_once("://") {
        Some((scheme, _)) => ["https", "http", "ssh", "git", "file"].contains(&scheme),
        // The form of scp: `git@host:path`.
        None => text.split_once(':').is_some_and(|(host, path)| {
            !host.is_empty() && !host.contains(['/', ' ']) && !path.is_empty() && !path.starts_with(':')
        }),
    }
}

fn remote(place: &str) -> Option<Address> {
    let plain = |url: &str| Some(Address { url: url.into(), ..Address::default() });
    if place.starts_with("https://") || place.starts_with("http://") {
        return from_link(place).or_else(|| plain(place));
    }
    if place.contains("://") || (is_url(place) && (place.contains('@') || place.contains('/'))) {
        return plain(place);
    }
    let parts: Vec<&str> = place.trim_end_matches('/').split('/').collect();
    let is_name = |part: &str| {
        !part.is_empty() && part.chars().all(|sign| sign.is_ascii_alphanumeric() || "-_.".contains(sign))
    };
    let [first, second, ..] = parts[..] else { return None };
    let is_file =
        parts.len() == 2 && FILE_ENDINGS.iter().any(|ending| second.to_lowercase().ends_with(ending));
    if !is_name(first)
        || !is_name(second)
        || first.starts_with(['.', '-'])
        || is_file
        || Path::new(first).exists()
    {
        return None;
    }
    // An owner's name holds no dot, so `gitlab.com/a/b` is a link without its scheme.
    from_link(&format!("https://{}{place}", if first.contains('.') { "" } else { "github.com/" }))
}

/// GitHub, GitLab, Bitbucket and Gitea put the branch and the folder behind the repository.
fn from_link(link: &str) -> Option<Address> {
    let mut url = url::Url::parse(link).ok()?;
    let path = url.path().to_owned();
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let host = url.host_str()?.trim_start_matches("www.").to_owned();
    let dash = parts.iter().position(|part| *part == "-");
    let (repository, rest) = parts.split_at_checked(dash.unwrap_or(2))?;
    let (inside, reference_in_path) = match rest {
        ["refs", "heads" | "tags", inside @ ..] | inside if host == "raw.githubusercontent.com" => {
            url.set_host(Some("github.com")).ok()?;
            (inside, true)
        }
        ["-", "tree" | "blob" | "raw", inside @ ..]
        | ["src" | "raw", "branch" | "tag" | "commit", inside @ ..]
        | ["tree" | "blob" | "raw", inside @ ..] => (inside, true),
        ["src", inside @ ..] if host == "bitbucket.org" => (inside, true),
        inside if host == "github.com" || inside.is_empty() => (inside, false),
        _ => return Some(Address { url: link.into(), ..Address::default() }),
    };
    url.set_path(&repository.join("/"));
    url.set_query(None);
    let inside = percent_encoding::percent_decode_str(&inside.join("/")).decode_utf8().ok()?.into_owned();
    Some(Address { url: url.into(), reference: None, path: inside, reference_in_path })
}

/// A URL without the token or password that it may hold.
pub(crate) fn shown(address: &str) -> String {
    match url::Url::parse(address) {
        Ok(mut url)
            if url.password().is_some()
                || (url.scheme().starts_with("http") && !url.username().is_empty()) =>
        {
            let _ = (url.set_username(""), url.set_password(None));
            url.into()
        }
        _ => address.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_form_is_understood() {
        let hub = "https://github.com/o/r";
        for (source, url, reference, path, reference_in_path) in [
            ("o/r", hub, None, "", false),
            ("o/r#v1.2", hub, Some("v1.2"), "", false),
            ("o/r/skills/pdf#dev", hub, Some("dev"), "skills/pdf", false),
            (" github.com/o/r/ ", hub, None, "", false),
            ("https://github.com/o/r?tab=readme-ov-file#readme", hub, None, "", false),
            ("https://github.com/o/r/tree/a/b/my%20skill", hub, None, "a/b/my skill", true),
            ("https://github.com/o/r/blob/main/x/SKILL.md#L3", hub, None, "main/x", true),
            ("https://raw.githubusercontent.com/o/r/refs/heads/main/a.lua", hub, None, "main/a.lua", true),
            (
                "https://gitlab.com/g/s/r/-/tree/main/x?ref_type=heads",
                "https://gitlab.com/g/s/r",
                None,
                "main/x",
                true,
            ),
            ("https://gitlab.com/g/s/r.git", "https://gitlab.com/g/s/r.git", None, "", false),
            ("https://codeberg.org/o/r/src/branch/main/x", "https://codeberg.org/o/r", None, "main/x", true),
            ("git@host:o/r.git#feature/a:x/y", "git@host:o/r.git", Some("feature/a"), "x/y", false),
            ("file:///srv/r#:x", "file:///srv/r", None, "x", false),
        ] {
            let expected = Address {
                url: url.into(),
                reference: reference.map(Into::into),
                path: path.into(),
                reference_in_path,
            };
            assert_eq!(Address::parse(source, false).unwrap().unwrap(), expected, "{source}");
        }
    }

    #[test]
    fn a_mistyped_path_is_not_sent_to_a_server() {
        for source in
            ["./o/r", "../o/r", "/no/such", "~/o/r", "missing", "src/missing", "o/r.zip", "o/SKILL.md"]
        {
            assert!(Address::parse(source, false).is_none(), "{source}");
        }
    }

    #[test]
    fn options_and_escapes_are_refused() {
        for source in ["o/r#--all", "o/r#main:../x", "o/r#+main", "ftp://host/r", "-u@host:r"] {
            assert!(Address::parse(source, false).unwrap().is_err(), "{source}");
        }
    }

    #[test]
    fn credentials_are_not_shown() {
        assert_eq!(shown("https://me:token@host/r"), "https://host/r");
        assert_eq!(shown("https://token@host/r"), "https://host/r");
        assert_eq!(shown("ssh://git@host/r"), "ssh://git@host/r");
    }
}

//! A git repository to import from, and ways to look at what arrived.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Scratch, text};

/// `owner/repo` and GitHub's links lead to it, and git may use nothing but local files.
pub struct Repository<'a> {
    scratch: &'a Scratch,
    pub path: PathBuf,
}

impl Scratch {
    pub fn repository(&self, name: &str, files: &[(&str, &str)]) -> Repository<'_> {
        let hub = self.root.join("hub");
        self.write(
            self.home.join(".gitconfig"),
            format!(
                "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n\
                 [core]\nautocrlf = true\nsafecrlf = false\n[uploadpack]\nallowFilter = true\n\
                 [protocol]\nallow = never\n[protocol \"file\"]\nallow = always\n\
                 [url \"file://{}/\"]\ninsteadOf = https://github.com/\n",
                hub.display()
            ),
        );
        let repository = Repository { scratch: self, path: hub.join(name) };
        std::fs::create_dir_all(&repository.path).unwrap();
        repository.git(&["init"]);
        repository.commit(files);
        repository
    }

    #[track_caller]
    pub fn git(&self, folder: &Path, args: &[&str]) -> String {
        let output = self.beside("git", args).current_dir(folder).output().unwrap();
        assert!(output.status.success(), "git {args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// A file of the home.
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.deck.join(path)).unwrap()
    }

    /// Of all that is not official.
    pub fn names(&self) -> Vec<String> {
        let all = self.ok(&["list"]);
        let own = all.as_array().unwrap().iter().filter(|one| one["origin"] != "official");
        own.map(|one| text(&one["name"]).into()).collect()
    }
}

impl Repository<'_> {
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.scratch.git(&self.path, args)
    }

    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            self.scratch.write(self.path.join(path), content);
        }
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message=Change"]);
        self.git(&["rev-parse", "HEAD"])
    }
}

/// Long enough for edits that do not touch.
pub fn skill(name: &str, first: &str, last: &str) -> String {
    format!("---\nname: {name}\ndescription: Does one job.\n---\n\n{first}\n\nThe middle.\n\n{last}\n")
}

pub fn cap(name: &str, answer: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: Keeps notes.\n---\n\n## Scripts\n\n### {name}_say\nschema: {{\"type\":\"object\"}}\n\n\
         ```bash\nprintf '{answer}'\n```\n\n## Database\n\n\
         ```sql\nCREATE TABLE cap_{name}__notes (body TEXT);\n```\n"
    )
}

pub fn plugin(id: &str, answer: &str) -> String {
    format!(
        "return {{\n  id = \"{id}\",\n\n  command = \"/say\",\n\n  handler = function() return \"{answer}\" end,\n}}\n"
    )
}

pub fn field<'a>(all: &'a Value, key: &str) -> Vec<&'a str> {
    all.as_array().unwrap().iter().map(|one| text(&one[key])).collect()
}

pub fn path(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// Every file, folder and link, with its content and whether it is executable.
pub fn tree(folder: &Path) -> BTreeMap<PathBuf, (String, bool)> {
    let describe = |entry: walkdir::DirEntry| {
        let content = match entry.path().read_link() {
            Ok(target) => format!("link to {target:?}"),
            Err(_) if entry.file_type().is_dir() => "folder".into(),
            Err(_) => std::fs::read(entry.path()).unwrap().escape_ascii().to_string(),
        };
        let is_executable = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
        (entry.path().strip_prefix(folder).unwrap().into(), (content, is_executable))
    };
    walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap).map(describe).collect()
}

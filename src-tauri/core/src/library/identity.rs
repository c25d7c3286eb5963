//! What a capability is, and what its grants, secrets and data belong to.

use std::fmt;
use std::path::{Path, PathBuf};

use capdeck_formats::skill::{self, Layout};
use capdeck_formats::{Definition, Problem, cap, slug};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Deck, lua};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Skill,
    Cap,
    Lua,
}

impl Kind {
    pub const ALL: &[Self] = &[Self::Skill, Self::Cap, Self::Lua];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Cap => "cap",
            Self::Lua => "lua",
        }
    }

    /// A kind that is one file `NAME.KIND`, not a folder. Stored and staged, it is a folder all the same,
    /// which holds just the defining file.
    pub fn is_one_file(self) -> bool {
        self == Self::Lua
    }

    /// The name without its ending, if a capability of this kind can be a file that is named so.
    pub fn file_stem(self, name: &str) -> Option<&str> {
        let (stem, ending) =
            name.rsplit_once('.').filter(|_| self.is_one_file() && !name.starts_with('.'))?;
        ending.eq_ignore_ascii_case(self.as_str()).then_some(stem)
    }

    /// What goes from a staged folder to the capability's place.
    pub(super) fn staged_part(self, staged: &Path) -> PathBuf {
        if self.is_one_file() { staged.join(self.defining_file()) } else { staged.into() }
    }

    pub fn defining_file(self) -> &'static str {
        match self {
            Self::Skill => "SKILL.md",
            Self::Cap => "CAP.md",
            Self::Lua => capdeck_formats::lua::FILE,
        }
    }

    /// The folder of a home that holds this kind.
    pub fn library_folder(self) -> &'static str {
        match self {
            Self::Skill => "cerebellum",
            Self::Cap => "caps",
            Self::Lua => "plugins",
        }
    }

    /// Whether a change to the defining file can change what runs.
    pub fn definition_is_code(self) -> bool {
        match self {
            Self::Skill => false,
            Self::Cap | Self::Lua => true,
        }
    }

    /// `folder` is the name of the folder that holds the file, where that matters to the kind.
    pub fn parse(self, deck: &Deck, text: &str, folder: Option<&str>) -> Result<Definition, Problem> {
        match self {
            Self::Skill => skill::parse(text),
            Self::Cap => cap::parse(text, folder.map(without_copy_number)),
            Self::Lua => lua::table::parse(deck, text),
        }
    }

    /// [`Self::parse`] for a file that Capdeck holds, so that what was costly to find out may be kept.
    pub(super) fn load(self, deck: &Deck, text: &str, folder: Option<&str>) -> Result<Definition, Problem> {
        let parsed = self.parse(deck, text, folder);
        self.keep(deck, text.as_bytes());
        parsed
    }

    pub(super) fn keep(self, deck: &Deck, source: &[u8]) {
        if self == Self::Lua {
            lua::table::keep(deck, source);
        }
    }

    pub fn require_name(self, name: &str) -> Result<(), Problem> {
        let (is_valid, fix) = match self {
            Self::Lua => (
                !name.is_empty() && name.chars().all(|sign| sign.is_alphanumeric() || "_-.".contains(sign)),
                "Use letters, digits, _ and -.",
            ),
            Self::Skill => {
                (!name.trim().is_empty() && !name.contains(char::is_control), "Use one line of text.")
            }
            Self::Cap => {
                (cap::is_name(name), "Use lower-case letters, digits and _, starting with a letter.")
            }
        };
        if is_valid { Ok(()) } else { Err(Problem::new(format!("\"{name}\" cannot name a {self}"), fix)) }
    }

    /// A defining file under another name.
    pub fn rename(self, text: &str, old: &str, new: &str) -> String {
        match self {
            Self::Skill => capdeck_formats::rename::skill(text, new),
            Self::Cap => capdeck_formats::rename::cap(text, old, new),
            Self::Lua => capdeck_formats::rename::lua(text, old, new),
        }
    }

    /// Checks a definition against the files beside it.
    pub fn fit(self, definition: &mut Definition, layout: Layout) -> Result<(), Problem> {
        match self {
            Self::Skill => skill::fit(definition, layout),
            Self::Cap | Self::Lua => Ok(()),
        }
    }
}

/// Where a cap's own folder name is taken or reserved, it gets `-2`, which no cap's name can end in.
fn without_copy_number(folder: &str) -> &str {
    folder
        .rsplit_once('-')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(folder, |(name, _)| name)
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|kind| kind.as_str() == text).ok_or_else(|| {
            format!(
                "the kinds are {}",
                Self::ALL.iter().map(|kind| kind.as_str()).collect::<Vec<_>>().join(", ")
            )
        })
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl ToSql for Kind {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.as_str().to_sql(assign)
    }
}

impl FromSql for Kind {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|cause: String| FromSqlError::Other(cause.into()))
    }
}

/// Root, kind and name. It holds no path of the home, so moving the home changes no identity.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(String);

impl Id {
    pub fn new(root: &str, kind: Kind, name: &str) -> Self {
        // The length keeps a name that holds `@` from passing for another root's.
        let key = slug::name_key(name);
        Self(format!("{kind}:{key}@{root}#{}", key.len()))
    }

    /// For what belongs to no capability yet or any more, such as a trashed one's secrets.
    pub(crate) fn apart(purpose: &str, key: &str) -> Self {
        Self(format!("{purpose}:{key}@"))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn folder_name(&self) -> String {
        let readable = slug::slug(self.0.split('@').next().unwrap_or_default());
        format!("{readable}-{}", &crate::versions::hash(self.0.as_bytes())[..16])
    }
}

impl ToSql for Id {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}

/// A folder in a root or, for a kind that is one file, that file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot {
    pub root: String,
    pub kind: Kind,
    pub folder: String,
}

impl Spot {
    /// What to call a capability that cannot tell its own name.
    pub fn stem(&self) -> &str {
        self.kind.file_stem(&self.folder).unwrap_or(&self.folder)
    }

    pub fn id(&self, name: &str) -> Id {
        Id::new(&self.root, self.kind, name)
    }
}

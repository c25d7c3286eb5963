//! What a capability is, and what its grants, secrets and data belong to.

use std::fmt;

use capdeck_formats::skill::{self, Layout};
use capdeck_formats::{Definition, Problem, cap, slug};
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Skill,
    Cap,
}

impl Kind {
    pub const ALL: &[Self] = &[Self::Skill, Self::Cap];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Cap => "cap",
        }
    }

    pub fn defining_file(self) -> &'static str {
        match self {
            Self::Skill => "SKILL.md",
            Self::Cap => "CAP.md",
        }
    }

    /// The folder of a home that holds this kind.
    pub fn library_folder(self) -> &'static str {
        match self {
            Self::Skill => "cerebellum",
            Self::Cap => "caps",
        }
    }

    /// Whether a change to the defining file can change what runs.
    pub fn definition_is_code(self) -> bool {
        match self {
            Self::Skill => false,
            Self::Cap => true,
        }
    }

    /// `folder` is the name of the folder that holds the file, where that matters to the kind.
    pub fn parse(self, text: &str, folder: Option<&str>) -> Result<Definition, Problem> {
        match self {
            Self::Skill => skill::parse(text),
            Self::Cap => cap::parse(text, folder.map(without_copy_number)),
        }
    }

    /// Checks a definition against the files beside it.
    pub fn fit(self, definition: &mut Definition, layout: Layout) -> Result<(), Problem> {
        match self {
            Self::Skill => skill::fit(definition, layout),
            Self::Cap => Ok(()),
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

/// A folder in a root.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot {
    pub root: String,
    pub kind: Kind,
    pub folder: String,
}

impl Spot {
    pub fn id(&self, name: &str) -> Id {
        Id::new(&self.root, self.kind, name)
    }
}

//! Groups of tools, for agents that take only so many. What is not listed can still be called.

use crate::{Error, Result, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// Always listed, because it reaches the rest.
    Search,
    Skills,
    /// The capabilities' own tools.
    Library,
    Caps,
    Capsules,
    Lua,
}

const NAMES: [(&str, Group); 6] = [
    ("search", Group::Search),
    ("skills", Group::Skills),
    ("library", Group::Library),
    ("caps", Group::Caps),
    ("capsules", Group::Capsules),
    ("lua", Group::Lua),
];

/// Empty for every group.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection(Vec<Group>);

impl Selection {
    pub fn of(names: &[String]) -> Result<Self> {
        let group = |name: &String| {
            let known = NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
            known.map(|(_, group)| *group).ok_or_else(|| {
                let all = NAMES.map(|(name, _)| name).join(", ");
                Error::invalid(format!("There is no group of tools named \"{name}\". The groups are {all}."))
            })
        };
        names.iter().map(group).collect::<Result<_>>().map(Self)
    }

    pub fn has(&self, group: Group) -> bool {
        group == Group::Search || self.0.is_empty() || self.0.contains(&group)
    }
}

impl Session {
    /// Limits this connection's list of tools to the named groups, if any are named.
    pub fn list_only(&self, groups: &[String]) -> Result<()> {
        *self.connection.tool_groups.lock() = Selection::of(groups)?;
        Ok(())
    }
}

//! The one list of commands, and the one place that decides who may call which.

use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, Result, Session};

#[rustfmt::skip]
const SUBJECTS: &[&[Command]] = &[
    crate::library::COMMANDS,
    crate::agents::COMMANDS,
    crate::import::COMMANDS,
    crate::sources::COMMANDS,
    crate::folders::COMMANDS,
    crate::adopt::COMMANDS,
    crate::editing::COMMANDS,
    crate::tags::COMMANDS,
    crate::run::COMMANDS,
    crate::access::COMMANDS,
    crate::proposals::COMMANDS,
    crate::schedule::COMMANDS,
    crate::ask::COMMANDS,
    crate::backup::COMMANDS,
    crate::doctor::COMMANDS,
    crate::caps::COMMANDS,
    crate::model::COMMANDS,
    crate::activity::COMMANDS,
    crate::capsules::COMMANDS,
    crate::lua::COMMANDS,
    crate::chat::COMMANDS,
];

/// Declares a subject's commands as `name(Arguments) -> Output = function, Access;`.
///
/// Each becomes a typed method of [`Session`], an entry for [`Session::dispatch`], and a TypeScript type.
macro_rules! commands {
    ($($(#[$doc:meta])* $name:ident($args:ty) -> $output:ty = $function:path, $access:ident;)*) => {
        impl $crate::Session {
            $(
                $(#[$doc])*
                pub fn $name(&self, args: $args) -> $crate::Result<$output> {
                    $crate::commands::Access::$access.check(self, stringify!($name))?;
                    $function(self, args)
                }
            )*
        }

        pub(crate) const COMMANDS: &[$crate::commands::Command] = &[$($crate::commands::Command {
            name: stringify!($name),
            call: |session, args| Ok(serde_json::to_string(&session.$name($crate::commands::arguments(args)?)?)?),
            #[cfg(test)]
            types: |types| [types.add::<$args>(), types.add::<$output>()],
        }),*];
    };
}

#[derive(Clone, Copy)]
pub(crate) enum Access {
    Anyone,
    /// Granting, accepting and whatever reaches outside the library.
    Person,
}

impl Access {
    pub(crate) fn check(self, session: &Session, command: &str) -> Result<()> {
        match self {
            Self::Person if !session.caller.is_person() => Err(Error::denied(format!(
                "Only the person can {}. Ask them to do it in Capdeck.",
                command.replace('_', " ")
            ))),
            _ => Ok(()),
        }
    }
}

pub(crate) struct Command {
    pub name: &'static str,
    pub call: fn(&Session, Value) -> Result<String>,
    #[cfg(test)]
    pub types: fn(&mut typescript::Types) -> [String; 2],
}

/// The arguments of a command that takes none.
#[derive(Clone, Copy, Debug, Default, Deserialize, TS, schemars::JsonSchema)]
pub struct Nothing {}

/// A capability: `NAME`, `KIND:NAME`, or its path.
#[derive(Clone, Debug, Deserialize, TS, schemars::JsonSchema)]
pub struct Named {
    pub name: String,
}

pub(crate) fn arguments<T: serde::de::DeserializeOwned>(args: Value) -> Result<T> {
    serde_json::from_value(args).map_err(|error| Error::invalid(format!("Invalid arguments: {error}.")))
}

impl Session {
    /// Calls a command by name and gives its result as JSON text.
    pub fn dispatch(&self, name: &str, args: Value) -> Result<String> {
        let command = SUBJECTS.iter().copied().flatten().find(|command| command.name == name);
        let command =
            command.ok_or_else(|| Error::not_found(format!("There is no command named {name}.")))?;
        (command.call)(self, args)
    }
}

#[cfg(test)]
pub(crate) mod typescript;

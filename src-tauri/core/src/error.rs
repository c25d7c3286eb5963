//! The one error type: callers branch on `code`, people read `message`.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "CommandError")]
pub struct Error {
    pub code: &'static str,
    /// What failed, where, and what to try.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub details: Option<Box<Value>>,
}

impl Error {
    pub const INVALID: &str = "INVALID_REQUEST";
    pub const NOT_FOUND: &str = "NOT_FOUND";
    pub const DENIED: &str = "DENIED";
    /// Only the person could allow it, and nobody could be asked.
    pub const NEEDS_CONSENT: &str = "NEEDS_CONSENT";
    pub const CONFLICT: &str = "CONFLICT";
    /// What was looked at is no longer what is there.
    pub const STALE: &str = "STALE";
    pub const CANCELLED: &str = "CANCELLED";
    pub const DAMAGED: &str = "DAMAGED";
    pub const INTERNAL: &str = "INTERNAL";

    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Self::NOT_FOUND, message)
    }

    pub fn denied(message: impl Into<String>) -> Self {
        Self::new(Self::DENIED, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Self::CONFLICT, message)
    }

    pub fn cancelled() -> Self {
        Self::new(Self::CANCELLED, "Cancelled.")
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Self::INTERNAL, cause.to_string())
    }

    pub fn with_details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::internal(error)
    }
}

impl From<walkdir::Error> for Error {
    fn from(error: walkdir::Error) -> Self {
        Self::internal(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        if crate::database::is_damage(&error) {
            return Self::new(
                Self::DAMAGED,
                format!("A database is damaged: {error}. `capdeck doctor` says how to mend it."),
            );
        }
        Self::internal(format_args!("Database error: {error}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(error)
    }
}

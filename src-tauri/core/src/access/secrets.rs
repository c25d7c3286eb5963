//! Secrets by owner and key: in the system keychain, or an owner-only file where there is none.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AccessOverview, overview};
use crate::database::Query;
use crate::library::{Id, find};
use crate::run::Code;
use crate::signals::Topic;
use crate::{Deck, Error, Result, Session, files};

const SERVICE: &str = "capdeck";
const MAX_VALUE_BYTES: usize = 64 << 10;
/// Variables that steer the sandbox or a runtime.
const RESERVED: [&str; 7] = ["PATH", "HOME", "TMPDIR", "IFS", "ENV", "NODE_OPTIONS", "NODE_PATH"];
const RESERVED_PREFIXES: [&str; 4] = ["LD_", "DYLD_", "BASH", "CAPDECK_"];

#[derive(Clone, Deserialize, TS)]
pub struct SetSecret {
    pub name: String,
    /// The environment variable that holds it in a run.
    pub key: String,
    pub value: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct RemoveSecret {
    pub name: String,
    pub key: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Secret {
    pub key: String,
    pub in_keychain: bool,
    #[serde(skip)]
    handle: String,
}

impl Secret {
    /// Completes "It can …".
    pub fn describe(&self) -> String {
        format!("read the secret {}", self.key)
    }
}

pub fn set_secret(session: &Session, args: SetSecret) -> Result<AccessOverview> {
    let key = args.key.trim();
    let is_name = key.starts_with(|first: char| !first.is_ascii_digit())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let upper = key.to_uppercase();
    if !is_name {
        return Err(Error::invalid(format!(
            "\"{key}\" cannot name a variable. Use letters, digits and _, as in API_KEY."
        )));
    }
    if RESERVED.contains(&key)
        || upper.ends_with("_PROXY")
        || RESERVED_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
    {
        return Err(Error::invalid(format!(
            "{key} is set by Capdeck or steers the runtime. Choose another name."
        )));
    }
    let code = Code::of(&session.deck, find(session, &args.name)?.entry)?;
    set(&session.deck, &code.entry.id, key, &args.value, Some(&code.tree))?;
    overview::of(session, &code.entry)
}

pub fn remove_secret(session: &Session, args: RemoveSecret) -> Result<AccessOverview> {
    let entry = find(session, &args.name)?.entry;
    if !remove(&session.deck, &entry.id, Some(&args.key))? {
        return Err(Error::not_found(format!("{} has no secret named {}.", entry.name, args.key)));
    }
    overview::of(session, &entry)
}

pub(crate) fn list(deck: &Deck, owner: &Id) -> Result<Vec<Secret>> {
    let sql = "SELECT key, in_keychain, handle FROM secrets WHERE capability = ?";
    deck.records.read(|db| {
        db.all(sql, [owner], |row| {
            Ok(Secret { key: row.get(0)?, in_keychain: row.get(1)?, handle: row.get(2)? })
        })
    })
}

/// Values by key. Each `set` makes a new handle, so a remembered value is never stale.
pub(crate) fn values(deck: &Deck, owner: &Id) -> Result<BTreeMap<String, String>> {
    let value = |secret: Secret| {
        let mut known = deck.secret_values.lock();
        if !known.contains_key(&secret.handle) {
            let stored = if secret.in_keychain {
                keyring::Entry::new(SERVICE, &secret.handle)
                    .and_then(|entry| entry.get_password())
                    .map_err(|error| error.to_string())
            } else {
                read_file(deck)?
                    .remove(&secret.handle)
                    .ok_or_else(|| "it is missing from secrets.json".to_owned())
            };
            let stored = stored.map_err(|cause| {
                Error::not_found(format!(
                    "Cannot read the secret {}: {cause}. Unlock the keychain, or set it again.",
                    secret.key
                ))
            })?;
            known.insert(secret.handle.clone(), stored);
        }
        Ok((secret.key, known[&secret.handle].clone()))
    };
    list(deck, owner)?.into_iter().map(value).collect()
}

/// Everyone's values, but for those in a locked keychain, which no run can read either.
pub(crate) fn every_value(deck: &Deck) -> Result<Vec<String>> {
    let owners: Vec<Id> =
        deck.records.read(|db| db.all("SELECT DISTINCT capability FROM secrets", [], |row| row.get(0)))?;
    Ok(owners.iter().flat_map(|owner| values(deck, owner)).flat_map(BTreeMap::into_values).collect())
}

/// `tree` is the code that it is given to, where the owner is a capability.
pub(crate) fn set(deck: &Deck, owner: &Id, key: &str, value: &str, tree: Option<&str>) -> Result<()> {
    if value.is_empty() || value.contains('\0') || value.len() > MAX_VALUE_BYTES {
        return Err(Error::invalid("A secret must be text of 1 byte to 64 KiB. Nothing was stored."));
    }
    let _lock = deck.home.lock("secrets")?;
    let old = list(deck, owner)?.into_iter().find(|secret| secret.key == key);
    let handle = ulid::Ulid::generate().to_string();
    let in_keychain = std::env::var_os("CAPDECK_KEYCHAIN").is_none_or(|setting| setting != "off")
        && keyring::Entry::new(SERVICE, &handle).and_then(|entry| entry.set_password(value)).is_ok();
    if !in_keychain {
        edit_file(deck, |values| values.insert(handle.clone(), value.into()))?;
    }
    let sql = "INSERT OR REPLACE INTO secrets VALUES (?, ?, ?, ?, ?)";
    deck.records.write(|db| db.run(sql, (owner, key, &handle, in_keychain, tree)))?;
    deck.announce(Topic::Access);
    old.map_or(Ok(()), |old| erase(deck, &old))
}

/// Removes one key, or all of an owner's, and says whether there was any.
pub(crate) fn remove(deck: &Deck, owner: &Id, key: Option<&str>) -> Result<bool> {
    let _lock = deck.home.lock("secrets")?;
    let mut doomed = list(deck, owner)?;
    doomed.retain(|secret| key.is_none_or(|key| key == secret.key));
    for secret in &doomed {
        deck.records.write(|db| db.run("DELETE FROM secrets WHERE handle = ?", [&secret.handle]))?;
        erase(deck, secret)?;
        deck.announce(Topic::Access);
    }
    Ok(!doomed.is_empty())
}

fn erase(deck: &Deck, secret: &Secret) -> Result<()> {
    if !secret.in_keychain {
        return edit_file(deck, |values| values.remove(&secret.handle));
    }
    if let Err(error) =
        keyring::Entry::new(SERVICE, &secret.handle).and_then(|entry| entry.delete_credential())
    {
        tracing::warn!("the unused keychain entry {} remains: {error}", secret.handle);
    }
    Ok(())
}

fn file(deck: &Deck) -> std::path::PathBuf {
    deck.home.path().join("secrets.json")
}

fn read_file(deck: &Deck) -> Result<BTreeMap<String, String>> {
    if !file(deck).exists() {
        return Ok(BTreeMap::new());
    }
    serde_json::from_slice(&fs_err::read(file(deck))?).map_err(|error| {
        Error::internal(format_args!(
            "{} is damaged at line {}. Repair it or delete it.",
            file(deck).display(),
            error.line()
        ))
    })
}

fn edit_file<T>(deck: &Deck, edit: impl FnOnce(&mut BTreeMap<String, String>) -> T) -> Result<()> {
    let mut values = read_file(deck)?;
    edit(&mut values);
    Ok(files::write_atomically(&file(deck), &serde_json::to_vec_pretty(&values)?)?)
}

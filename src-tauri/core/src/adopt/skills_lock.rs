//! The `skills` CLI's lock file, which says what repository each of its skills came from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use capdeck_formats::slug::slug;
use serde::Deserialize;

use crate::library::{Entry, Kind};
use crate::sources::{Address, Upstream};
use crate::{Result, Session, files, versions};

const FILE: &str = ".skill-lock.json";

#[derive(Deserialize)]
struct Lock {
    skills: HashMap<String, Locked>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Locked {
    source_type: String,
    source_url: String,
    r#ref: Option<String>,
    /// Of its SKILL.md.
    skill_path: Option<String>,
    skill_folder_hash: Option<String>,
}

pub(super) fn bring(session: &Session, folder: &Path, entries: &[Entry]) -> Result<Vec<String>> {
    let shared = std::env::home_dir().unwrap_or_default().join(".agents");
    let mut places = vec![files::parent(folder).to_owned()];
    if super::places::skill_folders(&session.deck.home)?.iter().any(|(_, known)| known == folder) {
        let state = std::env::var_os("XDG_STATE_HOME").map(|state| PathBuf::from(state).join("skills"));
        places.extend(state.into_iter().chain([shared.clone()]));
    }
    let file = places.into_iter().map(|place| place.join(FILE)).find(|file| file.is_file());
    let Some(lock) = super::read_json::<Lock>(&file.unwrap_or_default())? else { return Ok(Vec::new()) };
    let locked: HashMap<String, &Locked> = lock.skills.iter().map(|(name, one)| (slug(name), one)).collect();
    // Another agent's folder may hold a different skill of the same name.
    let is_other = |entry: &Entry| {
        let installed = fs_err::read(shared.join("skills").join(slug(&entry.name)).join("SKILL.md"));
        folder != shared.join("skills")
            && installed.is_ok_and(|text| Some(versions::hash(&text)) != entry.definition)
    };
    let mut count = 0;
    session.deck.records.write(|db| {
        for entry in
            entries.iter().filter(|entry| entry.spot.kind == Kind::Skill && entry.definition.is_some())
        {
            if let Some(upstream) = locked.get(&slug(&entry.name)).and_then(|one| one.upstream(&entry.name))
                && !is_other(entry)
                && Upstream::of(db, &entry.id)?.is_none()
            {
                upstream.record(db, &entry.id)?;
                count += 1;
            }
        }
        Ok(())
    })?;
    let note = format!("{count} of them can be updated from where the skills CLI got them.");
    Ok((count > 0).then_some(note).into_iter().collect())
}

impl Locked {
    fn upstream(&self, name: &str) -> Option<Upstream> {
        ["github", "gitlab", "git"].contains(&self.source_type.as_str()).then_some(())?;
        let Address { url, reference, path, .. } = Address {
            url: self.source_url.clone(),
            reference: self.r#ref.clone().filter(|name| !name.is_empty()),
            // Without a path it is looked for by name.
            path: self.skill_path.clone().unwrap_or_else(|| slug(name)),
            reference_in_path: false,
        }
        .checked()
        .ok()?;
        let is_git_id = |id: &String| id.len() == 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        let git_tree = self.skill_folder_hash.clone().filter(is_git_id);
        Some(Upstream { url, reference, path, name: name.into(), git_tree, ..Upstream::default() })
    }
}

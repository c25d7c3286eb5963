//! What a running plugin can ask of the core.

use capdeck_runner::lua::Source;
use serde_json::{Value, json};

use crate::hooks::PluginEvent;
use crate::library::{Kind, List, Origin, roots};
use crate::run::host::CallHost;
use crate::{Caller, Error, Result, versions};

pub(crate) fn serve(host: &CallHost, service: &str, params: &Value) -> Result<Value> {
    let (deck, entry) = (&host.session.deck, &host.code.entry);
    let session = host.session.clone().with_caller(Caller::Capability(entry.name.clone()));
    let text = |key: &str| params[key].as_str().map(|text| host.mask.text(text));
    let plugin = entry.name.clone();
    Ok(match service {
        "source" => json!(Source {
            file: entry.spot.folder.clone(),
            text: deck.records.read(|db| versions::get_text(db, entry.serving()?))?,
        }),
        "append" => {
            let (text, role) = (text("text").unwrap_or_default(), text("role"));
            session.tell(|| PluginEvent::Append { plugin, text, role }).into()
        }
        "popup" => {
            let [title, body] = ["title", "body"].map(|key| text(key).unwrap_or_default());
            session
                .tell(|| PluginEvent::Popup { plugin, title, body, is_error: params["is_error"] == true })
                .into()
        }
        "skills_summary" => {
            let mut skills = session.list(List { kind: Some(Kind::Skill) })?;
            skills.retain(|skill| {
                skill.enabled && skill.hidden_by.is_none() && skill.origin != Origin::Official
            });
            let lines = skills.iter().map(|skill| format!("- {}: {}", skill.name, skill.description));
            lines.collect::<Vec<_>>().join("\n").into()
        }
        "skill_roots" => {
            let mut all = roots::visible(&session)?;
            all.retain(|root| root.kind == Kind::Skill && root.key != roots::OFFICIAL);
            all.iter().map(|root| root.path(&deck.home).to_string_lossy().into_owned()).collect()
        }
        _ => return Err(Error::not_found(format!("Capdeck has no service named lua.{service}."))),
    })
}

//! `review_agent_changes`, for the window's switch.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::commands::Nothing;
use crate::config::Config;
use crate::{Result, Session};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
pub struct ReviewSetting {
    pub review_agent_changes: bool,
}

pub fn get(session: &Session, _: Nothing) -> Result<ReviewSetting> {
    Ok(ReviewSetting { review_agent_changes: Config::load(&session.deck.home)?.reviews_agent_changes() })
}

pub fn set(session: &Session, setting: ReviewSetting) -> Result<ReviewSetting> {
    Config::set(&session.deck.home, &["review_agent_changes"], Some(setting.review_agent_changes.into()))?;
    Ok(setting)
}

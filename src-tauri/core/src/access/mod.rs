//! What a capability may touch, and the secrets it is given. Only the person changes either.

mod grant;
mod grants;
mod hosts;
pub mod mask;
mod overview;
pub(crate) mod review;
pub(crate) mod secrets;

pub use grant::Grant;
pub(crate) use grant::shell_word;
pub use grants::{Allow, Revoke};
pub(crate) use grants::{Grants, Lent, grant, held, permit, permit_call};
pub(crate) use overview::of as overview_of;
pub use overview::{AccessOverview, GrantView, ViewGrant};
pub use secrets::{RemoveSecret, Secret, SetSecret};

use capdeck_runner::Enforcement;

use crate::commands::{Named, Nothing};

commands! {
    /// What a capability can touch now, and what it asks for.
    access(Named) -> AccessOverview = overview::access, Person;
    /// One grant in plain words, and whether the capability holds it now.
    view_grant(ViewGrant) -> GrantView = overview::view_grant, Person;
    /// The caller's working folder, if it counts as a project.
    current_project(Nothing) -> Option<String> = overview::project, Person;
    allow(Allow) -> AccessOverview = grants::allow, Person;
    revoke(Revoke) -> AccessOverview = grants::revoke, Person;
    set_secret(SetSecret) -> AccessOverview = secrets::set_secret, Person;
    remove_secret(RemoveSecret) -> AccessOverview = secrets::remove_secret, Person;
    /// What this system's sandbox really enforces.
    enforcement(Nothing) -> Enforcement = overview::enforcement, Person;
}

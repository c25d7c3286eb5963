//! `capdeck.db`: what exists nowhere else. Each subject keeps its tables beside its code.

use crate::database::Layout;

pub const LAYOUT: Layout = Layout {
    file: "capdeck.db",
    migrations: &[&[
        include_str!("versions/schema.sql"),
        include_str!("agents/schema.sql"),
        include_str!("library/schema.sql"),
        include_str!("sources/schema.sql"),
        include_str!("access/schema.sql"),
        include_str!("caps/schema.sql"),
        include_str!("proposals/schema.sql"),
        include_str!("capsules/schema.sql"),
        include_str!("schedule/schema.sql"),
    ]],
    durable: true,
};

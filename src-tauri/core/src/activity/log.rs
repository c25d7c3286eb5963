//! Writes activity in batches, off the path of a call, and prunes it.

use std::sync::Arc;
use std::time::Duration;

use capdeck_formats::slug;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::Record;
use crate::config::Config;
use crate::database::{Database, Json, Layout, Query};
use crate::home::Home;
use crate::library::Id;
use crate::signals::{self, Topic};
use crate::{Result, clock};

const LAYOUT: Layout =
    Layout { file: "logs/activity.db", migrations: &[&[include_str!("schema.sql")]], durable: false };
const BATCH_TIME: Duration = Duration::from_millis(100);
const MAX_FIELD_BYTES: usize = 10_000;

#[derive(Clone)]
pub struct Log(Arc<Shared>);

struct Shared {
    home: Home,
    database: Database,
    waiting: Mutex<Vec<Pending>>,
}

enum Pending {
    Record(Box<Record>),
    Use(Id),
}

impl Log {
    pub fn new(home: &Home) -> Self {
        Self(Arc::new(Shared {
            home: home.clone(),
            database: Database::new(home, &LAYOUT),
            waiting: Mutex::default(),
        }))
    }

    /// Secrets must be masked already: a cut could split one.
    pub fn add(&self, mut record: Record) {
        [&mut record.output, &mut record.log].into_iter().chain(&mut record.error).for_each(cut);
        let mut args = record.args.to_string();
        if args.len() > MAX_FIELD_BYTES {
            cut(&mut args);
            record.args = args.into();
        }
        self.queue(Pending::Record(Box::new(record)));
    }

    pub fn count_use(&self, capability: &Id) {
        self.queue(Pending::Use(capability.clone()));
    }

    fn queue(&self, pending: Pending) {
        let mut waiting = self.0.waiting.lock();
        waiting.push(pending);
        if waiting.len() == 1 {
            let log = self.clone();
            std::thread::spawn(move || {
                std::thread::sleep(BATCH_TIME);
                log.flush();
            });
        }
    }

    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.flush();
        self.0.database.read(work)
    }

    pub fn close(&self) {
        self.flush();
        self.0.database.close();
    }

    fn flush(&self) {
        if self.0.waiting.lock().is_empty() {
            return;
        }
        let limits = Config::load(&self.0.home).map(|config| config.activity);
        let written = self.0.database.write(|db| {
            let batch = std::mem::take(&mut *self.0.waiting.lock());
            for pending in &batch {
                let record = match pending {
                    Pending::Record(record) => record,
                    Pending::Use(capability) => {
                        super::uses::add(db, capability)?;
                        continue;
                    }
                };
                let sql =
                    "INSERT INTO activity (at, event, name_key, success, proposal, record) VALUES (?, ?, ?, ?, ?, ?)";
                db.run(
                    sql,
                    (
                        record.at,
                        Json(record.event),
                        slug::name_key(&record.capability),
                        record.success, record.draft.as_ref().map(|draft| draft.proposal), Json(record),
                    ),
                )?;
            }
            // While the settings cannot be read, the person's limits are unknown.
            if let Ok(limits) = &limits {
                db.run(
                    "DELETE FROM activity WHERE id <= (SELECT max(id) FROM activity) - ?",
                    [limits.keep_records],
                )?;
                db.run(
                    "DELETE FROM activity WHERE at < ?",
                    [clock::seconds() - i64::from(limits.keep_days) * 86_400],
                )?;
            }
            Ok(())
        });
        match written {
            Ok(()) => signals::announce(&self.0.home, Topic::Activity),
            Err(error) => {
                self.0.waiting.lock().clear();
                tracing::warn!("activity was not recorded: {error}");
            }
        }
    }
}

fn cut(text: &mut String) {
    if text.len() > MAX_FIELD_BYTES {
        let whole = text.len();
        *text = format!("{}… ({whole} bytes in all)", &text[..text.floor_char_boundary(MAX_FIELD_BYTES)]);
    }
}

CREATE TABLE switches (capability TEXT PRIMARY KEY, enabled INTEGER NOT NULL, by_person INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE trash (id TEXT PRIMARY KEY, item TEXT NOT NULL) WITHOUT ROWID;

-- Renames that were begun. Start-up finishes or drops them.
CREATE TABLE intents (id INTEGER PRIMARY KEY, steps TEXT NOT NULL);

CREATE TABLE trusted_projects (path TEXT PRIMARY KEY) WITHOUT ROWID;

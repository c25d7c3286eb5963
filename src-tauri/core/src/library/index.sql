CREATE TABLE entries (
  serial INTEGER PRIMARY KEY,
  root TEXT NOT NULL,
  kind TEXT NOT NULL,
  folder TEXT NOT NULL,
  id TEXT NOT NULL,
  name TEXT NOT NULL,
  key TEXT NOT NULL,
  description TEXT NOT NULL,
  definition TEXT,
  problem TEXT,
  duplicate INTEGER NOT NULL,
  arrival INTEGER NOT NULL,
  tools TEXT NOT NULL,
  has_patterns INTEGER NOT NULL,
  stamp INTEGER,
  triggers TEXT NOT NULL,
  warnings TEXT NOT NULL,
  searchable INTEGER NOT NULL DEFAULT 0,
  UNIQUE (root, kind, folder)
);
CREATE INDEX entry_stamps ON entries (root, kind, folder, stamp);
CREATE INDEX entries_by_name ON entries (key);
CREATE INDEX entries_that_act ON entries (key) WHERE tools != '[]' OR has_patterns;
CREATE INDEX entries_to_search ON entries (serial) WHERE NOT searchable;
CREATE INDEX entries_always_on ON entries (key) WHERE instr(triggers, '"*"');
CREATE INDEX entry_triggers ON entries (triggers) WHERE triggers != '[]';
CREATE INDEX lua_entries ON entries (key) WHERE kind = 'lua';
CREATE INDEX duplicate_entries ON entries (serial) WHERE duplicate;

-- Filled by the watcher or the first search, so that importing and listing never wait for it.
CREATE VIRTUAL TABLE heads USING fts5 (
  name, description, triggers, tools,
  content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE bodies USING fts5 (
  body, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER forget AFTER DELETE ON entries BEGIN
  DELETE FROM heads WHERE rowid = old.serial;
  DELETE FROM bodies WHERE rowid = old.serial;
END;

-- The state of the roots themselves when everything in them was last checked for a starting server.
CREATE TABLE skimmed (one INTEGER PRIMARY KEY, stamp INTEGER);
CREATE TABLE complete (yes INTEGER);

-- Texts live apart, so that lists read narrow rows and a change of tags copies no text.
CREATE TABLE capsule_texts (key INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE capsules (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  revision INTEGER NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT,
  title TEXT,
  text_key INTEGER NOT NULL,
  chars INTEGER NOT NULL,
  tokens INTEGER NOT NULL,
  tags TEXT NOT NULL,
  source TEXT,
  run_id TEXT,
  phase TEXT,
  role TEXT,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  deleted_at INTEGER,
  workspace_norm TEXT NOT NULL,
  name_norm TEXT,
  -- The order of writes across the store: seconds in the high bits, a counter in the low ones.
  position INTEGER NOT NULL
);
CREATE UNIQUE INDEX capsules_by_name ON capsules (workspace_norm, name_norm)
  WHERE deleted_at IS NULL AND name_norm IS NOT NULL;
CREATE INDEX capsules_in_trash ON capsules (workspace_norm, name_norm, position) WHERE deleted_at IS NOT NULL;
CREATE INDEX capsules_in_order ON capsules (position, deleted_at);
CREATE INDEX capsules_by_workspace ON capsules (workspace_norm, position, deleted_at);
CREATE INDEX capsules_by_run ON capsules (run_id, workspace_norm, position, deleted_at) WHERE run_id IS NOT NULL;
CREATE INDEX capsules_by_phase ON capsules (phase, workspace_norm, position, deleted_at) WHERE phase IS NOT NULL;
CREATE INDEX capsules_by_role ON capsules (role, workspace_norm, position, deleted_at) WHERE role IS NOT NULL;

-- Every state a capsule has had, the current one included.
CREATE TABLE capsule_revisions (
  key INTEGER NOT NULL REFERENCES capsules ON DELETE CASCADE,
  id TEXT NOT NULL,
  revision INTEGER NOT NULL,
  workspace TEXT NOT NULL,
  name TEXT,
  title TEXT,
  text_key INTEGER NOT NULL,
  chars INTEGER NOT NULL,
  tokens INTEGER NOT NULL,
  tags TEXT NOT NULL,
  source TEXT,
  run_id TEXT,
  phase TEXT,
  role TEXT,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  deleted_at INTEGER,
  change TEXT NOT NULL,
  author TEXT NOT NULL,
  PRIMARY KEY (key, revision)
) WITHOUT ROWID;

CREATE TABLE capsule_tags (
  key INTEGER NOT NULL REFERENCES capsules ON DELETE CASCADE,
  tag TEXT NOT NULL,
  PRIMARY KEY (key, tag)
) WITHOUT ROWID;
CREATE INDEX capsule_tags_by_tag ON capsule_tags (tag);

CREATE VIRTUAL TABLE capsule_words USING fts5 (
  text, title, name, tags, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);

-- A digest of each Moss row as last adopted. It outlives a purge, so that the row stays gone.
CREATE TABLE capsule_adoptions (id TEXT PRIMARY KEY, digest BLOB NOT NULL) WITHOUT ROWID;

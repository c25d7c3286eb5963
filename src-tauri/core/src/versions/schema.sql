-- File contents and tree listings, by their BLAKE3 hash.
CREATE TABLE blobs (hash TEXT PRIMARY KEY, content BLOB NOT NULL);

-- `tree` is null where only the defining file was stored.
CREATE TABLE history (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  capability TEXT NOT NULL,
  version INTEGER NOT NULL,
  root TEXT NOT NULL,
  kind TEXT NOT NULL,
  folder TEXT NOT NULL,
  definition TEXT NOT NULL,
  tree TEXT,
  cause TEXT NOT NULL,
  at INTEGER NOT NULL,
  UNIQUE (capability, version)
);
CREATE INDEX history_by_folder ON history (root, kind, folder);

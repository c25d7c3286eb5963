CREATE TABLE activity (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  at INTEGER NOT NULL,
  event TEXT NOT NULL,
  name_key TEXT NOT NULL,
  success INTEGER NOT NULL,
  proposal INTEGER,
  record TEXT NOT NULL
);
CREATE INDEX activity_by_name ON activity (name_key);
CREATE INDEX activity_by_time ON activity (at);
CREATE INDEX activity_of_drafts ON activity (proposal) WHERE proposal IS NOT NULL;

CREATE TABLE uses (capability TEXT PRIMARY KEY, count INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;

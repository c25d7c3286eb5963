-- Folders that are watched in place, in order of precedence.
CREATE TABLE folders (serial INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

-- Where a version came from. `base` is the upstream tree that it shares with the repository.
CREATE TABLE upstreams (
  serial INTEGER PRIMARY KEY REFERENCES history ON DELETE CASCADE,
  upstream TEXT NOT NULL,
  base TEXT
);

CREATE TABLE tags (capability TEXT NOT NULL, tag TEXT NOT NULL, PRIMARY KEY (capability, tag)) WITHOUT ROWID;

-- What becomes a capability's upstream when the update to `commit_id` is accepted.
CREATE TABLE offered_upstreams (
  capability TEXT NOT NULL,
  commit_id TEXT NOT NULL,
  upstream TEXT NOT NULL,
  base TEXT,
  PRIMARY KEY (capability, commit_id)
) WITHOUT ROWID;

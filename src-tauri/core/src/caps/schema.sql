-- The person's switch, which overrides the file's `auto_active` and leaves the file alone.
CREATE TABLE auto_active (capability TEXT PRIMARY KEY, is_on INTEGER NOT NULL) WITHOUT ROWID;

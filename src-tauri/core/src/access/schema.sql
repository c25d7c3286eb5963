-- `tree` is the version of the code that the person gave it to.
CREATE TABLE grants (
  capability TEXT NOT NULL,
  grant TEXT NOT NULL,
  tree TEXT NOT NULL,
  PRIMARY KEY (capability, grant)
) WITHOUT ROWID;

-- The values are in the keychain or in secrets.json, under `handle`.
CREATE TABLE secrets (
  capability TEXT NOT NULL,
  key TEXT NOT NULL,
  handle TEXT NOT NULL,
  in_keychain INTEGER NOT NULL,
  tree TEXT,
  PRIMARY KEY (capability, key)
) WITHOUT ROWID;

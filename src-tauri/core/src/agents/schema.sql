-- The skills that the person wants in an agent's folder, whether or not they are enabled just now.
CREATE TABLE links (
  agent TEXT NOT NULL,
  folder TEXT NOT NULL,
  capability TEXT NOT NULL,
  project TEXT,
  copy INTEGER NOT NULL,
  PRIMARY KEY (capability, agent, folder)
) WITHOUT ROWID;

-- What Capdeck put into agents' folders. It touches nothing else there.
CREATE TABLE placed (path TEXT PRIMARY KEY, form TEXT NOT NULL) WITHOUT ROWID;

-- An agent's file as it was before Capdeck's entry went in; no backup means that it did not exist.
CREATE TABLE agent_files (path TEXT PRIMARY KEY, backup TEXT) WITHOUT ROWID;

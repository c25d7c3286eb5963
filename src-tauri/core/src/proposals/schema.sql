-- `base` and `tree` repeat what `proposal` holds, so that their content is never collected.
CREATE TABLE proposals (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  status TEXT NOT NULL,
  capability TEXT NOT NULL,
  base TEXT,
  tree TEXT,
  proposal TEXT NOT NULL
);
CREATE INDEX proposals_by_status ON proposals (status, capability);

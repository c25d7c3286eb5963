-- `capability` follows the cap into the trash and back, so that a namesake inherits no job.
CREATE TABLE jobs (
  id TEXT PRIMARY KEY,
  capability TEXT NOT NULL,
  job TEXT NOT NULL
);
-- What auto-correct's rate limits count. `at` is in Unix seconds.
CREATE TABLE corrections (
  capability TEXT NOT NULL,
  at INTEGER NOT NULL,
  fixed INTEGER NOT NULL,
  message TEXT NOT NULL
);

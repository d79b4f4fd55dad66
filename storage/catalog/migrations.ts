const FROM_FORMAT_1 = `
ALTER TABLE sources ADD moved_to TEXT;
ALTER TABLE sources ADD slides INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD base_name TEXT AS (substr(name, length(rtrim(name, replace(name, '/', ''))) + 1));
UPDATE sources SET state = 'present' WHERE state = 'leaving';
UPDATE sources SET state = 'overwritten' WHERE state = 'ended' AND id IN (SELECT previous_id FROM sources);
DROP INDEX sources_by_path;
CREATE UNIQUE INDEX sources_by_path ON sources (routine, path) WHERE state = 'present';
CREATE INDEX sources_by_past_path ON sources (routine, path) WHERE state <> 'present';
CREATE INDEX sources_by_content ON sources (checksum, base_name);
CREATE INDEX sources_by_previous ON sources (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX sources_moved ON sources (id) WHERE moved_to IS NOT NULL;

CREATE TABLE removed (
  source_id INTEGER NOT NULL,
  part TEXT NOT NULL,
  row TEXT NOT NULL,
  PRIMARY KEY (source_id, part)
) STRICT, WITHOUT ROWID;

ALTER TABLE results RENAME TO old_results;
CREATE TABLE results (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  source_id INTEGER,
  started_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  fields TEXT NOT NULL,
  unit_key TEXT NOT NULL DEFAULT ''
) STRICT;
UPDATE sqlite_sequence SET name = 'results' WHERE name = 'old_results';
INSERT INTO results SELECT *, '' FROM old_results;
DROP TABLE old_results;
CREATE UNIQUE INDEX results_by_source ON results (source_id, unit_key) WHERE source_id IS NOT NULL;

ALTER TABLE panels ADD sql TEXT;
ALTER TABLE panels ADD place INTEGER NOT NULL DEFAULT 0;
ALTER TABLE panels ADD is_yet_to_follow INTEGER NOT NULL DEFAULT 0;
UPDATE panels SET is_yet_to_follow = 1 WHERE plot ->> 'lastMs' IS NOT NULL;

ALTER TABLE runs ADD urgent INTEGER NOT NULL DEFAULT 0;
DROP INDEX runs_open_by_owner;
CREATE INDEX runs_open_by_owner ON runs (owner, status, large, routine, urgent DESC) WHERE finished_at IS NULL;
UPDATE runs SET status = 'superseded' WHERE status = 'failed' AND EXISTS (
  SELECT 1 FROM runs later WHERE later.source_id = runs.source_id AND later.id > runs.id AND later.finished_at IS NOT NULL);
ALTER TABLE segments ADD COLUMN column_count INTEGER NOT NULL DEFAULT 0;
UPDATE segments SET column_count = json_array_length(tables.columns) FROM tables WHERE tables.id = table_id;
ALTER TABLE segments ADD empty_columns TEXT;
ALTER TABLE segments ADD bundle_id INTEGER;
ALTER TABLE segments ADD first_row INTEGER;
CREATE INDEX segments_by_bundle ON segments (bundle_id) WHERE bundle_id IS NOT NULL;
CREATE INDEX segments_loose ON segments (bytes) WHERE bundle_id IS NULL;

CREATE TABLE bundles (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  shape TEXT NOT NULL,
  row_count INTEGER NOT NULL,
  live_count INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  checksum TEXT NOT NULL
) STRICT;

ALTER TABLE files ADD packed_id INTEGER;
CREATE INDEX files_loose ON files (size) WHERE packed_id IS NULL;

CREATE TABLE packed_copies (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN DELETE FROM packed_copies WHERE id = old.packed_id; END;

ALTER TABLE tables ADD kind_id TEXT;
CREATE INDEX tables_by_kind ON tables (kind_id, routine);

CREATE TABLE kinds (
  id TEXT PRIMARY KEY,
  routine TEXT NOT NULL,
  description TEXT NOT NULL,
  is_open INTEGER NOT NULL,
  dataset_id INTEGER
) STRICT;
CREATE INDEX kinds_open ON kinds (id) WHERE is_open;

CREATE TABLE datasets (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, aliases TEXT NOT NULL) STRICT;
CREATE TABLE lessons (id INTEGER PRIMARY KEY AUTOINCREMENT, routine TEXT NOT NULL, lesson TEXT NOT NULL) STRICT;
CREATE TABLE views (name TEXT PRIMARY KEY COLLATE NOCASE, sql TEXT NOT NULL) STRICT;
CREATE TABLE watches (routine TEXT PRIMARY KEY, watch TEXT NOT NULL) STRICT;
CREATE TABLE rhythms (key TEXT PRIMARY KEY, rhythm TEXT NOT NULL) STRICT;
`;

/** Each takes a catalog from one released format to the next. A test holds their result equal to schema.ts. */
export const MIGRATIONS: readonly string[] = [FROM_FORMAT_1];

/** Kept in SQLite's `user_version`. A store with a higher one is refused. */
export const FORMAT_VERSION = MIGRATIONS.length + 1;

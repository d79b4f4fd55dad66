/** Kept in SQLite's `application_id`: "Tdrp". */
export const APPLICATION_ID = 0x54647270;

/** The id of the workspace named `Default`. */
export const DEFAULT_WORKSPACE = "00000000-0000-4000-8000-000000000001";

/**
 * A new store's catalog. Times are milliseconds since 1970 UTC, and docs/store.md says what each table is for.
 * Make each change in migrations.ts too, for the stores that exist.
 */
export const SCHEMA = `
CREATE TABLE tables (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  workspace TEXT NOT NULL,
  test_result_id TEXT,
  routine TEXT,
  target_name TEXT,
  row_count INTEGER NOT NULL DEFAULT 0,
  next_index INTEGER NOT NULL DEFAULT 0,
  supports_append INTEGER NOT NULL,
  metadata_revision INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL,
  metadata_modified_at INTEGER NOT NULL,
  rows_modified_at INTEGER NOT NULL,
  properties TEXT NOT NULL,
  edits TEXT,
  columns TEXT NOT NULL,
  kind_id TEXT
) STRICT;
CREATE INDEX tables_by_name ON tables (name);
CREATE INDEX tables_by_folded_name ON tables (name COLLATE NOCASE);
-- Lets a filter look at every table without reading their columns.
CREATE INDEX tables_listed ON tables (seq, name, properties);
CREATE INDEX tables_by_size ON tables (row_count, seq);
CREATE INDEX tables_by_metadata_time ON tables (metadata_modified_at);
CREATE INDEX tables_by_rows_time ON tables (rows_modified_at);
CREATE INDEX tables_by_result ON tables (test_result_id) WHERE test_result_id IS NOT NULL;
CREATE INDEX tables_by_target ON tables (target_name) WHERE target_name IS NOT NULL;
CREATE INDEX tables_open ON tables (rows_modified_at) WHERE supports_append;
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

CREATE TABLE segments (
  name TEXT PRIMARY KEY,
  table_id TEXT NOT NULL,
  row_count INTEGER NOT NULL,
  bytes INTEGER NOT NULL,
  checksum TEXT NOT NULL,
  base INTEGER NOT NULL,
  low INTEGER NOT NULL,
  high INTEGER NOT NULL,
  sorted INTEGER NOT NULL,
  spans TEXT NOT NULL,
  column_count INTEGER NOT NULL,
  empty_columns TEXT,
  bundle_id INTEGER,
  first_row INTEGER
) STRICT;
CREATE INDEX segments_by_table ON segments (table_id, high);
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

CREATE TABLE files (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  stored_name TEXT NOT NULL UNIQUE,
  size INTEGER NOT NULL,
  checksum TEXT NOT NULL,
  origin TEXT NOT NULL,
  workspace TEXT NOT NULL,
  properties TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 1,
  created_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  deleted INTEGER NOT NULL DEFAULT 0,
  packed_id INTEGER
) STRICT;
CREATE INDEX files_deleted ON files (id) WHERE deleted;
CREATE INDEX files_loose ON files (size) WHERE packed_id IS NULL;

CREATE TABLE packed_copies (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN DELETE FROM packed_copies WHERE id = old.packed_id; END;

CREATE TABLE workspaces (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE) STRICT;
INSERT INTO workspaces VALUES ('${DEFAULT_WORKSPACE}', 'Default');

CREATE TABLE results (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  id TEXT NOT NULL UNIQUE,
  source_id INTEGER,
  started_at INTEGER NOT NULL,
  updated_at INTEGER NOT NULL,
  fields TEXT NOT NULL,
  unit_key TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE UNIQUE INDEX results_by_source ON results (source_id, unit_key) WHERE source_id IS NOT NULL;

CREATE TABLE sources (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  routine TEXT NOT NULL,
  path TEXT,
  name TEXT NOT NULL,
  state TEXT NOT NULL,
  stamp TEXT,
  identity TEXT,
  place TEXT,
  version INTEGER NOT NULL,
  file_id TEXT NOT NULL,
  size INTEGER NOT NULL,
  checksum TEXT NOT NULL,
  growing INTEGER NOT NULL,
  committed_version INTEGER NOT NULL DEFAULT 0,
  withdrawn INTEGER NOT NULL DEFAULT 0,
  previous_id INTEGER,
  moved_to TEXT,
  slides INTEGER NOT NULL DEFAULT 0,
  -- SQLite cannot search from the end. Trimming all but slashes off the end leaves the folders.
  base_name TEXT AS (substr(name, length(rtrim(name, replace(name, '/', ''))) + 1))
) STRICT;
CREATE UNIQUE INDEX sources_by_path ON sources (routine, path) WHERE state = 'present';
CREATE INDEX sources_by_past_path ON sources (routine, path) WHERE state <> 'present';
CREATE INDEX sources_by_content ON sources (checksum, base_name);
CREATE INDEX sources_by_previous ON sources (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX sources_moved ON sources (id) WHERE moved_to IS NOT NULL;
CREATE INDEX sources_by_identity ON sources (identity) WHERE identity IS NOT NULL;
CREATE INDEX sources_by_file ON sources (file_id);

CREATE TABLE bookmarks (source_id INTEGER PRIMARY KEY, revision TEXT NOT NULL, bookmark TEXT NOT NULL) STRICT;

CREATE TABLE contributions (
  source_id INTEGER NOT NULL,
  part TEXT NOT NULL,
  table_id TEXT,
  row_count INTEGER NOT NULL,
  skipped_count INTEGER NOT NULL,
  low INTEGER,
  high INTEGER,
  PRIMARY KEY (source_id, part)
) STRICT, WITHOUT ROWID;
CREATE INDEX contributions_by_table ON contributions (table_id);

CREATE TABLE removed (
  source_id INTEGER NOT NULL,
  part TEXT NOT NULL,
  row TEXT NOT NULL,
  PRIMARY KEY (source_id, part)
) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source_id INTEGER NOT NULL,
  routine TEXT NOT NULL,
  lane TEXT NOT NULL,
  file TEXT NOT NULL,
  file_id TEXT NOT NULL,
  large INTEGER NOT NULL,
  version INTEGER NOT NULL,
  growing INTEGER NOT NULL,
  status TEXT NOT NULL,
  owner TEXT,
  failures INTEGER NOT NULL DEFAULT 0,
  crashes INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER NOT NULL DEFAULT 0,
  queued_at INTEGER NOT NULL,
  started_at INTEGER,
  finished_at INTEGER,
  undone_at INTEGER,
  row_count INTEGER,
  reject_count INTEGER NOT NULL DEFAULT 0,
  table_ids TEXT NOT NULL DEFAULT '[]',
  findings TEXT NOT NULL DEFAULT '[]',
  fault TEXT,
  urgent INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX runs_by_source ON runs (source_id);
CREATE INDEX runs_open_by_lane ON runs (lane) WHERE finished_at IS NULL;
CREATE INDEX runs_open_by_owner ON runs (owner, status, large, routine, urgent DESC) WHERE finished_at IS NULL;
CREATE INDEX runs_open_by_file ON runs (file_id) WHERE finished_at IS NULL;
CREATE INDEX runs_failed ON runs (id) WHERE status = 'failed';

CREATE TABLE rejects (
  run_id INTEGER NOT NULL,
  position INTEGER NOT NULL,
  part TEXT,
  line INTEGER,
  text TEXT NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE waiting (
  path TEXT PRIMARY KEY,
  file TEXT NOT NULL,
  reason TEXT NOT NULL,
  since INTEGER NOT NULL
) STRICT;

CREATE TABLE panels (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  table_id TEXT NOT NULL,
  title TEXT NOT NULL,
  plot TEXT NOT NULL,
  -- A panel of a SELECT has this, and an empty table_id.
  sql TEXT,
  place INTEGER NOT NULL DEFAULT 0,
  is_yet_to_follow INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE garbage (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  folder TEXT NOT NULL,
  name TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE changes (seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, id TEXT NOT NULL) STRICT;
CREATE TRIGGER changes_trimmed AFTER INSERT ON changes WHEN new.seq % 1000 = 0
  BEGIN DELETE FROM changes WHERE seq <= new.seq - 5000; END;
CREATE TRIGGER run_added AFTER INSERT ON runs
  BEGIN INSERT INTO changes SELECT NULL, 'run', id FROM runs WHERE source_id = new.source_id; END;
CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN INSERT INTO changes VALUES (NULL, 'run', new.id); END;
CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN INSERT INTO changes VALUES (NULL, 'run', old.id); END;
CREATE TRIGGER table_added AFTER INSERT ON tables BEGIN INSERT INTO changes VALUES (NULL, 'table', new.id); END;
CREATE TRIGGER table_changed AFTER UPDATE ON tables BEGIN INSERT INTO changes VALUES (NULL, 'table', new.id); END;
CREATE TRIGGER table_removed AFTER DELETE ON tables BEGIN INSERT INTO changes VALUES (NULL, 'table', old.id); END;
`;

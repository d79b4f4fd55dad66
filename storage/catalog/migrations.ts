const FROM_FORMAT_1 = `
ALTER TABLE segments ADD COLUMN column_count INTEGER NOT NULL DEFAULT 0;
UPDATE segments SET column_count = json_array_length(tables.columns) FROM tables WHERE tables.id = table_id;
`;

/** Each takes a catalog from one released format to the next. A test holds their result equal to schema.ts. */
export const MIGRATIONS: readonly string[] = [FROM_FORMAT_1];

/** Kept in SQLite's `user_version`. A store with a higher one is refused. */
export const FORMAT_VERSION = MIGRATIONS.length + 1;

const FROM_FORMAT_1 = `
`;

/** Each takes a catalog from one released format to the next. A test holds their result equal to schema.ts. */
export const MIGRATIONS: readonly string[] = [FROM_FORMAT_1];

/** Kept in SQLite's `user_version`. A store with a higher one is refused. */
export const FORMAT_VERSION = MIGRATIONS.length + 1;

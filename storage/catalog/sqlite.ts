import { createRequire } from "node:module";
import type BetterSqlite from "better-sqlite3";

// `import` would first scan the package's CommonJS source for exports, which every command would pay for.
export const Database: typeof BetterSqlite = createRequire(import.meta.url)("better-sqlite3");
export type Database = BetterSqlite.Database;
export type Statement = BetterSqlite.Statement;

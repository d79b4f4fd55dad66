// Brings a cell for each of many tables into SQL. DuckDB reads one long text far faster than a list of as many constants.
import type { DataType } from "../../table/schema.ts";
import { SQL_TYPES, sqlText } from "./sql-text.ts";

type Cells = readonly (string | number | null)[];

/** Gives SQL for the cell that belongs to a row. */
export type Lookup = (cells: Cells, dataType: DataType) => string;

/** SQL for the one value that all the cells have, if they do. */
function constantOf(cells: Cells, dataType: DataType): string | undefined {
  const [first] = cells;
  if (!cells.every((cell) => cell === first)) return undefined;
  return `${first === null ? "NULL" : sqlText(String(first))}::${SQL_TYPES[dataType]}`;
}

function listFrom(json: string, dataType: DataType): string {
  return `from_json(${json}, '["VARCHAR"]')::${SQL_TYPES[dataType]}[]`;
}

/** For a scan of files, and a cell for each. */
export const byFile: Lookup = (cells, dataType) =>
  constantOf(cells, dataType) ?? `(${listFrom(sqlText(JSON.stringify(cells)), dataType)})[file_index::BIGINT + 1]`;

/** A subquery of some rows, to which columns are added. DuckDB parses only those that a query uses. */
export class CellList {
  readonly #rowCount: number;
  readonly #columns: { json: string; dataType: DataType }[] = [];

  constructor(rowCount: number) {
    this.#rowCount = rowCount;
  }

  /** Gives SQL for the column. */
  add(cells: Cells, dataType: DataType): string {
    return constantOf(cells, dataType) ?? `p${this.#columns.push({ json: JSON.stringify(cells), dataType }) - 1}`;
  }

  get sql(): string {
    const columns = this.#columns;
    const rows = `range(1, ${this.#rowCount + 1}) places(place)`;
    if (columns.length === 0) return rows;
    // Behind VALUES the texts are no constants, which DuckDB would all parse while it plans.
    const texts = `(VALUES (${columns.map(({ json }) => sqlText(json)).join()})) texts`;
    const lists = columns.map(({ dataType }, at) => `${listFrom(`#${at + 1}`, dataType)} AS list${at}`);
    const cells = columns.map((_, at) => `list${at}[place] AS p${at}`);
    return `(SELECT ${cells.join()} FROM ${rows}, (SELECT ${lists.join()} FROM ${texts}))`;
  }
}

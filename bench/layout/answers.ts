// Compares a result with a known answer, in the form that ../shared/corpus/README.md describes.

import type { JobResult, JobTable } from "../../jobs/job.ts";

type Cell = string | number | boolean | null;

interface ColumnAnswer {
  position: number;
  name?: string;
  kind?: string;
  unit?: string;
  first?: Cell;
  last?: Cell;
  nulls?: number;
  ambiguous?: boolean;
}

interface TableAnswer {
  part?: string;
  rows: number;
  columnCount?: number;
  columns: ColumnAnswer[];
  generated?: ColumnAnswer[];
}

export interface Answer {
  file: string;
  tables: TableAnswer[];
  orTables?: TableAnswer[];
  properties?: Record<string, string>;
}

const KINDS: Record<string, RegExp> = {
  number: /INT|FLOAT/,
  integer: /INT|FLOAT/,
  text: /STRING/,
  bool: /BOOL/,
  timestamp: /TIME/,
};

function isSameCell(dataType: string, cell: unknown, want: Cell): boolean {
  if (cell === null || want === null) return cell === want;
  if (dataType === "TIMESTAMP") return Date.parse(String(cell)) === Date.parse(String(want));
  if (dataType === "FLOAT32") return Math.fround(Number(cell)) === Math.fround(Number(want));
  return KINDS.number.test(dataType) ? Number(cell) === Number(want) : cell === String(want);
}

function isColumn({ columns, data = [] }: JobTable, at: number, want: ColumnAnswer): boolean {
  const { name, dataType, properties } = columns[at];
  if (!name.startsWith(want.name ?? "")) return false;
  if (want.ambiguous) return true;
  if ((want.kind && !KINDS[want.kind].test(dataType)) || (want.unit && properties.unit !== want.unit)) return false;
  if (want.first !== undefined && !isSameCell(dataType, data[0]?.[at], want.first)) return false;
  if (want.last !== undefined && !isSameCell(dataType, data.at(-1)?.[at], want.last)) return false;
  return want.nulls === undefined || data.filter((row) => row[at] === null).length === want.nulls;
}

function tableFault(table: JobTable, want: TableAnswer): string | undefined {
  if (table.data?.length !== want.rows) return `${table.data?.length} rows, not ${want.rows}`;
  const all = [...table.columns.keys()];
  const own = all.filter((at) => !table.columns[at].properties.generated);
  if (want.columnCount && own.length !== want.columnCount) return `${own.length} columns, not ${want.columnCount}`;
  let after: number | undefined = -1;
  for (const column of want.columns.toSorted((a, b) => a.position - b.position)) {
    after = own.find((at) => at > (after as number) && isColumn(table, at, column));
    if (after === undefined) return `no column like ${JSON.stringify(column)}`;
  }
  const lacking = want.generated?.find((column) => !all.some((at) => !own.includes(at) && isColumn(table, at, column)));
  return lacking && `no generated column like ${JSON.stringify(lacking)}`;
}

function withBlocks(table: JobTable): JobTable[] {
  const at = table.columns.findIndex(({ name, properties }) => name === "block" && properties.generated);
  const labels = at < 0 ? [] : [...new Set(table.data?.map((row) => row[at]))];
  return [table, ...labels.map((label) => ({ ...table, data: table.data?.filter((row) => row[at] === label) }))];
}

function tablesFault(tables: readonly JobTable[], wanted: readonly TableAnswer[]): string | undefined {
  for (const want of wanted) {
    const candidates = tables.filter(({ part }) => !want.part || part?.startsWith(want.part)).flatMap(withBlocks);
    const faults = candidates.map((table) => tableFault(table, want));
    if (!faults.includes(undefined))
      return faults.find((fault) => !fault?.includes(" rows, not")) ?? faults[0] ?? "no table";
  }
  return undefined;
}

/** What is wrong with a result, if anything. */
export function faultOf({ tables }: JobResult, answer: Answer): string | undefined {
  const fault = tablesFault(tables, answer.tables);
  if (fault && (!answer.orTables || tablesFault(tables, answer.orTables))) return fault;
  const found = tables.flatMap(({ properties }) => Object.entries(properties));
  const lacking = Object.entries(answer.properties ?? {}).find(
    ([key, value]) => !found.some(([name, text]) => name.includes(key) && text === value),
  );
  return lacking && `no property ${lacking.join(" = ")}`;
}

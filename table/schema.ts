import { counted, quote, UserError } from "./errors.ts";

export const DATA_TYPES = ["BOOL", "INT32", "INT64", "FLOAT32", "FLOAT64", "STRING", "TIMESTAMP"] as const;
export const COLUMN_TYPES = ["NORMAL", "NULLABLE", "INDEX"] as const;
export const INDEX_TYPES: readonly DataType[] = ["INT32", "INT64", "TIMESTAMP"];
export const NUMERIC_TYPES: readonly DataType[] = ["INT32", "INT64", "FLOAT32", "FLOAT64"];

export const MAX_COLUMNS = 2_500;
export const MAX_ROWS = 1_000_000_000;

export type DataType = (typeof DATA_TYPES)[number];
export type ColumnType = (typeof COLUMN_TYPES)[number];
export type Properties = Record<string, string>;

/** A column of a finished table. */
export interface Column {
  name: string;
  dataType: DataType;
  columnType: ColumnType;
  properties: Properties;
}

/** A column on its way through a job, before the INDEX is chosen. */
export interface Field {
  name: string;
  dataType: DataType;
  properties: Properties;
  /** Set where it was declared. Otherwise the values decide. */
  nullable?: boolean;
  /** It has no values, so its type is only a default, and any other would do. */
  isEmpty?: boolean;
  /** The most characters that a STRING value may have. */
  size?: number;
}

/**
 * The properties of all, of which the later win. Node 20 gives each object that begins with a spread and then gains keys
 * a hidden class of its own, which slows all the code that meets it.
 */
export function merged(...all: (Properties | undefined)[]): Properties {
  return Object.fromEntries(all.flatMap((properties = {}) => Object.entries(properties)));
}

/** The properties of a column that Tabledrop added. */
export const GENERATED: Readonly<Properties> = { generated: "true" };

export function isGenerated({ properties }: { properties: Properties }): boolean {
  return properties.generated === "true";
}

/** Whether it was computed from other columns of its table, so that nothing is lost without it. */
export function isDerived(field: { properties: Properties }): boolean {
  return isGenerated(field) && field.properties.derivedFrom !== undefined;
}

/** The generated column that keeps, as written, the cells of a column that are no values of its type. */
export function textFieldOf(name: string): Field {
  return { name: `${name} (text)`, dataType: "STRING", properties: { ...GENERATED, textOf: name } };
}

/** Whether it is an INDEX whose values the store gives out. A generated time, as of a waveform, is not. */
export function isRowNumber(column: Column): boolean {
  return column.columnType === "INDEX" && column.dataType === "INT64" && isGenerated(column);
}

/** The generated column of an appending table that names each row's file. */
export const SOURCE_COLUMN = "source_file";

export function fieldOf({ name, dataType, columnType, properties }: Column): Field {
  return { name, dataType, properties, nullable: columnType === "NULLABLE" };
}

/** Equal for two lists of columns whose rows can share a table: the same names and types, in the same order. */
export function columnsKey(columns: readonly Column[]): string {
  return JSON.stringify(columns.map(({ name, dataType, columnType }) => [name, dataType, columnType]));
}

/**
 * Whether `columns` are those of `earlier`, with perhaps some more at the end, a unit where there was none, and a type
 * for those that are `empty`.
 */
export function extendsColumns(
  columns: readonly Column[],
  earlier: readonly Column[],
  empty: () => readonly string[],
): boolean {
  const retyped: string[] = [];
  const agree = earlier.every(({ name, dataType, columnType, properties: { unit } }, at) => {
    const column = columns[at];
    if (column?.name !== name || column.columnType !== columnType) return false;
    if (column.dataType !== dataType) return retyped.push(name) > 0;
    return unit === undefined || unit === column.properties.unit;
  });
  if (!agree || retyped.length === 0) return agree;
  const names = new Set(empty());
  return retyped.every((name) => names.has(name));
}

export function indexPosition(columns: readonly Column[]): number {
  return columns.findIndex((column) => column.columnType === "INDEX");
}

export function lackOfColumn(name: string): string {
  return `There is no column ${quote(name)}`;
}

/** The position of the column called `name`, or an error that lists the names there are. */
export function positionOf(columns: readonly { name: string }[], name: string): number {
  const position = columns.findIndex((column) => column.name === name);
  if (position >= 0) return position;
  const shown = columns.slice(0, 12).map((column) => quote(column.name));
  const rest = columns.length > shown.length ? ` and ${columns.length - shown.length} more` : "";
  throw new UserError({
    problem: lackOfColumn(name),
    fix: `The columns are ${shown.join(", ")}${rest}.`,
  });
}

/** `wanted`, or `wanted_2`, `wanted_3`… if it is taken. */
export function freeName(wanted: string, taken: Pick<ReadonlySet<string>, "has">): string {
  let name = wanted;
  for (let copy = 2; taken.has(name); copy++) name = `${wanted}_${copy}`;
  return name;
}

/** Makes names unique. The first of each keeps its spelling, and an empty one is named by its position. */
export function uniqueNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  const copies = new Map<string, number>();
  return names.map((given, position) => {
    if (given !== "" && !copies.has(given)) {
      copies.set(given, 1);
      return given;
    }
    let name = given === "" ? freeName(`column_${position + 1}`, taken) : given;
    while (taken.has(name)) {
      const copy = (copies.get(given) ?? 1) + 1;
      copies.set(given, copy);
      name = `${given}_${copy}`;
    }
    taken.add(name);
    return name;
  });
}

export function checkColumnCount(count: number, generatedCount = 0): void {
  if (count <= MAX_COLUMNS) return;
  const added = generatedCount > 0 ? ` (${generatedCount} of them generated)` : "";
  throw new UserError({
    problem: `The table would have ${counted(count, "column")}${added}; the limit is ${counted(MAX_COLUMNS, "column")}`,
    fix:
      "Turn columns into rows with a pivot step, keep fewer with a sql step, or split them over two tables." +
      (generatedCount > 0 ? " Naming one of your own columns as table.index saves the generated row number." : ""),
  });
}

export function checkRowCount(count: number): void {
  if (count <= MAX_ROWS) return;
  throw new UserError({
    kind: "conflict",
    problem: `The table would have at least ${counted(count, "row")}; the limit is ${counted(MAX_ROWS, "row")}`,
    fix: "Split the rows over several tables.",
  });
}

/** Holds the rules of every stored table: the column limit, unique names, and exactly one INDEX of a fitting type. */
export function checkColumns(columns: readonly Column[]): void {
  checkColumnCount(columns.length, columns.filter(isGenerated).length);
  const names = new Set<string>();
  for (const { name } of columns) {
    if (name === "") throw new UserError({ problem: "A column has no name", fix: "Give every column a name." });
    if (names.has(name)) {
      throw new UserError({ problem: `Two columns are named ${quote(name)}`, fix: "Give each column its own name." });
    }
    names.add(name);
  }
  const indexes = columns.filter((column) => column.columnType === "INDEX");
  if (indexes.length !== 1) {
    throw new UserError({
      problem: `A table needs exactly one INDEX column, and this one has ${indexes.length}`,
      fix: "Make one INT32, INT64 or TIMESTAMP column the INDEX.",
    });
  }
  checkIndexType(indexes[0]);
}

export function checkIndexType({ name, dataType }: { name: string; dataType: DataType }): void {
  if (INDEX_TYPES.includes(dataType)) return;
  throw new UserError({
    column: name,
    problem: `A ${dataType} column cannot be the INDEX`,
    fix: "Choose an INT32, INT64 or TIMESTAMP column.",
  });
}

/** The narrowest type that holds every value of both types without loss. */
export function widen(a: DataType, b: DataType): DataType {
  if (a === b) return a;
  if (!NUMERIC_TYPES.includes(a) || !NUMERIC_TYPES.includes(b)) return "STRING";
  if (a !== "INT64" && b !== "INT64") return "FLOAT64";
  return a === "INT32" || b === "INT32" ? "INT64" : "STRING";
}

/** Equal for lists of columns that are read and united alike. Other properties, such as a waveform's start, may differ. */
export function shapeOf(columns: readonly Column[]): string {
  return JSON.stringify(
    columns.map(({ name, dataType, columnType, properties: { unit, generated, textOf } }) => [
      ...[name, dataType, columnType === "INDEX", unit, generated, textOf],
    ]),
  );
}

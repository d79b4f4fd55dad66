import { UserError } from "../../table/errors.ts";
import { readNumber } from "../../table/read-number.ts";
import { GENERATED, type Properties, uniqueNames } from "../../table/schema.ts";
import { TextCursor } from "./delimited/text-cursor.ts";
import type { GridPart, InputFile, OpenFormat, RowCursor } from "./format.ts";
import { Cell, type Row } from "./row.ts";

const END_OF_HEADER = "***End_of_Header***";
const SEGMENT_KEYS =
  /^(?:Channels|Samples|Notes|Test_\w+|UUT_\w+|Date|Time|[XY]_Unit_Label|[XY]_Dimension|X0|Delta_X)$/;
const [STAR, FIRST_LETTER] = Buffer.from("*A");
const BUFFER_BYTES = 1 << 18;

/** What the headers have said so far. */
interface Headers {
  properties: Properties;
  columnProperties: Record<string, Properties>;
}

/** A time column that the file gives only as a start and a step. */
interface Axis {
  column: number;
  start: number;
  step: number;
}

/**
 * Yields the data rows of a LabVIEW measurement file as records. Each segment may have its own header, whose channels
 * go to the columns of their names.
 */
class LvmCursor implements RowCursor {
  readonly names: string[] = [];
  row: Row;
  private readonly text: TextCursor;
  private readonly headers: Headers;
  private inFileHeader = true;
  private inSpecialBlock = false;
  private segment = new Map<string, string[]>();
  private hasNewHeader = false;
  /** The column of each cell of a data row, or -1 for the X column that holds nothing. */
  private columns: number[] = [];
  private labels: string[] = [];
  private axes: Axis[] = [];
  private sample = 0;

  constructor(file: InputFile, delimiter: string, headers: Headers) {
    this.text = new TextCursor(file, { delimiter }, { line: 1, offset: 0 }, BUFFER_BYTES);
    this.row = this.text.row;
    this.headers = headers;
  }

  next(): boolean {
    while (this.text.next()) {
      const { row } = this.text;
      const first = row.kinds[0] === Cell.EMPTY ? 0 : row.bytes[row.starts[0]];
      const mayBeKey = first === STAR || first >= FIRST_LETTER || this.inFileHeader || this.inSpecialBlock;
      if (mayBeKey && this.readHeaderLine()) continue;
      if (row.kinds.subarray(0, row.count).every((kind) => kind === Cell.EMPTY)) continue;
      this.readData(row);
      return true;
    }
    return false;
  }

  fill(): Promise<boolean> {
    return this.text.fill();
  }

  close(): Promise<void> {
    return this.text.close();
  }

  private readHeaderLine(): boolean {
    const { row } = this.text;
    const cells = Array.from({ length: row.count }, (_, at) =>
      row.bytes.toString("utf8", row.starts[at], row.ends[at]),
    );
    const [key] = cells;
    if (key === END_OF_HEADER) this.inFileHeader = false;
    // Files that were joined end to end each bring their header.
    else if (key.endsWith("LabVIEW Measurement")) this.inFileHeader = true;
    else if (key === "***Start_Special***" || key === "***End_Special***") this.inSpecialBlock = key.includes("Start");
    else if (key === "X_Value") this.startSegment(cells);
    else if (this.inFileHeader || this.inSpecialBlock) this.keep(cells);
    else if (SEGMENT_KEYS.test(key) || this.labels.length === 0 || this.hasNewHeader) {
      if (!this.hasNewHeader) this.segment = new Map();
      this.hasNewHeader = true;
      this.segment.set(key, cells);
    } else return false;
    return true;
  }

  private keep([key, ...values]: string[]): void {
    if (key === "" || Object.hasOwn(this.headers.properties, key)) return;
    this.headers.properties = { ...this.headers.properties, [key]: values.filter((value) => value !== "").join(", ") };
  }

  /** A channel that comes back in another unit gets a column of its own. */
  private columnOf(given: string, properties: Properties): number {
    const knownUnit = this.names.includes(given) ? this.headers.columnProperties[given].unit : undefined;
    const name =
      knownUnit && properties.unit && knownUnit !== properties.unit ? `${given} (${properties.unit})` : given;
    if (!this.names.includes(name)) this.names.push(name);
    this.headers.columnProperties = { [name]: properties, ...this.headers.columnProperties };
    return this.names.indexOf(name);
  }

  private startSegment(labels: string[]): void {
    const hasXColumn = this.headers.properties.X_Columns !== "No";
    const at = (key: string, position: number): string => this.segment.get(key)?.[position] ?? "";
    const numberAt = (key: string, position: number): number =>
      Number(readNumber(at(key, position).replace(",", "."), ".")?.plain);
    const names = uniqueNames(labels.slice(0, labels.findLastIndex((label) => label !== "") + 1));
    const channels = [...names.keys()].filter((position) => at("Delta_X", position) !== "" && position > 0);
    const timings = channels.map((position) => ({
      position,
      start: numberAt("X0", position) || 0,
      step: numberAt("Delta_X", position),
    }));
    const isShared = timings.every(({ start, step }) => start === timings[0].start && step === timings[0].step);
    this.axes = (hasXColumn ? [] : isShared ? timings.slice(0, 1) : timings).map(({ position, start, step }) => {
      const isTime = ["", "Time"].includes(at("X_Dimension", position));
      const unit = at("X_Unit_Label", position) || (isTime ? "s" : "");
      const name = isShared ? "X_Value" : `X_Value ${names[position]}`;
      return { column: this.columnOf(name, unit === "" ? { ...GENERATED } : { ...GENERATED, unit }), start, step };
    });
    this.columns = names.map((name, position) => {
      if (position === 0) return hasXColumn ? this.columnOf(name, {}) : -1;
      const given = [...this.segment].filter(([key]) => key !== "Channels" && at(key, position) !== "");
      return this.columnOf(
        name,
        Object.fromEntries(given.map(([key]) => [key === "Y_Unit_Label" ? "unit" : key, at(key, position)])),
      );
    });
    this.labels = labels;
    this.sample = 0;
    this.hasNewHeader = false;
  }

  private readData(row: Row): void {
    if (this.labels.length === 0) {
      throw new UserError({
        line: row.line,
        problem: "Data comes before the line of names that begins with X_Value",
        fix: "Save the file again from LabVIEW, with its headers.",
      });
    }
    if (this.hasNewHeader) this.startSegment(this.labels);
    while (
      this.columns.length < row.count &&
      row.kinds.subarray(this.columns.length, row.count).some((kind) => kind !== Cell.EMPTY)
    ) {
      this.columns.push(this.columnOf(`column_${this.columns.length + 1}`, {}));
    }
    const isInPlace = this.axes.length === 0 && this.columns.every((column, position) => column === position);
    this.row = isInPlace ? row : this.arranged(row);
  }

  /** A copy of the row with each cell in its channel's column, and the times that the file leaves out. */
  private arranged(row: Row): Row {
    // The steps have seven digits, so fifteen are enough, and keep rounding noise out.
    const times = this.axes.map(({ start, step }) =>
      Number((start + step * this.sample).toPrecision(15)).toExponential(),
    );
    this.sample++;
    const room = times.join(" ").length;
    const copy = row.copy(room);
    const [starts, ends] = [copy.starts.slice(), copy.ends.slice()];
    copy.reset(row.line);
    for (const [position, column] of this.columns.entries()) {
      if (column >= 0 && position < row.count && row.kinds[position] !== Cell.EMPTY)
        copy.set(column, Cell.TEXT, starts[position], ends[position]);
    }
    let start = copy.bytes.length - 1 - room;
    for (const [at, { column }] of this.axes.entries()) {
      copy.set(column, Cell.NUMBER, start, start + copy.bytes.write(times[at], start));
      start += times[at].length + 1;
    }
    return copy;
  }
}

export const openLvm: OpenFormat = async (file) => {
  const lines = new TextCursor(file, { delimiter: "" }, { line: 1, offset: 0 }, 4096);
  await lines.fill().finally(() => lines.close());
  const delimiter = /^Separator\W+Comma/m.test(lines.bytes.toString("latin1", 0, lines.limit)) ? "," : "\t";
  const part: GridPart & Headers = {
    kind: "grid",
    properties: {},
    columnProperties: {},
    open: async () => new LvmCursor(file, delimiter, part),
    get decimal() {
      return part.properties.Decimal_Separator === "," ? "," : undefined;
    },
  };
  return { parts: [part], findings: [], close: async () => {} };
};

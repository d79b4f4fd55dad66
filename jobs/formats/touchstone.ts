// Touchstone 1 files of three or more ports, in which the values of one frequency go on over several lines. Those of
// one and two ports are plain delimited text.

import type { Properties } from "../../table/schema.ts";
import { TextCursor } from "./delimited/text-cursor.ts";
import type { InputFile, OpenFormat, RowCursor } from "./format.ts";
import { Cell, Row } from "./row.ts";

const BUFFER_BYTES = 1 << 18;
const PARTS: Record<string, [string, string]> = {
  RI: ["real", "imaginary"],
  MA: ["magnitude", "angle"],
  DB: ["dB", "angle"],
};

/** What the comments and the option line, such as `# GHz S MA R 50`, have said. */
interface Settings {
  properties: Properties;
  columnProperties: Record<string, Properties>;
}

/** A row begins with a line of a frequency and pairs of values. The lines that continue it hold pairs only. */
class TouchstoneCursor implements RowCursor {
  readonly row = new Row();
  names: string[] = [];
  private readonly text: TextCursor;
  private readonly settings: Settings;
  private readonly isGrowing: boolean;
  private values: string[] = [];
  private firstLine = 0;
  private hasEnded = false;

  constructor(file: InputFile, settings: Settings) {
    this.text = new TextCursor(file, { delimiter: "" }, { line: 1, offset: 0 }, BUFFER_BYTES);
    this.settings = settings;
    this.isGrowing = file.growing;
  }

  next(): boolean {
    while (this.text.next()) {
      const [content, ...comment] = this.text.rowText().split("!");
      const values = content.split(/\s+/).filter((value) => value !== "");
      const { line } = this.text.row;
      if (content.trimStart().startsWith("#")) this.settings.properties.options = content.trim().slice(1).trim();
      else if (values.length % 2 === 0) this.values.push(...values);
      else if (this.endRow(values, line)) return true;
      if (this.firstLine === 0 && comment.join("").trim() !== "")
        this.settings.properties[`line ${line}`] = comment.join("!").trim();
    }
    const isWhole = !this.isGrowing || this.values.length === this.names.length;
    return this.hasEnded && isWhole && this.endRow([], 0);
  }

  async fill(): Promise<boolean> {
    if (this.hasEnded) return false;
    this.hasEnded = !(await this.text.fill());
    return true;
  }

  close(): Promise<void> {
    return this.text.close();
  }

  /** Makes the values so far the current row, if there are any, and starts the next. */
  private endRow(next: string[], line: number): boolean {
    const { values, row } = this;
    row.reset(this.firstLine);
    row.bytes = Buffer.from(`${values.join(" ")}\n`);
    let start = 0;
    for (const [position, value] of values.entries()) {
      row.set(position, Cell.TEXT, start, start + Buffer.byteLength(value));
      start = row.ends[position] + 1;
    }
    if (this.names.length === 0 && values.length > 0) this.name(values.length);
    while (this.names.length < values.length) this.names.push(`column_${this.names.length + 1}`);
    [this.values, this.firstLine] = [next, line];
    return values.length > 0;
  }

  private name(count: number): void {
    const { properties, columnProperties } = this.settings;
    const option = (pattern: RegExp): string | undefined => pattern.exec(properties.options ?? "")?.[0].toUpperCase();
    const parts = PARTS[option(/\b(?:RI|MA|DB)\b/i) ?? "MA"];
    const ports = Math.sqrt((count - 1) / 2);
    this.names = ["frequency"];
    columnProperties.frequency = { unit: (option(/\b[KMG]?HZ\b/i) ?? "GHZ").replace("HZ", "Hz").replace("K", "k") };
    for (let at = 0; Number.isInteger(ports) && at < count - 1; at++) {
      const [to, from] = [Math.floor(at / 2 / ports) + 1, (Math.floor(at / 2) % ports) + 1];
      const name = `${option(/\b[SYZ]\b/i) ?? "S"}${to}${ports > 9 ? "," : ""}${from} ${parts[at % 2]}`;
      this.names.push(name);
      if (/dB|angle/.test(name)) columnProperties[name] = { unit: at % 2 === 0 ? "dB" : "deg" };
    }
  }
}

export const openTouchstone: OpenFormat = async (file) => {
  const settings: Settings = { properties: {}, columnProperties: {} };
  const part = { kind: "grid" as const, open: async () => new TouchstoneCursor(file, settings), ...settings };
  return { parts: [part], findings: [], close: async () => {} };
};

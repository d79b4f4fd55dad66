import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import ExcelJS from "exceljs";
import { seeded } from "./random.ts";
import { writeTdms } from "./tdms-input.ts";

type Measurement = [time: Date, ...numbers: number[], state: string, pass: boolean];

export interface BenchInput {
  /** How many rows its files hold together, at scale 1. */
  rows: number;
  /** What a peer must be told to read it. Tabledrop is told nothing. */
  dialect?: { delimiter?: string; decimal?: string; encoding?: string; timeFormat?: string; linesAbove?: number };
  write(folder: string, rows: number, random: () => number): void | Promise<void>;
}

const NAMES = ["time", "voltage", "current", "temperature", "pressure", "cycle", "state", "pass"];
const STATES = ["idle", "charge", "discharge", "rest", "fault"];
const ODD_CELLS = ["OL", "<0.005", "+9.90000E+37", "OPEN"];
const UNITS = ["", " V", "", "°C", " hPa"];
const START = Date.UTC(2026, 0, 13);
const ROWS_IN_SMALL_FILE = 200;
const WIDE_COLUMNS = 2_500;

function reading(row: number, random: () => number): Measurement {
  const measured = (middle: number, spread: number, scale: number): number =>
    Math.round((middle + spread * (random() - 0.5)) * scale) / scale;
  const numbers = [
    measured(3.7, 1, 1e5),
    measured(0, 4, 1e5),
    measured(25, 10, 1e3),
    measured(1013, 20, 1e2),
    Math.floor(random() * 100_000),
  ];
  return [new Date(START + row * 100), ...numbers, STATES[Math.floor(random() * STATES.length)], random() < 0.9];
}

function cellsOf(row: number, random: () => number): string[] {
  return reading(row, random).map((value) => (value instanceof Date ? value.toISOString() : String(value)));
}

function writeLines(
  path: string,
  header: string | undefined,
  rows: number,
  line: (row: number) => string,
  encoding: BufferEncoding = "utf8",
): void {
  const descriptor = openSync(path, "w");
  let text = header === undefined ? "" : `${header}\n`;
  for (let row = 0; row < rows; row++) {
    text += `${line(row)}\n`;
    if (text.length < 1 << 20) continue;
    writeSync(descriptor, text, null, encoding);
    text = "";
  }
  writeSync(descriptor, text, null, encoding);
  closeSync(descriptor);
}

/** The long input, with each row's cells respelled. */
function long(
  respell: (cells: string[], row: number, rows: number, random: () => number) => string[],
  dialect?: BenchInput["dialect"],
  names: readonly string[] = NAMES,
): BenchInput {
  const delimiter = dialect?.delimiter ?? ",";
  return {
    rows: 2_000_000,
    dialect,
    write(folder, rows, random) {
      const line = (row: number): string => respell(cellsOf(row, random), row, rows, random).join(delimiter);
      writeLines(join(folder, "data.csv"), names.join(delimiter), rows, line, dialect?.encoding ? "latin1" : "utf8");
    },
  };
}

const clean = long((cells) => cells);

/** A file with this header, whose rows are spelled by `cells`. */
function table(rows: number, header: string, cells: (row: number, random: () => number) => unknown[]): BenchInput {
  return {
    rows,
    write: (folder, count, random) =>
      writeLines(join(folder, "data.csv"), header, count, (row) => cells(row, random).join(",")),
  };
}

/** A thousand files, each under the header that is given for its first row. */
function smallFiles(headerOf: (first: number) => string): BenchInput {
  return {
    rows: 1_000 * ROWS_IN_SMALL_FILE,
    write(folder, rows, random) {
      for (let first = 0; first < rows; first += ROWS_IN_SMALL_FILE) {
        const line = (row: number): string => cellsOf(first + row, random).join(",");
        writeLines(join(folder, `unit-${first}.csv`), headerOf(first), ROWS_IN_SMALL_FILE, line);
      }
    },
  };
}

/** What a test station writes above its rows: a title, the unit's properties, the names and their units. */
function stationHeader(first: number): string {
  const unit = first / ROWS_IN_SMALL_FILE;
  const started = new Date(START + first * 100).toISOString();
  const properties = `Serial,SN${10_000 + unit}\nStation,EOL-${1 + (unit % 4)}\nStart Time,${started}\nFirmware,2.4.1`;
  return `Cell test report\n${properties}\n\n${NAMES.join(",")}\n,V,A,degC,hPa,,,`;
}

/** A current as a meter shows it that switches its range. */
function withPrefix(amperes: string): string {
  return Math.abs(Number(amperes)) < 1 ? `${(Number(amperes) * 1000).toFixed(2)} mA` : `${amperes} A`;
}

/** As in `3/14/2026 9:05:00 AM`, from the parts of an ISO time. */
function usTime(_all: string, year: string, month: string, day: string, hour: string, rest: string): string {
  return `${month}/${day}/${year} ${Number(hour) % 12 || 12}${rest} ${Number(hour) < 12 ? "AM" : "PM"}`;
}

function withThousands(number: string): string {
  return number.replace(/\B(?=(?:\d{3})+(?:\.|$))/g, ",");
}

function words(count: number, random: () => number): string {
  return Array.from({ length: count }, () => STATES[Math.floor(random() * STATES.length)]).join(" ");
}

export const INPUTS: Record<string, BenchInput> = {
  long: clean,
  precise: table(1_000_000, "n,a,b,c,d,e,f", (row, random) => [
    row,
    ...Array.from({ length: 6 }, () => (random() - 0.5) * 200),
  ]),
  wide: {
    rows: 5_000,
    write(folder, rows, random) {
      const header = Array.from({ length: WIDE_COLUMNS }, (_, at) => (at === 0 ? "n" : `ch${at}`)).join(",");
      const line = (row: number): string =>
        [row, ...Array.from({ length: WIDE_COLUMNS - 1 }, () => ((random() - 0.4) * 10).toFixed(4))].join(",");
      writeLines(join(folder, "data.csv"), header, rows, line);
    },
  },
  many: smallFiles(() => NAMES.join(",")),
  stations: { ...smallFiles(stationHeader), dialect: { linesAbove: stationHeader(0).split("\n").length } },
  xlsx: {
    rows: 200_000,
    async write(folder, rows, random) {
      const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({
        filename: join(folder, "data.xlsx"),
        useSharedStrings: true,
        useStyles: true,
      });
      const sheet = workbook.addWorksheet("data");
      sheet.addRow(NAMES).commit();
      for (let row = 0; row < rows; row++) sheet.addRow(reading(row, random)).commit();
      await workbook.commit();
    },
  },
  quoted: long((cells) => cells.map((cell) => `"${cell}"`)),
  "decimal-comma": long((cells) => cells.map((cell, at) => (at === 0 ? cell : cell.replace(".", ","))), {
    delimiter: ";",
    decimal: ",",
  }),
  "windows-1252": long(
    (cells) => cells.with(6, cells[6] === "fault" ? "Überhitzung" : cells[6] === "rest" ? "prüfen" : cells[6]),
    { encoding: "latin-1" },
  ),
  "day-first": long((cells) => cells.with(0, cells[0].replace(/(\d+)-(\d+)-(\d+)T(.*)Z/, "$3/$2/$1 $4")), {
    timeFormat: "%d/%m/%Y %H:%M:%S.%g",
  }),
  nulls: long((cells, _row, _rows, random) => cells.map((cell, at) => (at > 0 && random() < 0.5 ? "" : cell))),
  "late-float": long((cells, row, rows) => (row === rows - 2 ? cells.with(5, "1.5") : cells)),
  "odd-cells": long((cells, _row, _rows, random) =>
    cells.map((cell, at) => (at >= 1 && at <= 4 && random() < 0.02 ? ODD_CELLS[at - 1] : cell)),
  ),
  "late-odd": long((cells, row, rows) => (row === rows - 2 ? cells.with(1, "OL") : cells)),
  units: long((cells) => cells.map((cell, at) => (at === 2 ? withPrefix(cell) : cell + (UNITS[at] ?? "")))),
  "date-and-time": long((cells) => [cells[0].slice(0, 10), cells[0].slice(11, -1), ...cells.slice(1)], undefined, [
    "date",
    ...NAMES,
  ]),
  "date-parts": long((cells) => [...cells[0].slice(0, -1).split(/[-T:]/), ...cells.slice(1)], undefined, [
    ..."year month day hour minute second".split(" "),
    ...NAMES.slice(1),
  ]),
  epoch: long((cells) => cells.with(0, String(Date.parse(cells[0])))),
  elapsed: long((cells) => cells.with(0, cells[0].slice(11, -1))),
  scientific: table(1_000_000, "t,a,b,c,d", (row, random) =>
    [row * 1e-6, random() - 0.5, random() * 1e3, random() * 1e-9, random()].map((value) => value.toExponential(6)),
  ),
  counts: table(1_000_000, Array.from({ length: 16 }, (_, at) => `ch${at}`).join(), (_, random) =>
    Array.from({ length: 16 }, () => Math.floor(random() * 4096) - 2048),
  ),
  nanoseconds: table(1_500_000, "ns,a,b", (row, random) => [
    BigInt(START) * 1_000_000n + BigInt(row) * 1_000_003n,
    random().toFixed(3),
    random().toFixed(5),
  ]),
  prose: table(600_000, "n,serial,note", (row, random) => [
    row,
    `SN${Math.floor(random() * 1e9).toString(36)}`,
    `"${words(4, random)}, ${words(4, random)} ${Math.floor(random() * 1e4)}"`,
  ]),
  multiline: table(800_000, "n,v,note", (row, random) => [
    row,
    random().toFixed(4),
    `"${words(1, random)}\n${words(1, random)} ${row}"`,
  ]),
  "some-multiline": table(800_000, "n,v,note", (row, random) => [
    row,
    random().toFixed(4),
    `"${words(3, random)}${random() < 1 / 3 ? "\n" : ", "}${words(2, random)} ${row}"`,
  ]),
  "us-times": long((cells) => cells.with(0, cells[0].replace(/(\d+)-0?(\d+)-0?(\d+)T(\d+)(:\d+:\d+).*/, usTime)), {
    timeFormat: "%m/%d/%Y %I:%M:%S %p",
  }),
  thousands: table(1_000_000, "n,price,count", (row, random) => [
    row,
    `"${withThousands((random() * 1e6).toFixed(2))}"`,
    `"${withThousands((random() * 1e8).toFixed(0))}"`,
  ]),
  "test-steps": table(2_000_000, "serial,step,value,result", (row, random) => [
    `SN${100_000 + Math.floor(row / 40)}`,
    `Step ${row % 40}`,
    row % 4 === 3 ? "N/A" : (random() * 5).toFixed(4),
    random() < 0.98 ? "PASS" : "FAIL",
  ]),
  "not-a-number": long((cells, _row, _rows, random) =>
    cells.map((cell, at) => (at >= 1 && at <= 4 && random() < 0.2 ? "NaN" : cell)),
  ),
  gzip: {
    rows: clean.rows,
    write(folder, rows, random) {
      clean.write(folder, rows, random);
      writeFileSync(join(folder, "data.csv.gz"), gzipSync(readFileSync(join(folder, "data.csv"))));
      rmSync(join(folder, "data.csv"));
    },
  },
  tdms: { rows: 2_000_000, write: (folder, rows, random) => writeTdms(join(folder, "data.tdms"), rows, random) },
  jsonl: {
    rows: 1_000_000,
    write: (folder, rows, random) =>
      writeLines(join(folder, "data.jsonl"), undefined, rows, (row) =>
        JSON.stringify(Object.fromEntries(reading(row, random).map((value, at) => [NAMES[at], value]))),
      ),
  },
};

/** The files of an input, which are made unless `cache` has them. */
export async function inputFiles(cache: string, name: string, scale: number, seed: number): Promise<string[]> {
  const folder = join(cache, `${name}-${scale}x-seed-${seed}`);
  if (!existsSync(folder)) {
    const unfinished = `${folder}.part`;
    mkdirSync(unfinished, { recursive: true });
    await INPUTS[name].write(unfinished, Math.round(INPUTS[name].rows * scale), seeded(seed));
    renameSync(unfinished, folder);
  }
  return readdirSync(folder).map((file) => join(folder, file));
}

// Files in the manner of instruments and loggers, in which the role of every line is known.

import { seeded } from "../random.ts";
import type { Label, Letter } from "./labels.ts";
import { CHECKLIST_NAMES, type Language, TITLES } from "./words.ts";

/** A line as cells, or as text that no delimiter parts. */
type Draft = [letter: Letter | ".", content: string[] | string];

interface Column {
  name: string;
  unit: string;
  isNumber: boolean;
  cell(row: number): string;
}

const times = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));
const pad = (number: number): string => String(number).padStart(2, "0");

class Writer {
  readonly drafts: Draft[] = [];
  readonly delimiter: string;
  readonly isAligned: boolean;
  private readonly random: () => number;
  private readonly words: Language;
  private readonly growth: number;
  private readonly mark: string;

  constructor(seed: number, words: Language, growth: number, isPlain: boolean) {
    [this.random, this.words, this.growth] = [seeded(seed), words, growth];
    this.delimiter = this.pick(
      isPlain ? [",", ",", ";", "\t"] : [",", ",", ",", ";", ";", "\t", "\t", "\t", " ", " ", "|"],
    );
    this.isAligned = this.delimiter === " " && this.chance(0.65);
    this.mark = this.delimiter !== "," && this.chance(0.3) ? "," : ".";
  }

  chance(share: number): boolean {
    return this.random() < share;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.random() * items.length)];
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.random() * (most - least + 1));
  }

  /** Between single spaces a cell can hold none. */
  word(list: readonly string[]): string {
    return this.delimiter === " " ? this.pick(list).replaceAll(" ", "_") : this.pick(list);
  }

  number(value: number, digits: number): string {
    return (digits < 0 ? value.toExponential(-digits) : value.toFixed(digits)).replace(".", this.mark);
  }

  prose(least: number, most: number): string {
    const words = times(this.between(least, most), () =>
      this.chance(0.12) ? String(this.between(1, 2030)) : this.pick(this.words.prose),
    );
    return `${this.pick(this.words.prose).replace(/^./, (letter) => letter.toUpperCase())} ${words.join(" ")}`.trim();
  }

  value(): string {
    const { things, units } = this.words;
    const number = this.number(this.random() * 10 ** this.between(0, 3), this.pick([0, 0, 1, 3]));
    return this.pick([
      number,
      number,
      number,
      this.pick(things),
      this.pick(things),
      `${number} ${this.pick(units)}`,
      "2026-01-13 08:15:00",
      "13/01/2026",
      "08:15:00",
      "v1.2.7",
      `SN${this.between(100, 9999)}`,
      "",
    ]);
  }

  column(kind: string): Column {
    const seed = this.between(1, 1e6);
    const noise = (row: number): number => seeded(seed + row * 7919)();
    const [scale, digits, step] = [
      10 ** this.between(-1, 3),
      this.pick([1, 2, 3, 4, 6, -3, -5]),
      this.pick([0.1, 0.5, 1, 2, 10]),
    ];
    const [offset, start, things] = [
      this.pick([0, -0.5, 3, 20]),
      this.pick([0, 0, 1, 1, 200]),
      times(3, () => this.word(this.words.things)),
    ];
    const date = (row: number): string => new Date(Date.UTC(2026, 0, 13, 8, row)).toISOString();
    const prefix = this.pick(["SN-", "A", "S", `${things[0]}_`, "Inj"]);
    const cells: Record<string, (row: number) => string> = {
      counter: (row) => String(start + row),
      axis: (row) => this.number(start + row * step, step < 1 ? 2 : digits % 2 ? 0 : 1),
      measure: (row) => this.number((noise(row) + offset) * scale, digits),
      free: (row) => String(Number(((noise(row) + offset) * scale).toPrecision(3))).replace(".", this.mark),
      ramp: (row) => (row === 0 ? "0" : this.number((row + noise(row)) * scale, digits)),
      count: (row) => String(Math.floor(noise(row) * scale * 10)),
      constant: () => String(start),
      sparse: (row) =>
        noise(row) < 0.6 ? (this.delimiter === " " ? "NaN" : seed % 3 ? "" : "NA") : this.number(noise(row) * scale, 2),
      stamp: (row) => (this.delimiter === " " || seed % 3 === 0 ? date(row) : date(row).slice(0, 19).replace("T", " ")),
      date: (row) => date(row).slice(0, 10),
      clock: (row) => date(row).slice(11, 19),
      state: (row) => things[Math.floor(noise(row) * 3)],
      tag: () => things[0],
      serial: (row) => prefix + (row + 1),
      thing: (row) =>
        this.words.things[(seed + row) % this.words.things.length].replaceAll(" ", this.delimiter === " " ? "_" : " "),
      remark: (row) => {
        const text = times(
          1 + (row % 4),
          (at) => this.words.prose[(seed + row * 3 + at) % this.words.prose.length],
        ).join(this.delimiter === " " ? "_" : [" ", ", ", "; ", " 2 "][(seed + row) % 4]);
        return text.includes(this.delimiter) ? `"${text}"` : text;
      },
      unit: (row) => this.words.units[Math.floor(noise(row) * this.words.units.length)],
      well: (row) => `${"ABCDEFGH"[row % 8]}${pad(1 + (row >> 3))}`,
      empty: () => (this.delimiter === " " ? "-" : ""),
    };
    const isNumber = Object.keys(cells).indexOf(kind) < 8;
    return {
      name: this.word(this.words.names),
      unit: isNumber && kind !== "counter" ? this.word(this.words.units) : "",
      isNumber,
      cell: cells[kind],
    };
  }

  columns(): Column[] {
    const first = this.pick(
      "counter counter axis axis axis axis stamp stamp date serial serial thing well tag measure measure count state clock".split(
        " ",
      ),
    );
    const others = this.pick([
      "measure",
      "measure free ramp count",
      "measure measure free ramp count constant sparse state clock empty",
      "measure count state serial thing remark",
      "measure count counter stamp state serial",
      "remark thing state",
    ]);
    const width = this.pick([2, 2, 2, 3, 3, 3, 4, 5, 6, 8, 12]);
    const columns = [first, "measure", ...times(width - 2, () => this.pick(others.split(" ")))].map((kind) =>
      this.column(kind),
    );
    if (width > 2 && this.chance(0.5)) columns.push(...columns.splice(1, 1));
    for (const [at, column] of columns.entries())
      if (columns.slice(0, at).some(({ name }) => name === column.name)) column.name += at;
    return columns;
  }

  add(letter: Draft[0], ...contents: Draft[1][]): void {
    for (const content of contents) this.drafts.push([letter, content]);
  }

  /** Lines that belong to no table. */
  notes(width: number, comment: string): void {
    const { keys, units } = this.words;
    const count = this.pick([1, 1, 2, 3, 4, 6, 14]);
    const joint = this.pick([": ", ":", " = ", "=", ":\t", "    "]);
    const asCells = (cells: string[]): Draft[1] =>
      this.delimiter === " " || comment ? comment + cells.join(this.delimiter) : cells;
    const colon = this.pick(["", "", ":"]);
    const kinds: (() => Draft[1][])[] = [
      () => [comment + this.prose(0, 4)],
      () => times(Math.min(count, 3), () => comment + this.prose(2, 9)),
      () => times(count, () => comment + this.pick(keys) + joint + this.value()),
      () => times(count, () => comment + this.pick(keys) + joint + this.value()),
      () => times(count, () => asCells([this.pick(keys) + colon, this.value()])),
      () => times(count, () => asCells([this.pick(keys) + colon, this.value()])),
      () => times(count, () => asCells([this.pick(keys), this.value(), this.pick([...units, "", ""])])),
      () =>
        times(Math.min(count, 3), () =>
          asCells([`${this.pick(keys)}:`, this.value(), `${this.pick(keys)}:`, this.value()]),
        ),
      () =>
        times(Math.min(count, 4), () =>
          asCells([this.pick(keys) + colon, ...new Array<string>(width - 1).fill(this.value())]),
        ),
      () => [asCells([this.prose(0, 1), ...times(this.between(1, 5), () => this.value())])],
      () => [`[${this.pick(keys)}]`],
      () => [this.pick(["-", "=", "*"]).repeat(30)],
      () => [`>>> ${this.prose(1, 2)} <<<`],
      () => times(Math.min(count, 2), () => this.value() || "0"),
    ];
    this.add(".", ...this.pick(kinds)());
    if (this.chance(0.25)) this.add(".", "");
  }

  header(columns: Column[], comment: string): Draft[] {
    const { words, delimiter } = this;
    const drafts: Draft[] = [];
    const hasUnits = this.chance(0.3) && (delimiter !== " " || this.isAligned || columns.every(({ unit }) => unit));
    const inName = hasUnits ? "$" : this.pick(["$", "$", "$", "$ (%)", "$ [%]", "$/%", "$(%)", "$_%"]);
    const names = columns.map(({ name, unit }) =>
      unit ? inName.replace("%", () => unit).replace("$", () => name) : name,
    );
    const numeric = columns.slice(1).every(({ isNumber }) => isNumber);
    if (numeric && columns.length > 4 && delimiter !== " " && this.chance(0.25)) {
      const [start, step] = this.pick([
        [1, 1],
        [1, 1],
        [400, 10],
        [2019, 1],
        [0, 5],
      ]);
      return [["N", [this.pick(["", names[0]]), ...times(columns.length - 1, (at) => String(start + at * step))]]];
    }
    if (columns.length > 3 && delimiter !== " " && this.chance(0.12)) {
      const repeats = this.chance(0.3);
      drafts.push([
        "G",
        columns.map((_, at) => (at > 0 && (at % 2 === 1 || repeats) ? `${words.things[0]} ${(at + 1) >> 1}` : "")),
      ]);
      for (let at = 3; at < names.length; at++) names[at] = names[at - 2];
    } else if (delimiter !== " " && this.chance(0.1)) names[0] = this.pick(["", "", "#"]);
    // Some columns are named by numbers, and some names have no column.
    if (columns.length > 3 && drafts.length === 0 && this.chance(0.06))
      for (let at = this.between(2, 3); at < names.length; at++) names[at] = this.number(at * 0.25, 2);
    else if (delimiter !== " " && this.chance(0.05))
      names.push(...times(this.between(1, 2), () => this.pick(words.names)));
    else if (this.chance(0.12))
      for (const at of names.keys()) names[at] &&= `${names[at]}${this.pick(["_", "", "."])}${this.between(1, 20_000)}`;
    drafts.push(["N", names]);
    if (columns.length > 3 && (delimiter !== " " || this.isAligned) && this.chance(0.05))
      drafts.push(["M", columns.map((_, at) => (at % 3 === 0 ? "" : this.word(words.names)))]);
    const bracket = this.pick(["$", "$", "$", "($)", "[$]"]);
    const units = columns.map(({ unit }) => unit && bracket.replace("$", () => unit));
    if (units[0] === "" && delimiter !== " ") units[0] = this.pick(["", "", "", "-", words.unitsLabel]);
    const isAbove = drafts.length === 1 && columns.length > 3 && this.chance(0.12);
    if (hasUnits)
      drafts.splice(isAbove ? 0 : drafts.length, 0, [
        "U",
        isAbove && comment && units[0] ? units.with(0, comment + units[0]) : units,
      ]);
    // Above rows that begin with words of any kind, nothing but its label would tell a setting from the first of them.
    if (delimiter !== " " && !/^\p{L}\D*$/u.test(columns[0].cell(0)) && this.chance(0.12)) {
      const digits = this.pick([0, 0, 1, 2]);
      const limit = (): string[] =>
        columns.map(({ isNumber }, at) =>
          at === 0
            ? this.pick(words.settings)
            : isNumber
              ? this.number((this.between(1, 90) * 5) / 7 ** digits, digits)
              : "",
        );
      const same = this.pick(["Avg", "Smp", "float", "Analog"]);
      drafts.push(
        ...(this.chance(0.7)
          ? times(this.between(1, 3), (): Draft => ["S", limit()])
          : [["S", columns.map((_, at) => (at ? same : ""))] as Draft]),
      );
    }
    if (comment && drafts[0][0] !== "U" && /\p{L}/u.test(names[0]) && !this.isAligned && this.chance(0.6)) {
      const label = delimiter === " " && drafts.length === 1 && this.chance(0.2) ? `${this.word(words.keys)}: ` : "";
      for (const [, cells] of drafts) (cells as string[])[0] = comment + label + cells[0];
    }
    if (this.chance(0.12)) drafts.push([".", this.pick(["", "", "-".repeat(40), `[${this.pick(words.prose)}]`])]);
    // A wide header is known by its width, also further from its rows or with other separators.
    if (columns.length > 5 && this.chance(0.12))
      drafts.push([".", "END_FORMAT"], [".", `${this.word(words.keys)}${delimiter}9`], [".", "BEGIN_DATA"]);
    else if (
      columns.length > 4 &&
      drafts.length === 1 &&
      names.every((name) => /^\p{L}\S*$/u.test(name)) &&
      this.chance(0.3)
    )
      return [
        ["N", (drafts[0][1] as string[]).join(" ")],
        [".", ""],
      ].slice(0, this.between(1, 2)) as Draft[];
    return drafts;
  }

  rows(columns: Column[], header: Draft[], count: number): void {
    const oddity = this.pick("none none none none none fault fault fault short blank comment header".split(" "));
    const [oddRow, oddColumn] = [
      this.pick([0, 1, 2, count - 1]),
      columns[0].isNumber && columns.length > 2 && this.chance(0.4) ? 0 : this.between(1, columns.length - 1),
    ];
    const [fault, note] = [
      this.pick([
        "ERR",
        "OVER",
        "OPEN",
        "N/A",
        "n.d.",
        "---",
        "NaN",
        "<0.01",
        "####",
        this.delimiter === " " ? "NA" : "",
      ]),
      this.pick(["# ", "", "* "]) + this.prose(1, 4),
    ];
    const hasSettingsBeside = header.length === 0 && oddity === "none" && this.delimiter !== " " && this.chance(0.3);
    const rows = times(count * this.growth, (row) => columns.map(({ cell }) => cell(row)));
    for (const [row, cells] of rows.entries()) {
      if (row === oddRow && oddity === "fault") cells[oddColumn] = oddColumn === 0 ? "OPEN" : fault;
      if (
        row === oddRow &&
        oddity === "short" &&
        cells.length > 2 &&
        columns.slice(0, -1).some(({ isNumber }) => isNumber) &&
        count > 3
      )
        cells.pop();
      if (row === 2 && count > 3 && oddity === "blank") this.add(".", "");
      if (row === 2 && count > 3 && oddity === "comment") this.add(".", note);
      if (row === 2 && count > 3 && oddity === "header") this.drafts.push(...header);
      const isSetting = hasSettingsBeside && (row < 3 || (row > 5 && row < 15));
      const beside = isSetting
        ? [this.pick(this.words.keys), this.value(), row < 3 && count % 2 === 0 ? this.pick(this.words.units) : ""]
        : ["", "", ""];
      this.add(row === 0 && header.length === 0 ? "R" : "r", hasSettingsBeside ? [...beside, ...cells] : cells);
    }
    if (count < 4 || hasSettingsBeside || oddity === "fault" || oddity === "short" || !this.chance(0.16)) return;
    const isLabelled = this.delimiter === " " || this.chance(0.8);
    if (this.chance(0.3)) this.add(".", "");
    const chosen = isLabelled ? times(this.between(1, 4), () => this.between(0, 5)) : [this.between(0, 1)];
    for (const which of new Set(chosen)) {
      const cells = columns.map(({ isNumber }, at) => {
        const numbers = rows.map((row) => Number.parseFloat(row[at].replace(",", "."))).filter(Number.isFinite);
        if (!isNumber || numbers.length < 2) return this.delimiter === " " ? "-" : "";
        const sum = numbers.reduce((a, b) => a + b);
        const variance =
          numbers.reduce((total, number) => total + (number - sum / numbers.length) ** 2, 0) / (numbers.length - 1);
        return this.number(
          [sum, sum / numbers.length, Math.min(...numbers), Math.max(...numbers), Math.sqrt(variance), variance][which],
          4,
        );
      });
      this.add("z", cells.with(0, isLabelled ? this.word([this.words.summaries[which]]) : ""));
    }
  }

  /** Lines of two or three kinds, or lines that name their values. */
  log(): void {
    const count = this.between(12, 30) * this.growth;
    const kinds = times(this.between(2, 3), (at) => ({
      tag: ["GPS", "IMU", "107"][at],
      columns: times(2 + at * 2, () => this.column("measure")),
    }));
    const joint = this.pick([": ", "=", ":"]);
    const isLabelled = this.chance(0.5);
    for (let row = 0; row < count; row++) {
      const { tag, columns } = kinds[isLabelled ? 1 : row % 5 === 4 ? kinds.length - 1 : row % 2];
      const cells = columns.map(({ cell }, at) => (isLabelled ? this.words.names[at] + joint : "") + cell(row));
      this.add(row === 0 ? "R" : "r", isLabelled ? cells : [tag, ...cells]);
    }
    this.isLabelled = isLabelled;
  }

  /** A list of parts, steps or samples: mostly words, with many cells empty, and some columns mixed. */
  register(): void {
    const kinds = "thing thing remark state tag serial well empty count measure measure unit unit".split(" ");
    const [first, ...others] = times(this.between(2, 9), () => this.column(this.pick(kinds)));
    const key = this.column(
      this.pick(["thing", "thing", "serial", "counter", "state", "stamp", "tag", "tag", "empty"]),
    );
    const rare = this.column(this.pick(kinds));
    const columns = [key, first, ...others].slice(0, others.length + 1).map((column, at) => {
      const [gaps, strays] = [at === 0 ? 0 : this.pick([0, 0, 0.3, 0.8]), at === 0 ? 0 : this.pick([0, 0, 0, 0.3])];
      const seed = this.between(1, 1e6);
      const cell = (row: number, noise = seeded(seed + row * 7919)): string =>
        noise() < gaps ? "" : (noise() < strays ? rare : column).cell(row);
      return { name: column.name + this.pick(["", "", `_${this.pick(this.words.prose)}`, ` ${at}`]), cell };
    });
    if (this.drafts.length > 0) this.add(".", "");
    this.add(
      "N",
      columns.map(({ name }) => name),
    );
    for (let row = 0, count = this.pick([1, 2, 4, 9, 20, 40]) * this.growth; row < count; row++)
      this.add(
        "r",
        columns.map(({ cell }) => cell(row)),
      );
  }

  /** Microplates, with numbers for names and letters for rows. Each holds readings or the names of samples. */
  plates(): void {
    const [width, height] = this.pick([
      [12, 8],
      [12, 8],
      [6, 4],
      [24, 16],
      [4, 3],
    ]);
    const [isNamed, hasHeadings, hasRemarks] = times(3, () => this.chance(0.4));
    for (let count = this.between(1, 3); count > 0; count--) {
      const column = this.column(this.pick(["measure", "measure", "count", "count", "serial", "state", "well"]));
      const [filled, name] = [this.pick([width, width, width >> 1]), this.pick(this.words.things)];
      if (this.drafts.length > 0) this.add(".", "");
      if (hasHeadings) this.add(".", this.prose(0, 3));
      this.add("N", [isNamed ? name : "", ...times(width, (at) => String(at + 1))]);
      for (let row = 0; row < height; row++) {
        const cells = times(width, (at) => (at < filled ? column.cell(row * width + at) : ""));
        this.add("r", ["ABCDEFGHIJKLMNOP"[row], ...cells, ...(hasRemarks ? [name] : [])]);
      }
    }
  }

  /** Keys and values right above a list of verdicts, which is as wide and has no value to tell it by. */
  checklist(): void {
    const code = (): string => this.column(this.pick(["count", "counter", "measure", "date", "serial"])).cell(11);
    const values = [code(), ...times(this.between(0, 2), () => this.value() || "0"), String(this.between(1, 99))];
    for (const value of values) this.add(".", [this.pick([...this.words.keys, ...TITLES]), value]);
    const columns = [this.column("thing"), this.column("state")];
    this.add(
      "N",
      CHECKLIST_NAMES.map((names) => this.pick(names)),
    );
    for (let row = 0, count = this.pick([1, 1, 2, 3, 6, 12]) * this.growth; row < count; row++)
      this.add(
        "r",
        columns.map(({ cell }) => cell(row)),
      );
  }

  isLabelled = false;

  file(): void {
    const comment = this.pick(["", "", "", "", "# ", "#", "% "]);
    const columns = this.columns();
    for (let count = this.pick([0, 0, 1, 1, 2, 3]); count > 0; count--) this.notes(columns.length, comment);
    if (!this.isAligned && this.chance(0.05)) this.log();
    else if (this.delimiter !== " " && this.chance(0.16)) this.register();
    else if (this.delimiter !== " " && this.chance(0.07)) this.plates();
    else this.tables(columns, comment);
  }

  /** A line that ends a preamble and names no column. */
  lastNote(): string {
    const key = this.pick(this.words.keys);
    const word = this.pick(this.words.prose).toUpperCase();
    const marks = [word, `[${word}]`, `${word} =`, `${word}:`, `${word} ---`, word + this.delimiter];
    return this.chance(0.5) ? `${key}: ${this.between(1, 999)}` : this.pick(marks);
  }

  tables(columns: Column[], comment: string): void {
    const isNumeric = columns.filter(({ isNumber }) => isNumber).length * 2 > columns.length;
    const header = isNumeric && this.chance(0.25) ? [] : this.header(columns, comment);
    // Above rows with no header, a line with a word for each column would be one.
    if (header.length === 0 && this.drafts.length > 0) this.add(".", comment + this.lastNote());
    const other = (): void => {
      const own = this.columns();
      const names = this.header(own, "");
      if (this.chance(0.8)) this.add(".", "");
      if (this.chance(0.5)) this.add(".", this.prose(0, 2));
      this.drafts.push(...names);
      this.rows(own, names, this.pick([2, 3, 5, 9]));
      this.add(".", "");
    };
    if (this.chance(0.1)) other();
    const [blocks, heading] = [this.pick([1, 1, 1, 1, 1, 1, 2, 3]), this.pick(this.words.keys)];
    for (let block = 1; block <= blocks; block++) {
      if (block > 1 && (header.length === 0 || this.chance(0.6))) this.add(".", "");
      if (blocks > 1)
        this.add(
          ".",
          `${comment}${heading} ${block}`,
          ...(header.length === 0 ? times(2, () => `${comment}${this.pick(this.words.keys)}=${block}`) : []),
        );
      this.drafts.push(...header);
      this.rows(columns, header, this.pick(header.length > 0 ? [2, 3, 4, 6, 9, 14, 25] : [4, 6, 9, 14, 25]));
    }
    if (this.chance(0.1)) other();
    if (!this.chance(0.2)) return;
    if (this.chance(0.4)) this.add(".", this.pick(["END", "[EOF]", comment + this.prose(1, 5), "-".repeat(20)]));
    else {
      this.add(".", "");
      this.notes(2, comment);
    }
  }

  /** The drafts as lines of text. */
  spell(): string[] {
    const { drafts, delimiter } = this;
    const finish =
      delimiter === " "
        ? "plain"
        : this.pick(["plain", "plain", "plain", "plain", "trailing", "padded", "quoted", "spaced", "indented"]);
    const tabular = drafts.flatMap(([, content]) => (typeof content === "string" ? [] : [content]));
    const widths = times(
      Math.max(...tabular.map(({ length }) => length)),
      (at) => tabular.reduce((most, cells) => Math.max(most, cells[at]?.length ?? 0), 0) + 2,
    );
    const isLeft = this.chance(0.3);
    return drafts.map(([letter, content]) => {
      if (typeof content === "string")
        return finish === "padded" ? content + delimiter.repeat(widths.length - 1) : content;
      if (this.isAligned)
        return content.map((cell, at) => (isLeft ? cell.padEnd(widths[at]) : cell.padStart(widths[at]))).join("");
      const cells =
        finish === "quoted" && !this.isLabelled ? content.map((cell) => `"${cell.replaceAll('"', "")}"`) : content;
      const tail = finish === "padded" ? widths.length - cells.length : Number(finish === "trailing");
      const head = finish === "indented" && letter !== "." ? delimiter : "";
      return head + cells.join(finish === "spaced" ? `${delimiter} ` : delimiter) + delimiter.repeat(tail);
    });
  }
}

/** One seed gives the same layout in any language. `growth` multiplies the rows. A `file` is of any other kind. */
export function generate(
  seed: number,
  words: Language,
  growth = 1,
  kind: "file" | "checklist" = "file",
): Label & { text: string } {
  const writer = new Writer(seed, words, growth, kind === "checklist");
  writer[kind]();
  const roles = writer.drafts.flatMap(([letter], at) => (letter === "." ? [] : [`${at + 1}${letter}`])).join(" ");
  return {
    text: `${writer.spell().join("\n")}\n`,
    roles,
    delimiters: [writer.delimiter],
    isLabelled: writer.isLabelled,
  };
}

// The files that the weights are fitted to, each as a lattice with the known letter of every line.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import ExcelJS from "exceljs";
import type { Dialect } from "../../jobs/formats/delimited/tokenizer.ts";
import { Given } from "../../jobs/layout/given.ts";
import type { Line } from "../../jobs/layout/line.ts";
import { Lattice } from "../../jobs/layout/path.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import { seeded, shuffled } from "../random.ts";
import { generate } from "./generate.ts";
import { type Label, type Letter, lettersOf, type RealLabel, readLabels } from "./labels.ts";
import { linesOf, scratch } from "./read.ts";
import { LANGUAGES, scrambled } from "./words.ts";

const GENERATED = { file: 4_000, checklist: 40 };
/** A long stretch of lines with one role is cut to this many at each end. */
const KEPT_OF_STRETCH = { row: 13, note: 26 };
export const FOLDS = 3;
const MOST_LINES = 200;

export interface Example {
  name: string;
  kind: "generated" | "made-up" | "real" | "crossed";
  dialect?: Dialect;
  lattice: Lattice;
  letters: Letter[];
  label: Label;
  /** A real file is validated with the others of its fold, by weights that were fitted without them. */
  fold?: number;
}

const random = seeded(2);

async function examplesOf(
  path: string,
  label: Label,
  about: Pick<Example, "name" | "kind" | "fold">,
): Promise<Example[]> {
  const [part] = await linesOf(path, 1_500);
  const all = part.lines.filter(({ text }) => !/^sep=.$/.test(text));
  const letterOf = lettersOf(label.roles);
  const letters = all.map(({ start }) => letterOf(start.line));
  const isKept = (_: Line, at: number): boolean => {
    const reach = letters[at] === "r" ? KEPT_OF_STRETCH.row : KEPT_OF_STRETCH.note;
    const near = letters.slice(Math.max(0, at - reach), at + reach + 1);
    return near.length <= reach * 2 || near.some((letter) => letter !== letters[at]);
  };
  const lines = all
    .filter(isKept)
    .slice(0, label.roles.endsWith("-?") ? letters.findLastIndex((letter) => letter !== "?") + 10 : undefined);
  if (lines.length === 0) return [];
  const exampleOf = (count: number, isLast: boolean, options: ReadOptions = {}): Example => ({
    ...about,
    label,
    dialect: part.dialect,
    lattice: new Lattice(lines.slice(0, count), part.dialect, new Given(options), isLast),
    letters: lines.slice(0, count).map(({ start }) => letterOf(start.line)),
  });
  // The model must also be right about a file's first lines alone.
  const head =
    lines
      .map(({ start }) => letterOf(start.line))
      .join("")
      .indexOf("r".repeat(9)) + 9;
  const hasHead = head > 8 && head < Math.min(60, lines.length) && (about.kind === "real" || random() < 0.3);
  return [
    exampleOf(MOST_LINES, part.isWhole && lines.length <= MOST_LINES),
    // A given delimiter leaves open whether cells hold spaces.
    ...(label.hasPhrases ? [exampleOf(MOST_LINES, part.isWhole, { delimiter: " ", roles: {} })] : []),
    ...(hasHead ? [exampleOf(Math.min(head <= 13 ? 12 : Math.max(head, 36), lines.length), false)] : []),
  ];
}

async function examplesOfText(
  label: Label & { text: string },
  name: string,
  kind: Example["kind"],
): Promise<Example[]> {
  const workbook = new ExcelJS.Workbook();
  const sheet = workbook.addWorksheet();
  if (label.merged)
    sheet.addRows(label.text.split("\n").map((line) => line.split(",").map((cell) => Number(cell) || cell || null)));
  for (const cells of label.merged ?? []) sheet.mergeCells(cells);
  writeFileSync(join(scratch, "file"), label.merged ? Buffer.from(await workbook.xlsx.writeBuffer()) : label.text);
  return examplesOf(join(scratch, "file"), label, { name, kind });
}

/** Some lines with their letters. */
type Piece = { line: Line; letter: Letter }[];

function piecesOf({ lattice, letters }: Example): { preamble: Piece; header: Piece; rest: Piece } {
  const all = lattice.lines.map((line, at) => ({ line, letter: letters[at] }));
  const [start, firstRow] = [/[^.]/, /[rR]/].map((pattern) => letters.join("").search(pattern));
  return { preamble: all.slice(0, start), header: all.slice(start, firstRow), rest: all.slice(firstRow) };
}

/**
 * Real files are few, so each table is also joined to pieces of others, of its own fold and delimiter: once below
 * another's preamble, and once more either so without its header, or below another's first rows.
 */
function crossed(real: readonly Example[]): Example[] {
  const tables = real
    .filter(({ letters }) => /^\.*(?:[GN][^?]*r|R)/.test(letters.join("")))
    .map((example) => ({ example, sort: `${example.fold} ${example.label.delimiters?.[0]}`, ...piecesOf(example) }));
  return tables.flatMap(({ example, sort, header, rest }) => {
    const others = tables.filter((own) => own.example !== example && own.sort === sort);
    const preamble = shuffled(others, random).find((own) => own.preamble.length > 0)?.preamble ?? [];
    const notes = preamble.slice(-1 - Math.floor(random() * 20));
    const [above] = shuffled(others, random);
    const end = rest.findIndex(({ letter }, at) => at > 0 && letter !== "r");
    const rows = end < 0 ? rest : rest.slice(0, end);
    const { values, filled } = rows[0].line.cells(example.dialect);
    const joined: Piece[] = [[...notes, ...header, ...rest]];
    if (header.length > 0 && values === filled && rows.length > 5 && random() < 0.5)
      joined.push([...notes, { ...rows[0], letter: "R" }, ...rows.slice(1)]);
    else if (header.length > 0 && values * 2 > filled && above && random() < 0.5) {
      const first = above.rest.slice(0, 3 + Math.floor(random() * 9));
      if (first.every(({ letter }) => /[rR]/.test(letter)))
        joined.push([...above.header, ...first, ...notes.slice(-3).filter(() => random() < 0.4), ...header, ...rows]);
    }
    return joined.map((piece): Example => {
      const lines = piece.map(({ line }) => line);
      const lattice = new Lattice(lines, example.dialect, new Given({}), example.lattice.isLast);
      return { ...example, kind: "crossed", letters: piece.map(({ letter }) => letter), lattice };
    });
  });
}

async function generatedExamples(): Promise<Example[]> {
  const examples: Example[] = [];
  const languages = Object.values(LANGUAGES);
  for (let seed = 0; seed < GENERATED.file; seed++) {
    const words = [languages[0], languages[0], languages[seed % languages.length], scrambled(languages[0], seed)][
      (seed >> 3) % 4
    ];
    const file = generate(seed, words);
    // Files are also read while they are being written, so some end early.
    const start = Number.parseInt(file.roles, 10);
    const kept =
      seed % 7 === 0 ? start + (seed % 3) : seed % 11 === 0 && start > 2 ? 2 + (seed % (start - 2)) : undefined;
    const text = `${file.text.slice(0, -1).split("\n", kept).join("\n")}\n`;
    examples.push(...(await examplesOfText({ ...file, text }, `seed ${seed}`, "generated")));
  }
  // These do not count as made-up: a fit that is held to every one of them makes tables of real preambles.
  for (let seed = 0; seed < GENERATED.checklist; seed++)
    examples.push(
      ...(await examplesOfText(generate(seed, languages[0], 1, "checklist"), `checklist ${seed}`, "generated")),
    );
  return examples;
}

async function realExamples(folder: string): Promise<Example[]> {
  const examples: Example[] = [];
  const real = readLabels<RealLabel>("real");
  const repos = [...new Set(real.map(({ repo }) => repo))].sort();
  for (const label of real) {
    const path = join(folder, label.repo, label.path);
    if (!existsSync(path))
      throw new Error(`${path} is missing. It is in github.com/${label.repo}, at ${label.commit}.`);
    const fold = repos.indexOf(label.repo) % FOLDS;
    examples.push(...(await examplesOf(path, label, { name: label.path.replace(/.*\//, ""), kind: "real", fold })));
  }
  return examples;
}

/** `folder` holds the real files. */
export async function gatherExamples(folder: string): Promise<Example[]> {
  const examples = await generatedExamples();
  for (const label of readLabels<Label & { text: string }>("made-up"))
    examples.push(...(await examplesOfText(label, JSON.stringify(label.text.slice(0, 70)), "made-up")));
  const real = await realExamples(folder);
  return [...examples, ...real, ...crossed(real)];
}

// Fits jobs/layout/weights.ts: a structured support vector machine, with one small hidden layer, trained by RMSProp.
//
//   npm run bench:layout:fit -- FOLDER [--validate] [--misses]
//
// FOLDER holds the real files of real.jsonl, each as OWNER/REPOSITORY/PATH. With --validate, each third of the
// repositories is first left out in turn, and scored.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import ExcelJS from "exceljs";
import type { Dialect } from "../../jobs/formats/delimited/tokenizer.ts";
import { doubtOf } from "../../jobs/layout/doubt.ts";
import { featuresOf } from "../../jobs/layout/features.ts";
import type { Line } from "../../jobs/layout/line.ts";
import {
  addTo,
  COLUMNS_OF,
  EDGE,
  END,
  type Lattice,
  MODEL,
  STATE_NAMES,
  STATES,
  type State,
  type Step,
  type Surcharge,
} from "../../jobs/layout/path.ts";
import { gridSurcharge } from "../../jobs/layout/plain-grid.ts";
import { type Shape, shapeOf } from "../../jobs/layout/shapes.ts";
import { FORCE, latticeOf } from "../../jobs/layout/survey.ts";
import { COLUMNS } from "../../jobs/layout/weights.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import { seeded } from "../random.ts";
import { generate } from "./generate.ts";
import { type Label, LETTERS, type Letter, lettersOf, type RealLabel, readLabels } from "./labels.ts";
import { isWordFeature } from "./lexicon.ts";
import { linesOf, scratch } from "./read.ts";
import { LANGUAGES, scrambled } from "./words.ts";

const GENERATED = 1_500;
const EPOCHS = 60;
const LAST_ROUNDS = 20;
const BLEND_COUNT = 24;
const NO_WEIGHTS = new Float64Array();
/** The first step of each number. Its later ones shrink as it is moved more often, so rare features catch up. */
const STEP = 0.2;
/** How much of a number's earlier moves is remembered at each further one. */
const MEMORY = 0.993;
/** How hard each number is pulled towards zero when it is moved. */
const DECAY = 0.01;
/** How often a feature is hidden from an example, so that no reading rests on one alone. */
const WITHOUT_FEATURE = 0.04;
/** How often an example is shown without the lexicon's features, so that structure alone learns to carry it. */
const WITHOUT_WORDS = 0.3;
/** A long stretch of lines with one role is cut to this many at each end. */
const KEPT_OF_STRETCH = { row: 13, note: 26 };
const FOLDS = 3;
const MOST_LINES = 200;

interface Example {
  name: string;
  kind: "generated" | "made-up" | "real" | "crossed";
  dialect?: Dialect;
  lattice: Lattice;
  letters: Letter[];
  label: Label;
  /** A real file is validated with the others of its fold, by weights that were fitted without them. */
  fold?: number;
}

const { values: flags, positionals } = parseArgs({
  options: { validate: { type: "boolean" }, misses: { type: "boolean" } },
  allowPositionals: true,
});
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
    lattice: latticeOf(lines.slice(0, count), part.dialect, options, isLast),
    letters: lines.slice(0, count).map(({ start }) => letterOf(start.line)),
  });
  // The model must also be right about a file's first lines alone.
  const head =
    lines
      .map(({ start }) => letterOf(start.line))
      .join("")
      .indexOf("r".repeat(9)) + 9;
  const hasHead = head > 8 && head < Math.min(60, lines.length) && random() < 0.3;
  return [
    exampleOf(MOST_LINES, part.isWhole && lines.length <= MOST_LINES),
    // A given delimiter leaves open whether cells hold spaces.
    ...(label.hasPhrases ? [exampleOf(MOST_LINES, part.isWhole, { delimiter: " ", roles: {} })] : []),
    ...(hasHead ? [exampleOf(head, false)] : []),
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
    const preamble = shuffled(others).find((own) => own.preamble.length > 0)?.preamble ?? [];
    const notes = preamble.slice(-1 - Math.floor(random() * 20));
    const [above] = shuffled(others);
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
      const lattice = latticeOf(lines, example.dialect, {}, example.lattice.isLast);
      return { ...example, kind: "crossed", letters: piece.map(({ letter }) => letter), lattice };
    });
  });
}

/** 0 where the label allows a line to be in a state, and otherwise how bad that would be. */
function lossOf(example: Example, index: number, state: State, shape?: Shape): number {
  return example.lattice.areInner[index] ? 0 : plainLossOf(example, index, state, shape);
}

/** How bad each state is for a line of each letter. Notes, settings and summaries all end up as properties. */
const LOSSES = Object.fromEntries(
  Object.entries(LETTERS).map(([letter, states]: [string, State[]]) => {
    const kindOf = (state: State): string => STATES[state].role.replace(/setting|summary/, "note");
    const lossOfState = (state: State): number =>
      states.includes(state) ? 0 : kindOf(state) === kindOf(states[0]) ? 1 : 3;
    return [letter, Object.fromEntries(STATE_NAMES.map((state) => [state, lossOfState(state)]))];
  }),
);

function plainLossOf({ letters, label, lattice }: Example, index: number, state: State, shape?: Shape): number {
  const letter = letters[index];
  // After a line that is left open, a row may as well begin a table.
  if (letter === "?" || (letter === "r" && state === "bareFirst" && letters[index - 1] === "?")) return 0;
  const loss = LOSSES[letter][state];
  if (loss > 0 || (letter !== "r" && letter !== "R")) return loss;
  const dialect = shape?.dialect;
  if (!dialect) return 0;
  const { delimiters = [], isLabelled = false, hasPhrases } = label;
  if ((dialect.isLabelled ?? false) !== isLabelled || (hasPhrases && !dialect.hasPhrases)) return 1;
  if (delimiters.includes(dialect.delimiter)) return 0;
  if (dialect.delimiter[0] !== " ") return 1;
  // Runs of spaces, of one or of two, may give the same cells.
  const line = lattice.lines[index];
  const isSame = delimiters.some(
    (delimiter) =>
      delimiter[0] === " " &&
      dialect.delimiter[0] === " " &&
      line.text.trim().split(delimiter === " " ? /\s+/ : /\s\s+|\t/).length === line.cells(dialect).filled,
  );
  return isSame ? 0 : 1;
}

/** The numbers of the model, or one more for each of them. */
type Numbers = Record<"moves" | "weights" | "blends", (number[] | Float64Array)[]>;

const rowsOf = ({ moves, weights, blends }: Numbers): (number[] | Float64Array)[] => [...moves, ...weights, ...blends];

function zeros(): Record<keyof Numbers, Float64Array[]> {
  const like = (rows: Numbers["moves"]): Float64Array[] => rows.map(({ length }) => new Float64Array(length));
  return { moves: like(MODEL.moves), weights: like(MODEL.weights), blends: like(MODEL.blends) };
}

/** Adds to `slopes` how the cost of a path changes with each number. Lines on which `other` agrees would cancel out. */
function addSlopes(
  lattice: Lattice,
  [steps, other]: readonly Step[][],
  sign: number,
  slopes: ReturnType<typeof zeros>,
): void {
  const move = (from: number, to: number): void => {
    // From row to row is free, or a table's length would count.
    const isPinned = from === 0 || to === 0 || (from === to && STATES[STATE_NAMES[from]].role === "row");
    if (!isPinned) slopes.moves[from][to] += sign;
  };
  let last = 0;
  for (const [index, { state: name, shape, isStart }] of steps.entries()) {
    const state = STATE_NAMES.indexOf(name);
    if (lattice.areInner[index]) continue;
    if (isStart) move(last, EDGE);
    move(isStart ? EDGE : last, state);
    last = state;
    if (!shape || (other[index].state === name && other[index].shape === shape)) continue;
    const sums = lattice.costsOf(index, shape);
    const pulls = new Float64Array(COLUMNS.length + MODEL.blends.length);
    for (const [at, blend] of MODEL.blends.entries()) {
      for (const column of sums[COLUMNS.length + at] > 0 ? COLUMNS_OF[state] : []) {
        slopes.blends[at][column] += sign * sums[COLUMNS.length + at];
        pulls[COLUMNS.length + at] += sign * blend[column];
      }
    }
    for (const column of COLUMNS_OF[state]) pulls[column] = sign;
    const terms = lattice.termsOf(index, shape);
    for (let at = 0; at < terms.length; at += 2) addTo(slopes.weights[terms[at]], pulls, terms[at + 1]);
  }
  if (lattice.isLast) move(last, MODEL.moves[last][END] < Infinity ? END : EDGE);
}

function pathLoss(example: Example, steps: readonly Step[]): number {
  return steps.reduce((sum, { state, shape }, index) => sum + lossOf(example, index, state, shape), 0);
}

function cheapestRight(example: Example): Step[] | undefined {
  return example.lattice.cheapest((index, state, shape) =>
    plainLossOf(example, index, state, shape) > 0 ? Infinity : 0,
  );
}

/** Blends start at random, or they would all stay the same. */
function reset(spread: number): void {
  const row = (length: number, from: number): Float64Array<ArrayBuffer> =>
    Float64Array.from({ length }, (_, at) => (at < from ? 0 : (random() - 0.5) * spread));
  MODEL.weights = [...MODEL.features].map(() => row(COLUMNS.length + BLEND_COUNT, COLUMNS.length));
  MODEL.blends = Array.from({ length: BLEND_COUNT }, () => row(COLUMNS.length, 0));
  MODEL.moves = MODEL.moves.map((own) => own.map((cost) => (cost < Infinity ? 0 : cost)));
}

function shuffled<Item>(items: readonly Item[]): Item[] {
  const keyed = items.map((item) => ({ item, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

function train(examples: readonly Example[]): void {
  reset(0.5);
  const { weights } = MODEL;
  const areWords = [...MODEL.features.keys()].map(isWordFeature);
  const slopes = zeros();
  const [numbers, slopeRows, squares, sums] = [MODEL, slopes, zeros(), zeros()].map(rowsOf);
  let turn = 0;

  /** Moves the numbers, unless every wrong reading costs `margin` times its loss more. Returns whether it did. */
  function learn(example: Example, margin: number, pace: number, areHidden: readonly boolean[] = []): boolean {
    const { lattice } = example;
    MODEL.weights = weights.map((row, at) => (areHidden[at] ? NO_WEIGHTS : row));
    const rival = lattice.cheapest((...at) => -lossOf(example, ...at) * margin) as Step[];
    const right = pathLoss(example, rival) > 0 && cheapestRight(example);
    if (right) addSlopes(lattice, [rival, right], 1, slopes);
    if (right) addSlopes(lattice, [right, rival], -1, slopes);
    MODEL.weights = weights;
    if (!right) return false;
    for (const [at, row] of slopes.weights.entries()) if (areHidden[at]) row.fill(0);
    // A long file must not outweigh a short one.
    let length = 0;
    for (const row of slopeRows) for (let at = 0; at < row.length; at++) length += row[at] * row[at];
    const scale = Math.max(1, Math.sqrt(length) / 10);
    for (const [row, own] of slopeRows.entries()) {
      for (let column = 0; column < own.length; column++) {
        if (own[column] === 0) continue;
        const slope = own[column] / scale;
        squares[row][column] = squares[row][column] * MEMORY + slope * slope;
        const step = (pace * (slope - DECAY * numbers[row][column])) / Math.sqrt(squares[row][column] + 2);
        numbers[row][column] += step;
        sums[row][column] += step * turn;
        own[column] = 0;
      }
    }
    return true;
  }

  const easy = new Set<Example>();
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    // There are far fewer real and made-up files than generated ones, and they count for more.
    const shown = examples.flatMap((own) =>
      own.kind === "made-up"
        ? new Array<Example>(easy.has(own) ? 3 : 6).fill(own)
        : own.kind === "real" || random() < 0.55
          ? [own]
          : [],
    );
    for (const example of shuffled(shown)) {
      if (epoch >= EPOCHS / 2) turn++;
      // An example that was right with room to spare mostly still is.
      if (easy.has(example) && random() < 0.6) continue;
      const isMadeUp = example.kind === "made-up";
      const hidesWords = random() < WITHOUT_WORDS;
      const areHidden = isMadeUp ? [] : areWords.map((isWord) => (isWord && hidesWords) || random() < WITHOUT_FEATURE);
      easy[learn(example, isMadeUp ? 1.3 : 1, STEP, areHidden) ? "delete" : "add"](example);
    }
  }
  // The mean of the numbers over the second half of the steps is steadier than their last values.
  for (const [at, row] of numbers.entries()) for (const column of row.keys()) row[column] -= sums[at][column] / turn;
  // Small steps then mend what is still wrong, last of all among the made-up files, which the tests hold.
  for (let round = 0, isMoved = true; isMoved && round < LAST_ROUNDS * 3; round++) {
    const shown = examples.filter(({ kind }) => kind === "made-up" || (kind === "real" && round < LAST_ROUNDS));
    isMoved =
      shuffled(shown).filter((example) => learn(example, example.kind === "real" ? 0.3 : 0.9, STEP / 5)).length > 0;
  }
  for (const row of numbers) for (const column of row.keys()) row[column] = Math.round(row[column] * 100) / 100 + 0;
}

interface Verdict {
  isRight: boolean;
  isInDoubt: boolean;
}

function judge(example: Example): Verdict {
  const { lattice, dialect } = example;
  // As in a survey, a plain grid is held to one table, and notes cost extra where no table was found.
  const ofGrid = gridSurcharge(lattice.lines, dialect, lattice.isLast) ?? (() => 0);
  const isForced = /[^.?]/.test(example.letters.join("")) && !lattice.cheapest(ofGrid)?.some(({ shape }) => shape);
  const surcharge: Surcharge = (...at) => ofGrid(...at) + (isForced && STATES[at[1]].role === "note" ? FORCE : 0);
  const steps = lattice.cheapest(surcharge) as Step[];
  // A setting taken for a note, say, changes no table.
  const first = steps.findIndex(
    ({ state, shape }, index) =>
      plainLossOf(example, index, state, shape) > Number(STATES[state].role !== "row" || state === "bareFirst"),
  );
  if (first >= 0 && flags.misses)
    console.log(
      `  ${example.name}:${steps[first].line.start.line} ${example.letters[first]} as ${steps[first].state} ${JSON.stringify(steps[first].shape?.dialect?.delimiter)}: ${steps[first].line.text.slice(0, 70)}`,
    );
  return { isRight: first < 0, isInDoubt: doubtOf(lattice, surcharge, steps) !== undefined };
}

function report(title: string, verdicts: readonly Verdict[]): void {
  const [right, wrong] = [true, false].map((isRight) => verdicts.filter((own) => own.isRight === isRight));
  const [needless, told] = [right, wrong].map((own) => own.filter(({ isInDoubt }) => isInDoubt).length);
  console.log(`${title}: ${right.length} right, ${needless} of them in doubt; ${wrong.length} wrong, ${told} in doubt`);
}

function writeWeights(): void {
  const cell = (text: string | number): string => (typeof text === "number" ? text.toFixed(2) : text).padStart(6);
  const places = [...STATE_NAMES, "edge", "end"];
  const moves = MODEL.moves.slice(0, END).map((row, from) => {
    const allowed = row.flatMap((cost, to) => (cost < Infinity ? [`${places[to]}: ${cost}`] : []));
    return `  ${places[from]}: { ${allowed.join(", ")} },`;
  });
  const weights = [...MODEL.features].map(
    ([name, at]) => `  ${`${name}:`.padEnd(22)}[${[...MODEL.weights[at]].map(cell).join(",")}],`,
  );
  const text = `// Written by bench/layout/fit.ts. Each number is a cost, so a negative one speaks for a reading.

/** What a line pays to follow another. A move that is not listed cannot happen. \`edge\` lies between two tables. */
export const MOVES: Record<string, Record<string, number | undefined> | undefined> = {
${moves.join("\n")}
};

// biome-ignore format: these head the columns of the table below
export const COLUMNS = [
${" ".repeat(24)}${COLUMNS.map((name) => cell(`"${name}"`)).join(",")}] as const;

/** What each feature (features.ts) costs in each part of a table, and then what it adds to each blend. */
// biome-ignore format: a table
export const WEIGHTS: Record<string, number[]> = {
${weights.join("\n")}
};

/** What each blend costs in each part of a table. A blend whose features add up to less than zero costs nothing. */
// biome-ignore format: a table
export const BLENDS: number[][] = [
${MODEL.blends.map((row) => `${" ".repeat(24)}[${[...row].map(cell).join(",")}],`).join("\n")}
];
`;
  writeFileSync(new URL("../../../jobs/layout/weights.ts", import.meta.url), text);
}

const examples: Example[] = [];
const languages = Object.values(LANGUAGES);
for (let seed = 0; seed < GENERATED; seed++) {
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
for (const label of readLabels<Label & { text: string }>("made-up"))
  examples.push(...(await examplesOfText(label, JSON.stringify(label.text.slice(0, 70)), "made-up")));
const real = readLabels<RealLabel>("real");
const repos = [...new Set(real.map(({ repo }) => repo))].sort();
for (const label of real) {
  const path = join(positionals[0] ?? ".", label.repo, label.path);
  if (!existsSync(path)) throw new Error(`${path} is missing. It is in github.com/${label.repo}, at ${label.commit}.`);
  const fold = repos.indexOf(label.repo) % FOLDS;
  examples.push(...(await examplesOf(path, label, { name: label.path.replace(/.*\//, ""), kind: "real", fold })));
}

examples.push(...crossed(examples.filter(({ kind }) => kind === "real")));

// The features are those that the code has now, and every number starts at zero.
const { lines } = examples[0].lattice;
const names = featuresOf(lines, 0, shapeOf(lines, undefined), true).flatMap(Object.keys);
MODEL.features = new Map(names.map((name, at) => [name, at]));
reset(0);

// While all numbers are zero, a right reading costs something only if it goes against a rule. No weights could mend that.
const training = examples.filter((example) => {
  const isPossible = cheapestRight(example) && example.lattice.cost === 0;
  if (!isPossible && flags.misses) console.log(`  The rules forbid the roles of ${example.name}.`);
  return isPossible;
});
const unseen: Verdict[] = [];
for (let fold = 0; flags.validate && fold < FOLDS; fold++) {
  train(training.filter((example) => example.fold !== fold));
  unseen.push(...examples.filter((example) => example.fold === fold && example.kind === "real").map(judge));
}
if (flags.validate) report("real, from repositories that were left out", unseen);
train(training);
writeWeights();
for (const kind of ["generated", "made-up", "real"])
  report(kind, examples.filter((example) => example.kind === kind).map(judge));

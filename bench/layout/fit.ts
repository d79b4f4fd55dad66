// Fits jobs/layout/weights.ts: a structured support vector machine, trained by AdaGrad.
//
//   npm run bench:layout:fit -- FOLDER [--fold N]
//
// FOLDER holds the real files of real.jsonl, each as OWNER/REPOSITORY/PATH. With --fold (0 to 4), a fifth of the
// repositories is left out and scored, and nothing is written.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import ExcelJS from "exceljs";
import { featuresOf } from "../../jobs/layout/features.ts";
import type { Line } from "../../jobs/layout/line.ts";
import {
  COLUMNS_OF,
  EDGE,
  END,
  type Lattice,
  MODEL,
  STATE_NAMES,
  STATES,
  type State,
  type Step,
} from "../../jobs/layout/path.ts";
import { type Shape, shapeOf } from "../../jobs/layout/shapes.ts";
import { latticeOf } from "../../jobs/layout/survey.ts";
import { COLUMNS } from "../../jobs/layout/weights.ts";
import { seeded } from "../random.ts";
import { generate } from "./generate.ts";
import { type Label, LETTERS, type Letter, lettersOf, type RealLabel, readLabels } from "./labels.ts";
import { isWordFeature } from "./lexicon.ts";
import { linesOf, scratch } from "./read.ts";
import { LANGUAGES, scrambled } from "./words.ts";

const GENERATED = 1_500;
const EPOCHS = 16;
/** The first step of each number. Its later ones shrink as it is moved more often, so rare features catch up. */
const STEP = 0.5;
/** How often an example is shown without the lexicon's features, so that structure alone learns to carry it. */
const WITHOUT_WORDS = 0.3;
/** A long stretch of lines with one role is cut to this many at each end. */
const KEPT_OF_STRETCH = { row: 9, note: 26 };
const PAIR_ROUNDS = 3;
const PAIRS_A_ROUND = 20;
const MOST_LINES = 200;

interface Example {
  name: string;
  kind: "generated" | "made-up" | "real";
  lattice: Lattice;
  letters: Letter[];
  label: Label;
  isLeftOut?: boolean;
  isEasy?: boolean;
}

const { values: flags, positionals } = parseArgs({
  options: { fold: { type: "string" }, misses: { type: "boolean" } },
  allowPositionals: true,
});
const random = seeded(1);

async function examplesOf(
  path: string,
  label: Label,
  about: Pick<Example, "name" | "kind" | "isLeftOut">,
): Promise<Example[]> {
  const [part] = await linesOf(path, 4_000);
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
  const exampleOf = (count: number, isLast: boolean): Example => ({
    ...about,
    label,
    lattice: latticeOf(lines.slice(0, count), part.dialect, {}, isLast),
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

/** 0 where the label allows a line to be in a state, and otherwise how bad that would be. */
function lossOf(example: Example, index: number, state: State, shape?: Shape): number {
  return (
    plainLossOf(example, index, state, shape) *
    (example.letters[index] === "r" || STATES[state].role === "row" ? example.lattice.counts[index] : 1)
  );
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

/** The rows of the moves, and then those of the weights. */
const parameters: (number[] | Float64Array)[] = [];

/** Adds what a path has of each parameter to `counts`, by its row in `parameters` and its column. */
function countPath(
  lattice: Lattice,
  steps: readonly Step[],
  sign: number,
  counts: Map<number, number>,
  hidden: ReadonlySet<number>,
): void {
  const add = (row: number, column: number, value: number): void =>
    void counts.set(row * 32 + column, (counts.get(row * 32 + column) ?? 0) + sign * value);
  const move = (from: number, to: number): void => {
    // From row to row is free, or a table's length would count.
    const isPinned = from === 0 || to === 0 || (from === to && STATES[STATE_NAMES[from]].role === "row");
    if (!isPinned) add(from, to, 1);
  };
  let last = 0;
  for (const [index, { state: name, shape, isStart }] of steps.entries()) {
    const state = STATE_NAMES.indexOf(name);
    if (isStart) move(last, EDGE);
    move(isStart ? EDGE : last, state);
    const count = STATES[name].role === "row" ? lattice.counts[index] : 1;
    for (const [feature, value] of shape
      ? lattice.valuesOf(index, shape).subarray(0, MODEL.weights.length).entries()
      : [])
      if (value !== 0 && !hidden.has(feature))
        for (const column of COLUMNS_OF[state]) add(MODEL.moves.length + feature, column, value * count);
    last = state;
  }
  if (lattice.isLast) move(last, MODEL.moves[last][END] < Infinity ? END : EDGE);
}

function pathLoss(example: Example, steps: readonly Step[]): number {
  return steps.reduce((sum, { state, shape }, index) => sum + lossOf(example, index, state, shape), 0);
}

function cheapestRight(example: Example): Step[] | undefined {
  return example.lattice.cheapest((index, state, shape) => (lossOf(example, index, state, shape) > 0 ? Infinity : 0));
}

function train(examples: readonly Example[], epochs: number): void {
  parameters.splice(0, Infinity, ...MODEL.moves, ...MODEL.weights);
  const wordFeatures = new Set([...MODEL.features].flatMap(([name, at]) => (isWordFeature(name) ? [at] : [])));
  const zeros = new Float64Array(COLUMNS.length);
  const delayed = parameters.map((row) => row.map(() => 0));
  const squares = parameters.map((row) => row.map(() => 0));
  // The result is the mean of the numbers over the second half of the steps.
  let turn = 0;
  for (let epoch = 0; epoch < epochs; epoch++) {
    // There are far fewer real and made-up files than generated ones, and they count for more.
    const shown = examples.flatMap((own) =>
      own.kind === "made-up" ? [own, own, own, own] : own.kind === "real" || random() < 0.5 ? [own] : [],
    );
    for (const [, example] of shown.map((own): [number, Example] => [random(), own]).sort((a, b) => a[0] - b[0])) {
      if (epoch >= epochs / 2) turn++;
      const { lattice, kind } = example;
      // An example that was right with room to spare mostly still is.
      if (example.isEasy && random() < (kind === "made-up" ? 0.5 : 0.75)) continue;
      const hidden = kind !== "made-up" && random() < WITHOUT_WORDS ? wordFeatures : new Set<number>();
      for (const feature of hidden) MODEL.weights[feature] = zeros;
      const rival = lattice.cheapest((index, state, shape) => -lossOf(example, index, state, shape)) as Step[];
      const loss = pathLoss(example, rival);
      example.isEasy = loss === 0;
      const right = loss > 0 && cheapestRight(example);
      lattice.forget();
      for (const feature of hidden)
        MODEL.weights[feature] = parameters[MODEL.moves.length + feature] as Float64Array<ArrayBuffer>;
      if (!right) continue;
      const counts = new Map<number, number>();
      countPath(lattice, rival, 1, counts, hidden);
      countPath(lattice, right, -1, counts, hidden);
      // A long file must not outweigh a short one.
      const scale = Math.max(1, Math.hypot(...counts.values()) / 10);
      for (const [key, count] of counts) {
        const [row, column] = [key >> 5, key & 31];
        const slope = count / scale;
        squares[row][column] += slope * slope;
        const step = (STEP * slope) / Math.sqrt(squares[row][column] + 2);
        parameters[row][column] += step;
        delayed[row][column] += step * Math.max(0, turn);
      }
    }
  }
  for (const [at, row] of parameters.entries())
    for (const column of row.keys())
      row[column] = Math.round((row[column] - delayed[at][column] / turn) * 100) / 100 + 0;
}

/** Adds the products of two features that would best mend the readings that are still wrong, or nearly. */
function addPairs(examples: readonly Example[]): void {
  const names = [...MODEL.features.keys()].filter((name) => !name.includes("&"));
  const size = names.length * names.length * COLUMNS.length;
  const [pulls, spreads] = [new Float64Array(size), new Float64Array(size)];
  for (const example of examples) {
    const { lattice } = example;
    const rival = lattice.cheapest((index, state, shape) => -lossOf(example, index, state, shape) / 2) as Step[];
    const right = pathLoss(example, rival) > 0 && cheapestRight(example);
    lattice.forget();
    if (!right) continue;
    const own = new Map<number, number>();
    for (const [steps, sign] of [
      [rival, 1],
      [right, -1],
    ] as const) {
      for (const [index, { state, shape }] of steps.entries()) {
        if (
          !shape ||
          lattice.counts[index] < 1 ||
          (rival[index].state === right[index].state && rival[index].shape === right[index].shape)
        )
          continue;
        const values = lattice.valuesOf(index, shape);
        const present = [...names.keys()].filter((at) => at > 0 && values[at] > 0);
        for (const [a, b] of present.flatMap((one, at) => present.slice(at + 1).map((other) => [one, other]))) {
          for (const column of COLUMNS_OF[STATE_NAMES.indexOf(state)]) {
            const key = (a * names.length + b) * COLUMNS.length + column;
            own.set(key, (own.get(key) ?? 0) + sign * values[a] * values[b]);
          }
        }
      }
    }
    // A long file must not outvote several short ones.
    for (const [key, pull] of own) {
      const vote = Math.max(-1, Math.min(1, pull)) * (example.kind === "made-up" ? 2 : 1);
      pulls[key] += vote;
      spreads[key] += vote * vote;
    }
  }
  const gains = new Float64Array(names.length * names.length);
  for (const [key, pull] of pulls.entries())
    gains[Math.floor(key / COLUMNS.length)] += (pull * pull) / (spreads[key] + 6);
  const uses = names.map(() => 0);
  const wanted = MODEL.pairs.length + PAIRS_A_ROUND;
  for (const key of [...gains.keys()].sort((a, b) => gains[b] - gains[a])) {
    const [a, b] = [Math.floor(key / names.length), key % names.length];
    if (MODEL.pairs.length === wanted) break;
    // Pairs that share a feature mostly mend the same readings.
    if (MODEL.features.has(`${names[a]}&${names[b]}`) || uses[a] + uses[b] > 1) continue;
    uses[a]++;
    uses[b]++;
    MODEL.features.set(`${names[a]}&${names[b]}`, MODEL.weights.length);
    MODEL.pairs.push([MODEL.weights.length, a, b]);
    MODEL.weights.push(new Float64Array(COLUMNS.length));
  }
}

function report(title: string, examples: readonly Example[]): void {
  const wrong = examples.filter((example) => {
    const steps = example.lattice.cheapest(() => 0) as Step[];
    example.lattice.forget();
    // A setting taken for a note, say, changes no table.
    const first = steps.findIndex(
      ({ state, shape }, index) =>
        plainLossOf(example, index, state, shape) > Number(STATES[state].role !== "row" || state === "bareFirst"),
    );
    if (first >= 0 && flags.misses)
      console.log(
        `  ${example.name}:${steps[first].line.start.line} ${example.letters[first]} as ${steps[first].state} ${JSON.stringify(steps[first].shape?.dialect?.delimiter)}: ${steps[first].line.text.slice(0, 70)}`,
      );
    return first >= 0;
  });
  if (examples.length > 0) console.log(`${title}: ${examples.length - wrong.length} of ${examples.length} right`);
}

function writeWeights(): void {
  const cell = (text: string | number): string => (typeof text === "number" ? text.toFixed(2) : text).padStart(6);
  const places = [...STATE_NAMES, "edge", "end"];
  const moves = MODEL.moves.slice(0, END).map((row, from) => {
    const allowed = row.flatMap((cost, to) => (cost < Infinity ? [`${places[to]}: ${cost}`] : []));
    return `  ${places[from]}: { ${allowed.join(", ")} },`;
  });
  const weights = [...MODEL.features].map(
    ([name, at]) =>
      `  ${`${name.includes("&") ? `"${name}"` : name}:`.padEnd(34)}[${[...MODEL.weights[at]].map(cell).join(",")}],`,
  );
  const text = `// Written by bench/layout/fit.ts. Each number is a cost, so a negative one speaks for a reading.

/** What a line pays to follow another. A move that is not listed cannot happen. \`edge\` lies between two tables. */
export const MOVES: Record<string, Record<string, number | undefined> | undefined> = {
${moves.join("\n")}
};

// biome-ignore format: these head the columns of the table below
export const COLUMNS = [
${" ".repeat(36)}${COLUMNS.map((name) => cell(`"${name}"`)).join(",")}] as const;

/** What each feature (features.ts) costs in each part of a table. \`a&b\` is the product of two. */
// biome-ignore format: a table
export const WEIGHTS: Record<string, number[]> = {
${weights.join("\n")}
};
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
  const text =
    seed % 7 === 0 ? `${file.text.split("\n", Number.parseInt(file.roles, 10) + (seed % 3)).join("\n")}\n` : file.text;
  examples.push(...(await examplesOfText({ ...file, text }, `seed ${seed}`, "generated")));
}
for (const label of readLabels<Label & { text: string }>("made-up"))
  examples.push(...(await examplesOfText(label, JSON.stringify(label.text.slice(0, 70)), "made-up")));
const real = readLabels<RealLabel>("real");
const repos = [...new Set(real.map(({ repo }) => repo))].sort();
for (const label of real) {
  const path = join(positionals[0] ?? ".", label.repo, label.path);
  if (!existsSync(path)) throw new Error(`${path} is missing. It is in github.com/${label.repo}, at ${label.commit}.`);
  const isLeftOut = String(repos.indexOf(label.repo) % 5) === flags.fold;
  examples.push(...(await examplesOf(path, label, { name: label.path.replace(/.*\//, ""), kind: "real", isLeftOut })));
}

// The features are those that the code has now, and every number starts at zero.
const { lines } = examples[0].lattice;
const names = featuresOf(lines, 0, shapeOf(lines, undefined), true).flatMap(Object.keys);
MODEL.features = new Map(names.map((name, at) => [name, at]));
MODEL.weights = names.map(() => new Float64Array(COLUMNS.length));
MODEL.moves = MODEL.moves.map((row) => row.map((cost) => (cost < Infinity ? 0 : cost)));
MODEL.pairs = [];

// While all numbers are zero, a right reading costs something only if it goes against a rule. No weights could mend that.
const training = examples.filter((example) => {
  const isPossible = cheapestRight(example) && example.lattice.cost === 0;
  example.lattice.forget();
  if (!isPossible && flags.misses) console.log(`  The rules forbid the roles of ${example.name}.`);
  return isPossible && !example.isLeftOut;
});
for (let round = 0; round < PAIR_ROUNDS; round++) {
  train(training, 2);
  addPairs(training);
}
train(training, EPOCHS);
for (const kind of ["generated", "made-up", "real"])
  report(
    kind,
    examples.filter((example) => example.kind === kind && !example.isLeftOut),
  );
report(
  "real, from repositories that were left out",
  examples.filter(({ isLeftOut }) => isLeftOut),
);
if (flags.fold === undefined) writeWeights();

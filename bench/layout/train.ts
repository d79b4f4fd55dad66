// Trains the model's numbers in place: a structured support vector machine, with one small hidden layer, by RMSProp.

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
} from "../../jobs/layout/path.ts";
import type { Shape } from "../../jobs/layout/shapes.ts";
import { COLUMNS } from "../../jobs/layout/weights.ts";
import { seeded, shuffled } from "../random.ts";
import type { Example } from "./examples.ts";
import { cheapestRight, lossOf } from "./judge.ts";
import { isWordFeature } from "./lexicon.ts";

const EPOCHS = 60;
/** The first step of each number. Its later ones shrink as it is moved more often, so rare features catch up. */
const STEP = 0.2;
const LAST_ROUNDS = 20;
/** The leads that a mend keeps, for each unit of loss, and the lead that it gives to a file that was wrong. */
const LEADS = [1.5, 1, 0.7, 0.4, 0.2, 0.05];
const MENDED_LEAD = 0.3;
const WORDLESS_ROUNDS = 10;
const WORDLESS_LEAD = 0.6;
const BLEND_COUNT = 24;
const NO_WEIGHTS = new Float64Array();
/** How much of a number's earlier moves is remembered at each further one. */
const MEMORY = 0.993;
/** How hard each number is pulled back when it is moved. */
const DECAY = 0.01;
/** How often a feature is hidden from an example, so that no reading rests on one alone. */
const WITHOUT_FEATURE = 0.04;
/** How often an example is shown without the lexicon's features, so that structure alone learns to carry it. */
const WITHOUT_WORDS = 0.3;

const random = seeded(2);

/** Lines deep within a run follow the line above, so they are no further mistakes. */
function judgedLossOf(example: Example, index: number, state: State, shape?: Shape): number {
  return example.lattice.areInner[index] ? 0 : lossOf(example, index, state, shape);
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
  return steps.reduce((sum, { state, shape }, index) => sum + judgedLossOf(example, index, state, shape), 0);
}

/** Blends start at random, or they would all stay the same. */
export function reset(spread: number): void {
  const row = (length: number, from: number): Float64Array<ArrayBuffer> =>
    Float64Array.from({ length }, (_, at) => (at < from ? 0 : (random() - 0.5) * spread));
  MODEL.weights = [...MODEL.features].map(() => row(COLUMNS.length + BLEND_COUNT, COLUMNS.length));
  MODEL.blends = Array.from({ length: BLEND_COUNT }, () => row(COLUMNS.length, 0));
  MODEL.moves = MODEL.moves.map((own) => own.map((cost) => (cost < Infinity ? 0 : cost)));
}

interface Learner {
  /** Moves the numbers, unless every wrong reading costs `margin` times its loss more. Returns whether it did. */
  learn(example: Example, margin: number, pace: number, areHidden?: readonly boolean[], turn?: number): boolean;
  numbers: (number[] | Float64Array)[];
  /** Each number's steps, each times its turn, which give its mean over the turns. */
  sums: (number[] | Float64Array)[];
}

/** The cheapest reading once each mistake is `margin` times its loss cheaper. */
function rivalOf(example: Example, margin: number): Step[] {
  return example.lattice.cheapest((...at) => -judgedLossOf(example, ...at) * margin) as Step[];
}

/** A number that is moved is also pulled towards its place in `anchors`. */
function createLearner(anchors = rowsOf(zeros())): Learner {
  const { weights } = MODEL;
  const slopes = zeros();
  const [numbers, slopeRows, squares, sums] = [MODEL, slopes, zeros(), zeros()].map(rowsOf);

  function learn(
    example: Example,
    margin: number,
    pace: number,
    areHidden: readonly boolean[] = [],
    turn = 0,
  ): boolean {
    const { lattice } = example;
    MODEL.weights = weights.map((row, at) => (areHidden[at] ? NO_WEIGHTS : row));
    const rival = rivalOf(example, margin);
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
        const step =
          (pace * (slope - DECAY * (numbers[row][column] - anchors[row][column]))) /
          Math.sqrt(squares[row][column] + 2);
        numbers[row][column] += step;
        sums[row][column] += step * turn;
        own[column] = 0;
      }
    }
    return true;
  }

  return { learn, numbers, sums };
}

function roundNumbers(): void {
  for (const row of rowsOf(MODEL))
    for (const column of row.keys()) row[column] = Math.round(row[column] * 100) / 100 + 0;
}

export function train(examples: readonly Example[]): void {
  reset(0.5);
  const { learn, numbers, sums } = createLearner();
  const areWords = [...MODEL.features.keys()].map(isWordFeature);
  let turn = 0;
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
    for (const example of shuffled(shown, random)) {
      if (epoch >= EPOCHS / 2) turn++;
      // An example that was right with room to spare mostly still is.
      if (easy.has(example) && random() < 0.6) continue;
      const isMadeUp = example.kind === "made-up";
      const hidesWords = random() < WITHOUT_WORDS;
      const areHidden = isMadeUp ? [] : areWords.map((isWord) => (isWord && hidesWords) || random() < WITHOUT_FEATURE);
      easy[learn(example, isMadeUp ? 1.3 : 1, STEP, areHidden, turn) ? "delete" : "add"](example);
    }
  }
  // The mean of the numbers over the second half of the steps is steadier than their last values.
  for (const [at, row] of numbers.entries()) for (const column of row.keys()) row[column] -= sums[at][column] / turn;
  // Small steps then mend what is still wrong, last of all among the made-up files, which the tests hold.
  for (let round = 0, isMoved = true; isMoved && round < LAST_ROUNDS * 3; round++) {
    const shown = examples.filter(({ kind }) => kind === "made-up" || (kind === "real" && round < LAST_ROUNDS));
    isMoved =
      shuffled(shown, random).filter((example) => learn(example, example.kind === "real" ? 0.3 : 0.9, STEP / 5))
        .length > 0;
  }
  roundNumbers();
}

/**
 * Takes small steps until the made-up files are right, or the real ones too. Every file that was right keeps the lead
 * that it had over its wrong readings, so that files like it, which no label covers, keep their readings too. With
 * `isWordless`, the first rounds also show the generated files without the lexicon's features, so that structure learns
 * what words told.
 */
export function mend(examples: readonly Example[], withReal: boolean, isWordless: boolean): void {
  const { learn } = createLearner(rowsOf(MODEL).map((row) => row.slice()));
  const areWords = [...MODEL.features.keys()].map(isWordFeature);
  const leadOf = (example: Example): number | undefined =>
    LEADS.find((lead) => pathLoss(example, rivalOf(example, lead / 0.8)) === 0) ??
    (example.kind === "made-up" || (withReal && example.kind === "real") ? MENDED_LEAD : undefined);
  const held = examples.flatMap((example) => [leadOf(example) ?? []].flat().map((lead) => ({ example, lead })));
  const wordlessRounds = isWordless ? WORDLESS_ROUNDS : 0;
  for (let round = 0; round < wordlessRounds + LAST_ROUNDS * 2; round++) {
    for (const example of round < wordlessRounds ? shuffled(examples, random) : [])
      if (example.kind === "generated") learn(example, WORDLESS_LEAD, STEP / 10, areWords);
    const moved = shuffled(held, random).filter(({ example, lead }) => learn(example, lead, STEP / 20));
    if (moved.length === 0 && round >= wordlessRounds) break;
  }
  roundNumbers();
}

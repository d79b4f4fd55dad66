// The model: every line takes one state, and the reading of a file is its cheapest path through them (Viterbi).

import type { Dialect } from "../formats/delimited/tokenizer.ts";
import type { GivenRole } from "../options.ts";
import { dialectsOf } from "./dialects.ts";
import { featuresOf, type Window } from "./features.ts";
import type { Given } from "./given.ts";
import { type Line, Look } from "./line.ts";
import { innerLines, proposeShapes, type Shape, valueRuns } from "./shapes.ts";
import type { Totals } from "./totals.ts";
import { BLENDS, COLUMNS, MOVES, WEIGHTS } from "./weights.ts";

/** Each state's role, and the columns of weights that add up to its cost. A line outside all tables costs nothing. */
export const STATES = {
  outside: { role: "note", columns: [] },
  /** Names above the names, such as a channel's above its X and Y. */
  group: { role: "names", columns: ["group"] },
  unitsAbove: { role: "units", columns: ["units"] },
  names: { role: "names", columns: ["names"] },
  moreNames: { role: "names", columns: ["more"] },
  units: { role: "units", columns: ["units"] },
  setting: { role: "setting", columns: ["setting"] },
  /** A rule or a mark between the header and the rows. */
  gap: { role: "note", columns: ["gap"] },
  firstRow: { role: "row", columns: ["row", "first"] },
  row: { role: "row", columns: ["row"] },
  aside: { role: "note", columns: ["aside"] },
  /** The same three in a table that has no header. */
  bareFirst: { role: "row", columns: ["row", "first", "bare", "start"] },
  bareRow: { role: "row", columns: ["row", "bare"] },
  bareAside: { role: "note", columns: ["aside"] },
  summary: { role: "summary", columns: ["summary"] },
} satisfies Record<string, { role: GivenRole; columns: (typeof COLUMNS)[number][] }>;

export type State = keyof typeof STATES;

/** A line's place on a path. */
export interface Step {
  line: Line;
  state: State;
  role: GivenRole;
  shape?: Shape;
  /** It begins a table, or stands outside. */
  isStart: boolean;
}

/** What else a line costs in a state: Infinity where the options rule it out. */
export type Surcharge = (index: number, state: State, shape?: Shape) => number;

/** The cheapest way to have a line in a state, which is given by its place in `STATE_NAMES`. */
interface Node {
  state: number;
  shape?: Shape;
  cost: number;
  previous?: Node;
  isStart: boolean;
}

/** A table whose path has become this much dearer than the best is given up. */
const BEAM = 50;
/** Values are conserved. This is what it costs to break that rule, so that only the `read` options do. */
const LOST_VALUES = 30;
export const STATE_NAMES = Object.keys(STATES) as State[];
/** In the costs of moves: between two tables or outside lines, and the end of the file. */
export const [EDGE, END] = [STATE_NAMES.length, STATE_NAMES.length + 1];
export const COLUMNS_OF = STATE_NAMES.map((state) => STATES[state].columns.map((name) => COLUMNS.indexOf(name)));
const ROLES = STATE_NAMES.map((state) => STATES[state].role);
const PLACES = [...STATE_NAMES, "edge", "end"];

/** The fitted numbers, in the form that the search reads. */
export const MODEL = {
  features: new Map(Object.keys(WEIGHTS).map((name, at) => [name, at])),
  weights: Object.values(WEIGHTS).map((row) => Float64Array.from(row)),
  blends: BLENDS.map((row) => Float64Array.from(row)),
  moves: PLACES.map((from) => PLACES.map((to) => MOVES[from]?.[to] ?? Infinity)),
};
const INCOMING = STATE_NAMES.map((_, to) => [...STATE_NAMES.keys()].filter((from) => MODEL.moves[from][to] < Infinity));
/** The place of the feature `plainRow`. */
const PLAIN_ROW = 0;
const SUMS = new Float64Array(256);

/** A window with the tables that may begin at each of its lines. */
export class Lattice implements Window {
  readonly lines: readonly Line[];
  readonly isLast: boolean;
  readonly carried?: Totals;
  /** These lines lie deep within a run of like ones, and take the state of the line above at no cost. */
  readonly areInner: readonly boolean[];
  /** What the cheapest path costs. */
  cost = 0;
  private readonly starting: Set<Shape>[];
  private readonly areValues: readonly boolean[];
  private readonly terms: Map<Shape, number[]>[];

  /** The lines begin with the last rows of `open`, if a table is. `dialect` has cut them already. */
  constructor(
    lines: Line[],
    dialect: Dialect | undefined,
    given: Given,
    isLast: boolean,
    open?: { shape: Shape; totals: Totals },
  ) {
    // A blank line after every line is only a doubled line end, and parts nothing.
    if (lines.length > 3 && lines.every((line, at) => at === 0 || line.afterBlank))
      for (const line of lines) line.afterBlank = false;
    const { delimiter, headerRow, roles } = given.options;
    const dialects = dialect ? dialectsOf(lines, dialect, delimiter) : [undefined];
    this.lines = lines;
    this.isLast = isLast;
    this.carried = open?.totals;
    this.starting = proposeShapes(lines, dialects, headerRow !== undefined || roles !== undefined);
    if (open) this.starting[0] = new Set([open.shape]);
    this.areInner = innerLines(lines, [dialect, ...dialects], given.bounds);
    this.areValues = valueRuns(lines, this.areInner);
    this.terms = lines.map(() => new Map());
  }

  /** For each feature that is not zero, its place in the model and then its value. */
  termsOf(index: number, shape: Shape): number[] {
    let terms = this.terms[index].get(shape);
    if (terms) return terms;
    terms = [];
    for (const features of featuresOf(this, index, shape))
      for (const name in features) if (features[name]) terms.push(MODEL.features.get(name) as number, +features[name]);
    this.terms[index].set(shape, terms);
    return terms;
  }

  /** The cheapest path, or undefined if the surcharges leave none. */
  cheapest(given: Surcharge): Step[] | undefined {
    // A line in a run of values is no note.
    const surcharge: Surcharge = (index, state, shape) =>
      given(index, state, shape) + (this.areValues[index] && STATES[state].role === "note" ? LOST_VALUES / 3 : 0);
    let nodes: Node[] = [];
    for (const index of this.lines.keys()) {
      if (index > 0 && nodes.length === 0) return undefined;
      nodes = this.areInner[index] ? this.carryOn(index, nodes, surcharge) : this.advance(index, nodes, surcharge);
    }
    let last: Node | undefined;
    this.cost = Infinity;
    for (const node of nodes) {
      const cost = node.cost + (this.isLast ? Math.min(...MODEL.moves[node.state].slice(EDGE)) : 0);
      if (cost < this.cost) [this.cost, last] = [cost, node];
    }
    const steps: Step[] = [];
    for (let node = last, at = this.lines.length - 1; node; node = node.previous, at--) {
      const { state, shape, isStart } = node;
      steps.push({ line: this.lines[at], state: STATE_NAMES[state], role: ROLES[state], shape, isStart });
    }
    return last && steps.reverse();
  }

  private carryOn(index: number, above: readonly Node[], surcharge: Surcharge): Node[] {
    return above.flatMap((previous) => {
      const { state, shape } = previous;
      const mayLast = !shape || (/row|note/.test(ROLES[state]) && MODEL.moves[state][state] < Infinity);
      const cost = previous.cost + surcharge(index, STATE_NAMES[state], shape);
      return mayLast && cost < Infinity ? [{ state, shape, cost, previous, isStart: !shape }] : [];
    });
  }

  private advance(index: number, above: readonly Node[], surcharge: Surcharge): Node[] {
    const bound = above.reduce((least, { cost }) => Math.min(least, cost), Infinity) + BEAM;
    const tables = new Map<Shape | undefined, Node[]>([[undefined, []]]);
    let atEdge = index === 0 ? 0 : Infinity;
    let closing: Node | undefined;
    for (const node of above) {
      const cost = node.cost + this.moveCost(index, node, EDGE);
      if (cost < atEdge) [atEdge, closing] = [cost, node];
      if (!node.shape || node.cost > bound) continue;
      if (!tables.has(node.shape)) tables.set(node.shape, []);
      (tables.get(node.shape) as Node[])[node.state] = node;
    }
    for (const shape of this.starting[index]) if (!tables.has(shape)) tables.set(shape, []);
    const nodes: Node[] = [];
    for (const [shape, earlier] of tables) {
      const opening = !shape || this.starting[index].has(shape) ? atEdge : Infinity;
      let costs: Float64Array | undefined;
      for (let state = shape ? 1 : 0; state < (shape ? EDGE : 1); state++) {
        let cost = opening + (index === 0 && this.carried && ROLES[state] === "row" ? 0 : MODEL.moves[EDGE][state]);
        let previous: Node | undefined;
        for (const from of INCOMING[state]) {
          const other = earlier[from] ? earlier[from].cost + this.moveCost(index, earlier[from], state) : Infinity;
          if (other >= cost) continue;
          cost = other;
          previous = earlier[from];
        }
        if (cost < Infinity) cost += surcharge(index, STATE_NAMES[state], shape);
        if (cost === Infinity) continue;
        costs ??= shape && this.costsOf(index, shape);
        for (const column of COLUMNS_OF[state]) cost += (costs as Float64Array)[column];
        nodes.push({ state, shape, cost, previous: previous ?? closing, isStart: !previous });
      }
    }
    return nodes;
  }

  /** A line that plainly continues the rows above it is a row, as the sieve has it. Below labels it may be a summary. */
  private moveCost(index: number, { state, shape }: Node, to: number): number {
    const cost = MODEL.moves[state][to];
    if (!shape || ROLES[state] !== "row" || ROLES[to] === "row" || this.lines[index].afterBlank) return cost;
    if (ROLES[to] === "summary" && shape.looks[shape.first] === Look.WORD) return cost;
    return this.termsOf(index, shape)[0] === PLAIN_ROW ? cost + LOST_VALUES : cost;
  }

  /**
   * What a line costs in each column of the weights, and then the value of each blend. A blend is a weighted sum of
   * features that counts only above zero, so it can stand for several things at once. Valid until the next call.
   */
  costsOf(index: number, shape: Shape): Float64Array {
    const terms = this.termsOf(index, shape);
    SUMS.fill(0, 0, COLUMNS.length + MODEL.blends.length);
    for (let at = 0; at < terms.length; at += 2) addTo(SUMS, MODEL.weights[terms[at]], terms[at + 1]);
    for (let at = 0; at < MODEL.blends.length; at++)
      if (SUMS[COLUMNS.length + at] > 0) addTo(SUMS, MODEL.blends[at], SUMS[COLUMNS.length + at]);
    return SUMS;
  }
}

export function addTo(sums: Float64Array, row: Float64Array, factor: number): void {
  for (let at = 0; at < row.length; at++) sums[at] += row[at] * factor;
}

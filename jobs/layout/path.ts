// The model: every line takes one state, and the reading of a file is its cheapest path through them (Viterbi).

import type { GivenRole } from "../options.ts";
import { featuresOf } from "./features.ts";
import { type Line, Look } from "./line.ts";
import { type Shape, valueRuns } from "./shapes.ts";
import { COLUMNS, MOVES, WEIGHTS } from "./weights.ts";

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
  shape?: Shape;
  /** It begins a table, or stands outside. */
  isStart: boolean;
}

/** What else a line costs in a state: Infinity where the options rule it out. */
export type Surcharge = (index: number, state: State, shape?: Shape) => number;

interface Node {
  /** Its place in `STATE_NAMES`. */
  state: number;
  shape?: Shape;
  own: number;
  /** The cheapest way up to and including it, and on from it. */
  before: number;
  after: number;
  previous?: Node;
  next?: Node;
  isStart: boolean;
  nextIsStart: boolean;
}

/** A table whose path has become this much dearer than the best is given up. */
const BEAM = 50;
/** The cost of what only the `read` options may bring about. */
const AGAINST_THE_RULES = 30;
export const STATE_NAMES = Object.keys(STATES) as State[];
/** In the costs of moves: between two tables or outside lines, and the end of the file. */
export const [EDGE, END] = [STATE_NAMES.length, STATE_NAMES.length + 1];
export const COLUMNS_OF = STATE_NAMES.map((state) => STATES[state].columns.map((name) => COLUMNS.indexOf(name)));
const IS_ROW = STATE_NAMES.map((state) => STATES[state].role === "row");
const IS_NOTE = STATE_NAMES.map((state) => STATES[state].role === "note");
const IS_NAMES = STATE_NAMES.map((state) => STATES[state].role === "names");
const BARE_ROW = STATE_NAMES.indexOf("bareRow");
const BARE = COLUMNS.indexOf("bare");
const PLACES = [...STATE_NAMES, "edge", "end"];

/** The fitted numbers, in the form that the search reads. */
export const MODEL = {
  features: new Map(Object.keys(WEIGHTS).map((name, at) => [name, at])),
  weights: Object.values(WEIGHTS).map((row) => Float64Array.from(row)),
  /** A feature named `a&b` is the product of two others. Each is here by its place, with theirs. */
  pairs: Object.keys(WEIGHTS).flatMap((name, at, names) =>
    name.includes("&") ? [[at, ...name.split("&").map((own) => names.indexOf(own))]] : [],
  ),
  moves: PLACES.map((from) => PLACES.map((to) => MOVES[from]?.[to] ?? Infinity)),
};
const NO_NODES: (Node | undefined)[] = STATE_NAMES.map(() => undefined);
const INCOMING = STATE_NAMES.map((_, to) => [...STATE_NAMES.keys()].filter((from) => MODEL.moves[from][to] < Infinity));

/** A feature that is not zero is kept as one number: its place in the model times this, plus its value in hundredths. */
const TERM = 128;
const VALUES = new Float64Array(256);
const COSTS = new Float64Array(COLUMNS.length);
/** The places of the two features that the rules ask about. */
const [PLAIN_ROW, MAY_NAME] = [1, 2];
const MISFITS = MODEL.features.get("misfits") as number;

/** Some lines, with the tables that may begin at each. `isLast` says that no lines follow them. */
export class Lattice {
  readonly lines: readonly Line[];
  readonly isLast: boolean;
  isCarried = false;
  /** The lines must hold a table, so prose may be one. */
  isForced = false;
  private readonly starting: readonly Set<Shape>[];
  /** How much each line counts as a row. */
  readonly counts: readonly number[];
  private readonly areValues: readonly boolean[];
  private readonly terms: Map<Shape, number[]>[];
  /** For each line and each shape, the node of each state. */
  private layers: Map<Shape | undefined, (Node | undefined)[]>[] = [];
  /** What the cheapest path costs. */
  cost = 0;

  constructor(lines: readonly Line[], starting: readonly Set<Shape>[], counts: readonly number[], isLast: boolean) {
    this.lines = lines;
    this.counts = counts;
    this.areValues = valueRuns(lines);
    this.starting = starting;
    this.isLast = isLast;
    this.terms = lines.map(() => new Map());
  }

  private termsOf(index: number, shape: Shape): number[] {
    let terms = this.terms[index].get(shape);
    if (terms) return terms;
    terms = [];
    for (const features of featuresOf(this.lines, index, shape, this.isLast))
      for (const name in features)
        if (features[name]) terms.push((MODEL.features.get(name) as number) * TERM + Math.round(+features[name] * 100));
    this.terms[index].set(shape, terms);
    return terms;
  }

  /** The value of each of the model's features. It is valid until the next call. */
  valuesOf(index: number, shape: Shape): Float64Array {
    const terms = this.termsOf(index, shape);
    VALUES.fill(0);
    for (const term of terms) VALUES[Math.floor(term / TERM)] = (term % TERM) / 100;
    for (const pair of MODEL.pairs) VALUES[pair[0]] = VALUES[pair[1]] * VALUES[pair[2]];
    return VALUES;
  }

  /** The cheapest path, or undefined if the surcharges leave none. */
  cheapest(surcharge: Surcharge): Step[] | undefined {
    this.layers = [];
    for (const index of this.lines.keys()) this.layers.push(this.layerAt(index, surcharge));
    const last = this.layers.length - 1;
    const [cost, end] = this.least(last, (node) => {
      node.after = this.isLast ? Math.min(MODEL.moves[node.state][END], MODEL.moves[node.state][EDGE]) : 0;
      return node.before + node.after;
    });
    this.cost = cost;
    return end && this.pathThrough(last, end);
  }

  /** Frees what `runnerUp` would need. */
  forget(): void {
    this.layers = [];
  }

  /** After `cheapest`: the cheapest path that has a line in a state that `differs`, if it costs less than `margin` more. */
  runnerUp(differs: (index: number, state: State, shape?: Shape) => boolean, margin: number): Step[] | undefined {
    const { moves } = MODEL;
    let [best, found]: [number, [number, Node]?] = [this.cost + margin];
    for (let index = this.layers.length - 1; index >= 0; index--) {
      const [onward, opening] = this.least(index + 1, (node) => moves[EDGE][node.state] + node.own + node.after);
      for (const [shape, nodes] of this.layers[index]) {
        const following = this.layers[index + 1]?.get(shape) ?? [];
        for (const node of nodes) {
          if (!node) continue;
          if (opening)
            [node.after, node.next, node.nextIsStart] = [this.moveCost(index + 1, node, EDGE) + onward, opening, true];
          for (const next of following) {
            const cost = next ? this.moveCost(index + 1, node, next.state) + next.own + next.after : Infinity;
            if (cost < node.after) [node.after, node.next, node.nextIsStart] = [cost, next, false];
          }
          if (node.before + node.after < best && differs(index, STATE_NAMES[node.state], shape))
            [best, found] = [node.before + node.after, [index, node]];
        }
      }
    }
    return found && this.pathThrough(...found);
  }

  private layerAt(index: number, surcharge: Surcharge): Map<Shape | undefined, (Node | undefined)[]> {
    const { moves } = MODEL;
    const above = this.layers[index - 1];
    const [bound] = this.least(index - 1, (node) => node.before + BEAM);
    const [atEdge, closing] = above
      ? this.least(index - 1, (node) => node.before + this.moveCost(index, node, EDGE))
      : [0];
    const layer = new Map<Shape | undefined, (Node | undefined)[]>();
    for (const shape of new Set([undefined, ...(above?.keys() ?? []), ...this.starting[index]])) {
      const earlier = above?.get(shape) ?? NO_NODES;
      const nodes = NO_NODES.slice();
      let isAlive = false;
      const opening = !shape || this.starting[index].has(shape) ? atEdge : Infinity;
      let costs: Float64Array | undefined;
      for (let state = shape ? 1 : 0; state < (shape ? EDGE : 1); state++) {
        // The first line may be a row of a table that began before these lines.
        let before = opening + (index === 0 && this.isCarried && IS_ROW[state] ? 0 : moves[EDGE][state]);
        let previous: Node | undefined;
        for (const from of INCOMING[state]) {
          const node = earlier[from];
          const cost = node && node.before <= bound ? node.before + this.moveCost(index, node, state) : Infinity;
          if (cost >= before) continue;
          before = cost;
          previous = node;
        }
        let own = before < Infinity ? surcharge(index, STATE_NAMES[state], shape) : Infinity;
        if (own === Infinity) continue;
        costs ??= shape && this.costsOf(index, shape);
        const count = IS_ROW[state] ? this.counts[index] : 1;
        // No table begins deep within a run of like lines.
        if (shape && this.counts[index] < 1 && !(previous && IS_ROW[state])) own += AGAINST_THE_RULES;
        // Numbers that are like the rows below them, and no series, name nothing.
        if (
          shape &&
          IS_NAMES[state] &&
          VALUES[PLAIN_ROW] === 1 &&
          VALUES[MAY_NAME] === 0 &&
          shape.looks[shape.first] !== Look.WORD
        )
          own += AGAINST_THE_RULES;
        // With no header to hold them together, rows that have become wider or narrower for good are another table.
        if (
          shape?.dialect &&
          state === BARE_ROW &&
          this.counts[index] < 1 &&
          !shape.kinds &&
          this.lines[index].cells(shape.dialect).texts.length !== shape.count
        )
          own += AGAINST_THE_RULES / 10;
        if (shape && IS_NAMES[state] && this.isOneBadCell(index, shape)) own += AGAINST_THE_RULES / 3;
        // Nor does a line that begins with a number and has words just where the rows have them.
        if (
          shape &&
          IS_NAMES[state] &&
          VALUES[MISFITS] === 0 &&
          shape.looks.includes(Look.WORD) &&
          shape.looks[0] === Look.NUMBER &&
          this.lines[index].cells(shape.dialect).looks[0] === Look.NUMBER
        )
          own += AGAINST_THE_RULES;
        if (this.areValues[index] && IS_NOTE[state]) own += AGAINST_THE_RULES / 3;
        for (const column of COLUMNS_OF[state]) own += (costs as Float64Array)[column] * count;
        isAlive = true;
        nodes[state] = {
          state,
          shape,
          own,
          before: before + own,
          after: Infinity,
          previous: previous ?? closing,
          next: undefined,
          isStart: !previous,
          nextIsStart: false,
        };
      }
      if (isAlive) layer.set(shape, nodes);
    }
    return layer;
  }

  /** Where one column holds values and the others words, a word in it makes a bad row, unless it repeats a header. */
  private isOneBadCell(index: number, shape: Shape): boolean {
    const { afterBlank, text } = this.lines[index];
    if (index < 3 || afterBlank || shape.valueColumns !== 1 || shape.used < 2) return false;
    const isRow = (at: number): boolean => this.terms[at].get(shape)?.[1] === PLAIN_ROW * TERM + 100;
    const above = this.lines[index - 1];
    const isSecond = !above.afterBlank && above.cells(shape.dialect).extent === shape.looks.length;
    if (!isRow(index - 1) && !(isSecond && isRow(index - 2))) return false;
    return !this.lines.some((line, at) => at < index && line.text === text);
  }

  /** Values are conserved: a line that is plainly a row of the table above it stays in that table, as the sieve has it. */
  private moveCost(index: number, { state, shape }: Node, to: number): number {
    const cost = MODEL.moves[state][to];
    if (!shape || !IS_ROW[state] || IS_ROW[to]) return cost;
    if (STATE_NAMES[to] === "summary" && shape.looks[shape.first] === Look.WORD) {
      // Under `Inj 11`, `Mean` may be a summary, but `Inj 12` is none.
      const [above, own] = [index - 1, index].map((at) => this.lines[at].cells(shape.dialect));
      if (own.styles[shape.first] !== above.styles[shape.first] || !/\d/.test(own.texts[shape.first])) return cost;
    }
    const isPlain = !this.lines[index].afterBlank && this.termsOf(index, shape)[1] === PLAIN_ROW * TERM + 100;
    return isPlain ? cost + AGAINST_THE_RULES : cost;
  }

  /** What a line costs in each column of the weights. It is valid until the next call. */
  private costsOf(index: number, shape: Shape): Float64Array {
    const { weights } = MODEL;
    const values = this.valuesOf(index, shape);
    COSTS.fill(0);
    for (let feature = 0; feature < weights.length; feature++) {
      const value = values[feature];
      if (value === 0) continue;
      const row = weights[feature];
      for (let column = 0; column < row.length; column++) COSTS[column] += row[column] * value;
    }
    // However many rows there are, they are no reason to do without a header. Nor is a line of prose.
    if (this.counts[index] < 1 || (!this.isForced && shape.looks.length === 1 && shape.valueColumns === 0))
      COSTS[BARE] = Math.max(COSTS[BARE], 0);
    return COSTS;
  }

  /** The node of a line for which `costOf` is least, and that cost. */
  private least(index: number, costOf: (node: Node) => number): [number, Node?] {
    let best = Infinity;
    let found: Node | undefined;
    for (const nodes of this.layers[index]?.values() ?? []) {
      for (const node of nodes) {
        const cost = node ? costOf(node) : Infinity;
        if (cost >= best) continue;
        best = cost;
        found = node;
      }
    }
    return [best, found];
  }

  private pathThrough(index: number, node: Node): Step[] {
    const stepOf = ({ state, shape }: Node, at: number, isStart: boolean): Step => ({
      line: this.lines[at],
      state: STATE_NAMES[state],
      shape,
      isStart,
    });
    const steps = new Array<Step>(this.lines.length);
    for (let at = index, own: Node | undefined = node; own; own = own.previous, at--)
      steps[at] = stepOf(own, at, own.isStart);
    for (let at = index + 1, own = node; own.next; own = own.next, at++)
      steps[at] = stepOf(own.next, at, own.nextIsStart);
    return steps;
  }
}

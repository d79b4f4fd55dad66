// A column is what most of its cells are. The others are its odd cells, which keep their text in a column beside it.
import { Trait } from "../../../table/traits.ts";
import { namesAnIdentifier } from "../../../table/union/identity.ts";
import { commonUnit, parseUnit } from "../../../table/units.ts";
import type { Census, Sort } from "./census.ts";
import type { Kind } from "./type-rules.ts";

/** What a column holds. */
export interface Content {
  /** Absent until a cell shows it. */
  kind?: Kind;
  /** The unit of its numbers. A cell with another prefix is converted to it. */
  unit?: string;
  /** The unit is known only from the cells, so a number that lacks it is an odd cell. */
  needsUnit?: boolean;
}

/** What is known of a column. */
export interface Ballot {
  name: string;
  census: Census;
  traits: number;
  /** The unit that its name or the header gives. */
  statedUnit?: string;
  /** The units of its cells, as written. */
  spellings: readonly string[];
}

/** Cells that hint at another meaning of the whole column are taken for slips only up to this share. */
const MOST_RIVALS = 0.05;
const HAS_DECIMALS = Trait.FRACTION | Trait.LONE_POINT | Trait.LONE_COMMA;

/** The sort under which a column's values are counted. */
export function sortOfValues({ kind, unit, needsUnit }: Content): Sort {
  return needsUnit ? `unit ${parseUnit(unit as string)?.base}` : (kind as Exclude<Kind, "text">);
}

function isQuantity(sort: Sort): boolean {
  return sort.startsWith("unit ");
}

/** The sort that a cell votes for, given the rest of its column. Cells that stand in for a number do not vote. */
function voteOf(sort: Sort, { census, statedUnit }: Ballot): Sort | undefined {
  if (sort === "bound" || sort === "no reading" || sort === "zero") return undefined;
  const base = /^(?:unit|perhaps) (.*)/.exec(sort)?.[1];
  if (base === undefined) return sort === "clock" || sort === "duration" || sort === "time of day" ? "code" : sort;
  if (statedUnit !== undefined && parseUnit(statedUnit)?.base === base) return "number";
  return census[`unit ${base}`] ? `unit ${base}` : "code";
}

function votesOf(ballot: Ballot): Map<Sort, number> {
  const votes = new Map<Sort, number>();
  for (const [sort, count] of Object.entries(ballot.census) as [Sort, number][]) {
    const vote = voteOf(sort, ballot);
    if (vote) votes.set(vote, (votes.get(vote) ?? 0) + count);
  }
  const { zero = 0 } = ballot.census;
  const takesZeros = votes.has("number") ? "number" : ([...votes.keys()].find(isQuantity) ?? "number");
  return zero > 0 ? votes.set(takesZeros, (votes.get(takesZeros) ?? 0) + zero) : votes;
}

/** Whether cells of this sort suggest that the column is not what its majority looks like. */
function isRival(sort: Sort, winner: Sort, { traits }: Ballot): boolean {
  if (sort === "contradiction") return true;
  if (winner !== "number" && !isQuantity(winner)) return false;
  // Whole numbers among codes are part numbers that happen to lack a letter.
  return sort === "number" || isQuantity(sort) || (sort === "code" && winner === "number" && !(traits & HAS_DECIMALS));
}

function contentOf(winner: Sort, { statedUnit, spellings }: Ballot): Content {
  if (winner === "time" || winner === "bool") return { kind: winner };
  if (winner === "number") return { kind: "number", unit: statedUnit };
  const own = spellings.filter((spelling) => `unit ${parseUnit(spelling)?.base}` === winner);
  return own.length > 0 ? { kind: "number", unit: commonUnit(own), needsUnit: true } : { kind: "text" };
}

/** What most of a column's cells are, and whether any is something else. */
export function majorityOf(ballot: Ballot): Content & { hasOddCells?: boolean } {
  const { census, name, statedUnit, traits } = ballot;
  const sorts = Object.keys(census) as Sort[];
  // Most columns are of one sort, and need no count.
  if (sorts.length === 1 && (sorts[0] === "number" || sorts[0] === "time" || sorts[0] === "bool"))
    return contentOf(sorts[0], ballot);
  if (sorts.every((sort) => sort === "word" || sort === "code"))
    return traits & Trait.TEXT || sorts.length > 0 ? { kind: "text" } : {};
  const votes = [...votesOf(ballot)].sort(([, a], [, b]) => b - a);
  if (votes.length === 0) {
    if (census["no reading"]) return { kind: "number", unit: statedUnit, hasOddCells: true };
    return { kind: "text" };
  }
  const [[winner, count], ...others] = votes;
  const sum = (some: [Sort, number][]): number => some.reduce((total, [, more]) => total + more, 0);
  const rivals = sum(others.filter(([sort]) => isRival(sort, winner, ballot)));
  if (count <= sum(others) || rivals > sum(votes) * MOST_RIVALS) return { kind: "text" };
  const isMeasure = winner === "number" ? others.length > 0 : isQuantity(winner);
  if (isMeasure && namesAnIdentifier(name)) return { kind: "text" };
  const hasOddCells = others.length > 0 || Boolean(census.bound || census["no reading"]);
  return { hasOddCells, ...contentOf(winner, ballot) };
}

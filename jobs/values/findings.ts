import { counted, type Finding, quote, UserError } from "../../table/errors.ts";
import { MAX_COLUMNS } from "../../table/schema.ts";
import { Trait } from "../../table/traits.ts";
import { parseUnit } from "../../table/units.ts";
import { mentionsZone } from "../../table/zone.ts";
import type { Pair } from "../layout/layout.ts";
import { censusOf, type Evidence, type Example } from "./evidence.ts";
import { outputColumnsOf } from "./output-columns.ts";
import type { ColumnPlan, Plan } from "./plan.ts";
import { contradictionOf } from "./rows/declared-cells.ts";
import type { Census } from "./types/census.ts";
import { liesFarOff } from "./types/missing-codes.ts";
import { conflicts, traitsOfValues } from "./types/type-rules.ts";

const DOUBTS = {
  decimal: {
    traits: Trait.LONE_COMMA | Trait.LONE_POINT,
    problem: "may have a decimal comma or a thousands mark, and nothing in the file shows which",
    fix: 'Set read.decimal to "," or ".".',
  },
  dateOrder: {
    traits: Trait.EITHER_FIRST | Trait.YEAR_EITHER_END | Trait.YEAR_USUALLY_LAST,
    problem: "can be read as more than one date, and nothing in the file shows which",
    fix: "Set read.dateOrder to DMY, MDY or YMD.",
  },
  timeZone: {
    traits: Trait.UNCLEAR_ZONE,
    problem: "ends in an abbreviation that several time zones use",
    fix: "Set read.timeZone to the one that is meant, like America/Chicago.",
  },
};
const VALUES = { number: "a number", time: "a time", bool: "true or false", text: "text" };
const ORDERS = { DMY: "day", MDY: "month", YMD: "year" };

/** `16 Hlasanja 2026`, or `2026-03-16 10:00 XYZT`. */
const DATE_IN_WORDS =
  /^(?:\d\d?[-./ ]+\p{L}{3,12}[-./ ]+(?:19|20)\d\d(?: [\d:]+)?|\d[-\d./]{5,9}[ T]\d\d?:[\d:.]+(?: ?[AP]M)? [A-Z]{3,5})$/u;
/** A text column is worth a word if at least this share of its cells are values. */
const NOTABLE_SHARE = 0.5;

/** All that is known of one column. */
interface Facts {
  column: ColumnPlan;
  position: number;
  plan: Plan;
  census: Census;
  /** The first cell that had any of these traits. */
  example(traits: number): Example | undefined;
  /** The name of its `NAME (text)`. */
  textName?: string;
}

type Remark = [cell: { line?: number; text?: string } | undefined, message: string];

function contradiction({ plan, example }: Facts): Remark {
  const cell = example(Trait.CONTRADICTION);
  const { read } = plan.rules;
  const isTime =
    read.dateOrder !== undefined && (!read.decimal || /\d[-/.] ?\d+[-/.] ?\d+(?![.,]\d{3}\b)/.test(cell?.text ?? ""));
  const { problem, fix } = contradictionOf(read, isTime);
  return [cell, `${problem}. ${fix}`];
}

function whyMixed({ census, example, column, plan, position }: Facts): Remark | undefined {
  const sorts = Object.entries(census) as [string, number][];
  const share = (pattern: RegExp): number =>
    sorts.reduce((sum, [sort, count]) => sum + (pattern.test(sort) ? count : 0), 0) /
    sorts.reduce((sum, [, count]) => sum + count, 0);
  const word = example(Trait.TEXT);
  if (word && DATE_IN_WORDS.test(word.text))
    return [word, "looks like a time, but its month or its zone is not known. Convert it with the routine's command."];
  if (!(share(/^(?:number|zero|time$|bool|unit)/) >= NOTABLE_SHARE)) return undefined;
  if (column.lacksRoom)
    return [word, `is no value, and a table of ${counted(MAX_COLUMNS, "column")} has no room to keep it in another.`];
  // The census counts `um` under its base `m`, which the user would not find in the file.
  const spellings = plan.evidence.units[position] ?? [];
  const units = sorts
    .flatMap(([sort]) => /^unit (.*)/.exec(sort)?.[1] ?? [])
    .map((base) => quote(spellings.find((spelling) => parseUnit(spelling)?.base === base) ?? base));
  if (units.length > 1 || (units.length > 0 && census.number))
    return [
      word,
      `is among numbers in ${units.join(", ")}${census.number ? " and in no unit" : ""}, which are never merged.`,
    ];
  return [word, "is unlike the values around it. If it means no value, add it to read.nulls."];
}

/** Why a column that looks like values is text: the cell to blame, and what to say of it. */
function whyText(facts: Facts): Remark | undefined {
  const { column, position, plan, census, example } = facts;
  const { doubt } = column.conversion;
  if (doubt) return [example(DOUBTS[doubt].traits), `${DOUBTS[doubt].problem}. ${DOUBTS[doubt].fix}`];
  if (census.contradiction && !census.word && !census.code) return contradiction(facts);
  if (column.kind !== "number" && column.kind !== "time") {
    const mixed = whyMixed(facts);
    return mixed && census.contradiction ? contradiction(facts) : mixed;
  }
  const traits = traitsOfValues(plan.evidence.traits[position], column.kind);
  if (conflicts(traits)) {
    const option = column.kind === "time" ? "read.dateOrder" : "read.decimal";
    const cell = example(Trait.COMMA | Trait.MONTH_FIRST);
    return [cell, `is not spelled like other cells of the column. Correct them, or set ${option}.`];
  }
  const declare = "To store numbers, declare the column in read.columns.";
  if (traits & Trait.VERSION) return [example(Trait.VERSION), `would be the same number as another cell. ${declare}`];
  const unholdable = example(Trait.UNHOLDABLE) ?? (traits & Trait.PADDED ? undefined : example(Trait.UNSAFE));
  if (unholdable) return [unholdable, "would change if it were stored as a number of the column's type."];
  // The `05` of a month has gone into a timestamp, and needs no mending.
  const isUsed = plan.derived.some(({ sources }) => sources.includes(position));
  return isUsed ? undefined : [example(Trait.PADDED), `would lose its zeros as a number. ${declare}`];
}

function oddCellRemarks(facts: Facts): Remark[] {
  const { column, position, plan, census, textName = "" } = facts;
  const odd = plan.evidence.oddCells[position];
  if (!odd) return [];
  const value = census["no reading"] ? "a reading" : VALUES[column.kind ?? "text"];
  const inUnit = column.needsUnit ? ` in ${column.unit}` : "";
  const [are, stand] = odd.count === 1 ? ["is", "It is null, and stands"] : ["are", "They are null, and stand"];
  const message = `${counted(odd.count, "cell")} like ${quote(odd.text ?? "")} ${are} not ${value}${inUnit}. ${stand} as written in ${quote(textName)}.`;
  if (!census.contradiction) return [[odd, message]];
  const [cell, reason] = contradiction(facts);
  return [
    [odd, message],
    [cell, `${quote(cell?.text ?? "")} ${reason}`],
  ];
}

function suspectRemarks({ plan: { evidence }, position }: Facts): Remark[] {
  const suspects = evidence.suspects[position];
  if (!suspects || !liesFarOff(Number(suspects.text), evidence.ranges[position])) return [];
  const message = `${suspects.text} stands in ${counted(suspects.count, "cell")}, far from the other values. If it means no value, add it to read.nulls.`;
  return [[suspects, message]];
}

function valueRemarks(facts: Facts): Remark[] {
  const { column, position, plan, example } = facts;
  const { evidence, rules } = plan;
  const remarks = [...oddCellRemarks(facts), ...suspectRemarks(facts)];
  const nullWords = evidence.nullWords[position];
  if (nullWords)
    remarks.push([
      nullWords,
      `${counted(nullWords.count, "cell")} with a word for no value, such as N/A or #DIV/0!, became null.`,
    ]);
  const dotted = example(Trait.YEAR_USUALLY_LAST);
  const { steadyOrder, conversion } = column;
  if (steadyOrder && steadyOrder === conversion.dateOrder && !rules.read.dateOrder) {
    const message = `The dates were read with the ${ORDERS[steadyOrder]} first, since only then does the clock run steadily. If that is wrong, set read.dateOrder.`;
    if (steadyOrder === "YMD" || !(evidence.traits[position] & (Trait.DAY_FIRST | Trait.MONTH_FIRST)))
      remarks.push([undefined, message]);
  } else if (dotted && !(evidence.traits[position] & Trait.YEAR_LAST) && !rules.read.dateOrder)
    remarks.push([
      dotted,
      `${quote(dotted.text)} was read with the year last, as is usual. If the year is first, set read.dateOrder to YMD.`,
    ]);
  const overload = example(Trait.OVERLOAD);
  if (overload) {
    const message = `${quote(overload.text)} is how instruments mark an overload. In a declared column it is stored as a number; to make it null, add it to read.nulls.`;
    remarks.push([overload, message]);
  }
  return remarks;
}

function columnFindings(facts: Facts): Finding[] {
  const { name, conversion, declared } = facts.column;
  if (conversion.dataType === "STRING") {
    const [cell, reason] = (!declared && whyText(facts)) || [];
    const message = `The column stays text: ${quote(cell?.text ?? "")} ${reason}`;
    return cell ? [{ message, line: cell.line, column: name }] : [];
  }
  if (conversion.doubt) {
    const { traits, problem, fix } = DOUBTS[conversion.doubt];
    const cell = facts.example(traits);
    throw new UserError({ line: cell?.line, column: name, value: cell?.text ?? "", problem, fix });
  }
  return valueRemarks(facts).map(([cell, message]) => ({ message, line: cell?.line, column: name }));
}

function lineFindings({ shortRows, repeatedHeaders, notes, noteCount, tornLines }: Evidence): Finding[] {
  const findings: Finding[] = notes.map(({ line, text }) => ({
    message: `A line within the table is not a row: ${JSON.stringify(text)}.`,
    line,
  }));
  if (noteCount > notes.length)
    findings.push({ message: `${counted(noteCount - notes.length, "further line")} within the table are not rows.` });
  if (tornLines.length > 0) {
    const message = `A run of NUL bytes, as a power cut leaves it, has torn ${counted(tornLines.length, "line")}. See the rejected rows.`;
    findings.push({ message, line: tornLines[0].line });
  }
  if (shortRows.count > 0) {
    findings.push({
      message: `${counted(shortRows.count, "row")} had too few cells. The missing ones are null.`,
      line: shortRows.line,
    });
  }
  if (repeatedHeaders.count > 0) {
    findings.push({
      message: `The header comes again within the table, on ${counted(repeatedHeaders.count, "line")}.`,
      line: repeatedHeaders.line,
    });
  }
  return findings;
}

function zoneFindings({ columns, derived, evidence }: Plan, pairs: readonly Pair[]): Finding[] {
  const isTakenForUtc = ({ conversion, zone, isDropped }: ColumnPlan, position: number): boolean =>
    !isDropped && conversion.dataType === "TIMESTAMP" && !zone && !(evidence.traits[position] & Trait.ZONED);
  const column = columns.find(isTakenForUtc) ?? derived.find(({ isLocal, zone }) => isLocal && !zone);
  // A zone in the name of a clock has gone into the time that is derived from it.
  const isApplied = (at: number): boolean => derived.some(({ zone, sources }) => zone && sources.includes(at));
  const names = columns.flatMap(({ name }, at) => (isApplied(at) ? [] : name));
  const mention = column && [...pairs.map((pair) => pair.join(" ").trim()), ...names].find(mentionsZone);
  if (!mention) return [];
  const message = `The times were read as UTC, but the file speaks of a zone: ${quote(mention)}. To use it, set read.timeZone.`;
  return [{ message, column: column.name }];
}

/** What the user should know of a table read under its final plan. A declared column that is still in doubt is an error. */
export function findingsOf(plan: Plan, pairs: readonly Pair[]): Finding[] {
  const { evidence } = plan;
  const examples: Example[][] = [];
  for (const example of evidence.examples.toSorted((a, b) => a.line - b.line))
    examples[example.position] = [...(examples[example.position] ?? []), example];
  const textNames: string[] = [];
  for (const { content, position, field } of outputColumnsOf(plan))
    if (content === "oddCells") textNames[position] = field.name;
  const ofColumns = plan.columns.flatMap((column, position) => {
    const example: Facts["example"] = (traits) => examples[position]?.find((found) => found.traits & traits);
    const census = censusOf(evidence, position);
    return column.isDropped
      ? []
      : columnFindings({ column, position, plan, census, example, textName: textNames[position] });
  });
  return [...lineFindings(evidence), ...ofColumns, ...zoneFindings(plan, pairs)];
}

import { counted, type Finding, quote, UserError } from "../../table/errors.ts";
import { Trait } from "../../table/traits.ts";
import type { Pair } from "../layout/notes.ts";
import { isValue, Look } from "../layout/sample.ts";
import type { Evidence, Example } from "./evidence.ts";
import type { ColumnPlan, Plan } from "./plan.ts";
import { mentionsZone } from "./times/zone.ts";
import { conflicts } from "./types/conversion.ts";

const DOUBTS = {
  decimal: {
    traits: Trait.LONE_COMMA,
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

type FindExample = (traits: number) => Example | undefined;

/** Why a column that looks like values is text: the cell to blame, and what to say of it. */
function reasonForText(
  { conversion }: ColumnPlan,
  traits: number,
  look: number,
  example: FindExample,
): [Example | undefined, string] {
  if (conversion.doubt)
    return [
      example(DOUBTS[conversion.doubt].traits),
      `${DOUBTS[conversion.doubt].problem}. ${DOUBTS[conversion.doubt].fix}`,
    ];
  const holdsValues = isValue(look)
    ? look !== Look.QUANTITY
    : look !== Look.WORD && traits & (Trait.NUMBER | Trait.TIME | Trait.BOOL);
  if (!holdsValues) return [undefined, ""];
  const kind = look === Look.TIME ? "a time" : look === Look.BOOL ? "true or false" : "a number";
  if (traits & Trait.TEXT) return [example(Trait.TEXT), `is not ${kind}. If it means no value, add it to read.nulls.`];
  if (conflicts(traits)) {
    const option = traits & Trait.TIME ? "read.dateOrder" : "read.decimal";
    return [
      example(Trait.COMMA | Trait.MONTH_FIRST),
      `is not spelled like other cells of the column. Correct them, or set ${option}.`,
    ];
  }
  const unholdable = example(Trait.UNHOLDABLE) ?? (traits & Trait.PADDED ? undefined : example(Trait.UNSAFE));
  if (unholdable) return [unholdable, "would change if it were stored as a number of the column's type."];
  if (traits & Trait.PADDED)
    return [
      example(Trait.PADDED),
      "would lose its zeros as a number. To store numbers, declare the column in read.columns.",
    ];
  return [example(Trait.TIME | Trait.BOOL), "stands among values of another kind."];
}

function columnFindings(plan: Plan, position: number, examples: readonly Example[]): Finding[] {
  const column = plan.columns[position];
  const { name, conversion, declared } = column;
  const example: FindExample = (traits) => examples.find((found) => found.traits & traits);
  if (conversion.dataType === "STRING") {
    const [cell, reason] = declared
      ? []
      : reasonForText(column, plan.evidence.traits[position], plan.layout.looks[position], example);
    return cell
      ? [{ message: `The column stays text: ${quote(cell.text)} ${reason}`, line: cell.line, column: name }]
      : [];
  }
  if (conversion.doubt) {
    const { traits, problem, fix } = DOUBTS[conversion.doubt];
    const cell = example(traits);
    throw new UserError({ line: cell?.line, column: name, value: cell?.text ?? "", problem, fix });
  }
  const findings: Finding[] = [];
  const nullWords = plan.evidence.nullWords[position];
  if (nullWords) {
    const message = `${counted(nullWords.count, "cell")} with a word for no value, such as N/A or #DIV/0!, became null.`;
    findings.push({ message, line: nullWords.line, column: name });
  }
  const dotted = example(Trait.YEAR_USUALLY_LAST);
  if (dotted && !(plan.evidence.traits[position] & Trait.YEAR_LAST) && !plan.rules.read.dateOrder) {
    const message = `${quote(dotted.text)} was read with the year last, as is usual. If the year is first, set read.dateOrder to YMD.`;
    findings.push({ message, line: dotted.line, column: name });
  }
  const overload = example(Trait.OVERLOAD);
  if (overload) {
    const message = `${quote(overload.text)} is how instruments mark an overload. It is stored as a number; to make it null, add it to read.nulls.`;
    findings.push({ message, line: overload.line, column: name });
  }
  return findings;
}

function lineFindings({ shortRows, repeatedHeaders, notes, noteCount }: Evidence): Finding[] {
  const findings: Finding[] = notes.map(({ line, text }) => ({
    message: `A line within the table is not a row: ${JSON.stringify(text)}.`,
    line,
  }));
  if (noteCount > notes.length)
    findings.push({ message: `${counted(noteCount - notes.length, "further line")} within the table are not rows.` });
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

function zoneFindings({ columns, evidence }: Plan, pairs: readonly Pair[]): Finding[] {
  const isTakenForUtc = ({ conversion, zone, isDropped }: ColumnPlan, position: number): boolean =>
    !isDropped &&
    conversion.dataType === "TIMESTAMP" &&
    zone === undefined &&
    !(evidence.traits[position] & Trait.ZONED);
  const column = columns.find(isTakenForUtc);
  const mention =
    column && [...pairs.map((pair) => pair.join(" ").trim()), ...columns.map(({ name }) => name)].find(mentionsZone);
  if (!mention) return [];
  return [
    {
      message: `The times were read as UTC, but the file speaks of a zone: ${quote(mention)}. To use it, set read.timeZone.`,
      column: column.name,
    },
  ];
}

/** What the user should know of a table read under its final plan. A declared column that is still in doubt is an error. */
export function findingsOf(plan: Plan, pairs: readonly Pair[]): Finding[] {
  const examples = new Map<number, Example[]>();
  for (const example of plan.evidence.examples.toSorted((a, b) => a.line - b.line)) {
    examples.set(example.position, [...(examples.get(example.position) ?? []), example]);
  }
  const ofColumns = plan.columns.flatMap(({ isDropped }, position) =>
    isDropped ? [] : columnFindings(plan, position, examples.get(position) ?? []),
  );
  return [...plan.layout.findings, ...lineFindings(plan.evidence), ...ofColumns, ...zoneFindings(plan, pairs)];
}

import { counted, type Finding, quote, UserError } from "../../table/errors.ts";
import { Form } from "../../table/forms.ts";
import type { Pair } from "../layout/notes.ts";
import { isValue, Look } from "../layout/sample.ts";
import type { Evidence, Example } from "./evidence.ts";
import { conflicts } from "./infer.ts";
import type { ColumnPlan, Plan } from "./plan.ts";
import { mentionsZone } from "./zone.ts";

const DOUBTS = {
  decimal: {
    forms: Form.LONE_COMMA,
    problem: "may have a decimal comma or a thousands mark, and nothing in the file shows which",
    fix: 'Set read.decimal to "," or ".".',
  },
  dateOrder: {
    forms: Form.EITHER_FIRST | Form.YEAR_EITHER_END | Form.YEAR_USUALLY_LAST,
    problem: "can be read as more than one date, and nothing in the file shows which",
    fix: "Set read.dateOrder to DMY, MDY or YMD.",
  },
};

/** `16 März 2026`, or `2026-03-16 10:00 EST`. */
const DATE_IN_WORDS =
  /^(?:\d\d?[-./ ]+\p{L}{3,9}[-./ ]+(?:19|20)\d\d(?: [\d:]+)?|\d[-\d./]{5,9}[ T]\d\d?:[\d:.]+(?: ?[AP]M)? [A-Z]{3,4})$/u;

type FindExample = (forms: number) => Example | undefined;

/** Why a column that looks like values is text: the cell to blame, and what to say of it. */
function reasonForText(
  { reading }: ColumnPlan,
  forms: number,
  look: number,
  example: FindExample,
): [Example | undefined, string] {
  if (reading.doubt)
    return [example(DOUBTS[reading.doubt].forms), `${DOUBTS[reading.doubt].problem}. ${DOUBTS[reading.doubt].fix}`];
  const word = example(Form.TEXT);
  if (look === Look.WORD && word && DATE_IN_WORDS.test(word.text))
    return [
      word,
      "looks like a time, but only English months and zones like Z, UTC or +01:00 are read. Convert it with the routine's command.",
    ];
  const holdsValues = isValue(look)
    ? look !== Look.QUANTITY
    : look !== Look.WORD && forms & (Form.NUMBER | Form.TIME | Form.BOOL);
  if (!holdsValues) return [undefined, ""];
  const kind = look === Look.TIME ? "a time" : look === Look.BOOL ? "true or false" : "a number";
  if (forms & Form.TEXT) return [example(Form.TEXT), `is not ${kind}. If it means no value, add it to read.nulls.`];
  if (conflicts(forms)) {
    const option = forms & Form.TIME ? "read.dateOrder" : "read.decimal";
    return [
      example(Form.COMMA | Form.MONTH_FIRST),
      `is not spelled like other cells of the column. Correct them, or set ${option}.`,
    ];
  }
  const unholdable = example(Form.UNHOLDABLE) ?? (forms & Form.PADDED ? undefined : example(Form.UNSAFE));
  if (unholdable) return [unholdable, "would change if it were stored as a number of the column's type."];
  if (forms & Form.PADDED)
    return [
      example(Form.PADDED),
      "would lose its zeros as a number. To store numbers, declare the column in read.columns.",
    ];
  return [example(Form.TIME | Form.BOOL), "stands among values of another kind."];
}

function columnFindings(plan: Plan, position: number, examples: readonly Example[]): Finding[] {
  const column = plan.columns[position];
  const { name, reading, declared } = column;
  const example: FindExample = (forms) => examples.find((found) => found.form & forms);
  if (reading.dataType === "STRING") {
    const [cell, reason] = declared
      ? []
      : reasonForText(column, plan.evidence.forms[position], plan.layout.looks[position], example);
    return cell
      ? [{ message: `The column stays text: ${quote(cell.text)} ${reason}`, line: cell.line, column: name }]
      : [];
  }
  if (reading.doubt) {
    const { forms, problem, fix } = DOUBTS[reading.doubt];
    const cell = example(forms);
    throw new UserError({ line: cell?.line, column: name, value: cell?.text ?? "", problem, fix });
  }
  const findings: Finding[] = [];
  const nullWords = plan.evidence.nullWords[position];
  if (nullWords) {
    const message = `${counted(nullWords.count, "cell")} with a word for no value, such as N/A or #DIV/0!, became null.`;
    findings.push({ message, line: nullWords.line, column: name });
  }
  const dotted = example(Form.YEAR_USUALLY_LAST);
  if (dotted && !(plan.evidence.forms[position] & Form.YEAR_LAST) && !plan.rules.read.dateOrder) {
    const message = `${quote(dotted.text)} was read with the year last, as is usual. If the year is first, set read.dateOrder to YMD.`;
    findings.push({ message, line: dotted.line, column: name });
  }
  const overload = example(Form.OVERLOAD);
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
  const isTakenForUtc = ({ reading, zone, isDropped }: ColumnPlan, position: number): boolean =>
    !isDropped && reading.dataType === "TIMESTAMP" && zone === undefined && !(evidence.forms[position] & Form.ZONED);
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

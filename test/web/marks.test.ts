import { expect, test } from "vitest";
import { choicesOf } from "../../web/reading/doubts.ts";
import { keptDelimiter, lineAmongRows, marked } from "../../web/reading/marks.ts";
import { fullSketch, read } from "../support/read.ts";

/** Marks lines one after the other, as the page does, and gives the tables that result. */
async function afterMarks(text: string, marks: string) {
  let options = {};
  let result = await read(text);
  for (const [mark, from, to = from] of marks.split(", ").map((each) => each.split(/[ -]/))) {
    options = {
      ...keptDelimiter(result.tables, result.lines),
      ...options,
      ...marked(options, mark, [Number(from), Number(to)], result.lines),
    };
    result = await read(text, { read: options });
  }
  return { tables: result.tables.map(fullSketch), tiedLine: lineAmongRows(options, result.lines) };
}

const ONE = "Rig 4\n101;102\n1;2\n3;4\n5;6\n";
const TWO = "a,b\n1,2\n3,4\n5,6\n\nx,y,z\n1,2,3\n4,5,6\n7,8,9\n";

test.each([
  { text: ONE, marks: "names 2", tables: ["101|102 / 1|2 / 3|4 / 5|6"] },
  { text: ONE, marks: "end 4, names 2", tables: ["101|102 / 1|2 / 3|4"], tiedLine: 4 },
  { text: ONE, marks: "names 2, end 3, end 5, names 3", tables: ["1|2 / 3|4 / 5|6"], tiedLine: 5 },
  { text: ONE, marks: "start 3", tables: ["column_1|column_2 / 1|2 / 3|4 / 5|6"] },
  { text: ONE, marks: "names 2-3", tables: ["101 1|102 2 / 3|4 / 5|6"] },
  { text: ONE, marks: "names 2, units 3, row 3", tables: ["101|102 / 1|2 / 3|4 / 5|6"] },
  { text: ONE, marks: "names 2, note 4-5, row 4", tables: ["101|102 / 1|2 / 3|4"], tiedLine: 5 },
  { text: "Left,Right\nx,y\n1,2\n3,4\n", marks: "names 1-2, names 2", tables: ["x|y / 1|2 / 3|4"] },
  { text: TWO, marks: "end 3", tables: ["x|y|z / 1|2|3 / 4|5|6 / 7|8|9", "a|b / 1|2 / 3|4"], tiedLine: 4 },
])("marks: $marks", async ({ text, marks, tables, tiedLine }) => {
  expect(await afterMarks(text, marks)).toEqual({ tables, tiedLine });
});

test.each([
  { text: "n,v\n1,03/04/2026\n", title: "Month first", want: "v|2026-03-04T00:00:00.000Z" },
  { text: "n\tv\n1\t1,234\n", title: "Decimal comma", want: "v|1.234" },
  { text: "n,v\n1,007\n2,010\n", title: "Read it as numbers", want: "v|7" },
])("the button $title answers its finding", async ({ text, title, want }) => {
  const { findings } = await read(text);
  const { options } = findings.flatMap((finding) => choicesOf(finding, {})).find((choice) => choice.title === title);
  const {
    tables: [{ columns, data }],
    findings: left,
  } = await read(text, { read: options });
  const at = columns.findIndex(({ name }) => name === "v");
  expect([`v|${data[0][at]}`, left]).toEqual([want, []]);
});

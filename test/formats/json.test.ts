import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { GridPart } from "../../jobs/formats/format.ts";
import { looksLikeJson } from "../../jobs/formats/json/detect.ts";
import { openJson } from "../../jobs/formats/json/index.ts";
import { UserError } from "../../table/errors.ts";
import { inputOf, readGrid } from "../support/grid.ts";

const CHUNK_BYTES = 1 << 19;

async function read(text: string, growing = false) {
  const { parts } = await openJson(inputOf(text, growing));
  const tables = [];
  for (const part of parts as GridPart[]) tables.push({ ...part, ...(await readGrid(part)) });
  return { ...tables[0], tables };
}

const n = (value: number | string) => ({ number: String(value) });
const s = (string: string) => ({ string });

test.each(
  [
    ...[
      '{"a":1}',
      '\ufeff [\n {\n "a" : 1',
      "[[1,2],[3",
      '[["a"]]',
      "[1,2]\n[3,4]",
      "[1, 2]",
      "[]",
      "{}\n",
      "{'a': 1}",
      '# run 7\n{"a":1}',
    ],
    ...[`[${"1.5,".repeat(5000)}`, '["a",[1]]'],
  ]
    .map((text) => ({ text, want: true }))
    .concat(
      [
        "[Header]\na=1",
        "[s],[V]\n1,2",
        "[1],[2]\n1,2",
        "[1]\na=1",
        "[12:00:01] up",
        "[0.123] boot",
        "[2026-01-02] x",
        "{A1-B2},3",
        '"a","b"',
        "[[servers]]",
        "# units\n[1]",
        "[]\t[V]",
        "",
      ].map((text) => ({ text, want: false })),
    ),
)("looksLikeJson, case %#, is $want", ({ text, want }) => {
  expect(looksLikeJson(Buffer.from(text))).toBe(want);
});

describe("records", () => {
  test.each([
    { why: "an array", text: '[\n{"a":1},\n{"b":2,"a":3}]', lines: [2, 3] },
    { why: "lines, with a byte order mark", text: '\ufeff{"a":1}\r\n\r\n{"b":2,"a":3}', lines: [1, 3] },
    { why: "concatenated", text: '{\n"a":1\n}{"b":2,"\\u0061":3}\n', lines: [1, 3] },
    { why: "trailing commas", text: '{"a":1,},\n{"b":2,"a":3},\n', lines: [1, 2] },
    { why: "several arrays", text: '[]\n[{"a":1}]\n[{"b":2,"a":3},]', lines: [2, 3] },
    { why: "a wrapper", text: '{"data":{"rows":[{"a":1},\n{"b":2,"a":3}]},"more":[]}', lines: [1, 2] },
  ])("$why", async ({ text, lines }) => {
    expect(await read(text)).toMatchObject({ names: ["a", "b"], rows: [[n(1)], [n(3), n(2)]], lines });
  });

  test("cells keep their spelling", async () => {
    const { rows } = await read(
      '[{"a":12345678901234567890.10,"b":"007","c":true,"d":null,"e":NaN,"f":-Infinity,"g":[1, {"x": "a \\" b"}],"h":"\\ud83d\\ude00\\ud83d\\n","i":""}]',
    );
    const array = s('[1,{"x":"a \\" b"}]');
    expect(rows).toEqual([
      [n("12345678901234567890.10"), s("007"), "true", null, "NaN", "-Infinity", array, s("😀\ufffd\n"), s("")],
    ]);
  });

  test("names that collide or repeat have their own columns", async () => {
    const { names, rows } = await read('{"a.b":1,"a":{"b":2},"c":3,"c":4,"c":5}\n{"c":6,"c":7,"a":8}');
    expect(names).toEqual(["a.b", "a.b", "c", "c", "c", "a"]);
    expect(rows).toEqual([[1, 2, 3, 4, 5].map(n), [null, null, n(6), n(7), null, n(8)]]);
  });

  test("null in place of an object makes no column", async () => {
    const { names, rows } = await read('{"a":null,"z":null}\n{"a":{"x":1,"y":2}}\n{"a":null}');
    expect({ names, rows }).toEqual({ names: ["a.x", "z", "a.y"], rows: [[], [n(1), null, n(2)], []] });
  });
});

describe("other shapes", () => {
  const rows = [[n(1), s("x")], [n(2)]];
  test.each([
    { why: "an array of arrays", text: '[[1,"x"],[2,null]]', want: { names: undefined, rows, lines: [1, 2] } },
    { why: "an array on each line", text: '[1,"x"]\n[2]\n', want: { names: undefined, rows } },
    { why: "an array of values", text: "[1,2]", want: { names: ["value"], rows: [[n(1)], [n(2)]] } },
    { why: "comments first", text: '// a\r\n# b\n{"v":1}', want: { lines: [3], properties: { comment: "a\nb" } } },
    { why: "one record", text: '{"a":1,"b":[2]}', want: { names: ["a", "b"], rows: [[n(1), s("[2]")]] } },
    { why: "one record with a short list", text: '{"a":1,"b":2,"c":[3,4]}', want: { names: ["a", "b", "c"] } },
    { why: "lines that hold arrays", text: '{"a":[{"b":1}]}\n{"a":[]}', want: { rows: [[s('[{"b":1}]')], [s("[]")]] } },
    {
      why: "names beside rows",
      text: '{"columns":["a","b","c"],"data":[[1,"x"],[2]]}',
      want: { names: ["a", "b", "c"], rows },
    },
    {
      why: "arrays as columns",
      text: '{"t":[1,2],"dut":"A","v":["x",null]}',
      want: { names: ["t", "v"], rows, properties: { dut: "A" } },
    },
    {
      why: "a wrapper's other keys",
      text: '{"run":{"id":7,"tags":["a", "b"]},"rows":[{"a":1}],"ok":true,"note":null}',
      want: { name: undefined, rows: [[n(1)]], properties: { "run.id": "7", "run.tags": '["a","b"]', ok: "true" } },
    },
    {
      why: "two tables",
      text: '{"x":[{"a":1}],"y":[{"b":2}]}',
      want: { tables: [{ name: "x" }, { name: "y", names: ["b"] }] },
    },
  ])("$why", async ({ text, want }) => {
    expect(await read(text)).toMatchObject(want);
  });

  test("long arrays as columns stay in step", async () => {
    const t = Array.from({ length: 20_000 }, (_, at) => at);
    const { rows } = await read(JSON.stringify({ t, v: t.map((at) => `v${at}`) }));
    expect(JSON.stringify(rows)).toBe(JSON.stringify(t.map((at) => [n(at), s(`v${at}`)])));
  });
});

test.each([
  { text: '{"a":1}\n{"a":1 "b":2}', want: /line 2: The JSON has .*b.* where a comma or "}" should be.\nCorrect/ },
  { text: "{'a': 1}", want: /a key in double quotes/ },
  { text: '{"a":1}\n{"a":"x\n{"a":2}', want: /line 2: .* a line end where the string's closing quote/ },
  { text: '[{"a":"C:\\data"}]', want: /backslash/ },
  { text: '[{"a":True}]', want: /"True}]" where a value/ },
  { text: '{"a":1}\nstarted', want: /line 2: .* where a record/ },
  { text: '{"a":1}\n\n{"a":', want: /line 3: The JSON is cut short/ },
  { text: '[{"a":1}', want: /cut short/ },
  { text: '{"rows":[{"a":1}]', want: /cut short/ },
  { text: "[".repeat(100_000), want: /more than 100 levels/ },
  { text: '{"a":'.repeat(100_000), want: /more than 100 levels/ },
])("refuses: $want", async ({ text, want }) => {
  await expect(read(text)).rejects.toThrow(want);
});

test.each([
  { why: "a new key in each line", text: many((at) => `{"k${at}":1}`).join("\n") },
  { why: "a new key in each element", text: `[${many((at) => `{"k${at}":1}`)}]` },
  { why: "one very wide record", text: `{${many((at) => `"k${at}":1`)}}\n${many(() => '{"k0":1}').join("\n")}` },
  { why: "one very long array", text: `[[${many(() => "1")}],${many(() => "[1]")}]` },
])("wide records that are nearly empty are refused early: $why", async ({ text }) => {
  expect(await rowsBeforeRefusal(text)).toBeLessThan(6000);
});

test("wide records that are full are not refused", async () => {
  const record = `[${many(() => "1")}]\n`;
  expect(await rowsBeforeRefusal(record.repeat(520))).toBeUndefined();
});

function many(item: (at: number) => string) {
  return Array.from({ length: 20_000 }, (_, at) => item(at));
}

async function rowsBeforeRefusal(text: string) {
  const cursor = await ((await openJson(inputOf(text))).parts[0] as GridPart).open();
  let rows = 0;
  try {
    while (await cursor.fill()) while (cursor.next()) rows++;
    return undefined;
  } catch (error) {
    expect(String(error)).toMatch(/more than 2,500 fields in all, and each has very few/);
    return rows;
  } finally {
    await cursor.close();
  }
}

const RECORDS = ['{"a":-1.5e+3,"b":"é\\u00e9\\ud83d\\ude00"}', '{ "b" : [ true, {} ] , "c":{ "d":null } }'];
const FORMS = [
  RECORDS.join("\n"),
  `[ ${RECORDS.join(" , ")} ]`,
  `{"n":[ ],"rows":[ ${RECORDS.join(" , ")} , ], "m":10}`,
];

test.each(FORMS)("a growing file gives its whole records only, form %#", async (text) => {
  const whole = await read(text);
  for (let length = text.indexOf(RECORDS[1]); length <= text.length; length++) {
    const { rows, names } = await read(text.slice(0, length), true);
    const count = length >= text.indexOf(RECORDS[1]) + RECORDS[1].length ? 2 : 1;
    expect({ rows, names }).toEqual({ rows: whole.rows.slice(0, count), names: whole.names?.slice(0, count + 1) });
  }
});

test.each(FORMS)("a chunk may end anywhere, form %#", async (text) => {
  const { rows, names, properties } = await read(text);
  const padding = (length: number) => `${text[0]}${" ".repeat(CHUNK_BYTES - length)}`;
  for (let length = 1; length <= text.length + 2; length++) {
    const padded = await read(padding(length) + text.slice(1));
    expect([padded.rows, padded.names, padded.properties]).toEqual([rows, names, properties]);
  }
});

function cellsOf(value: unknown, name: string): [string, unknown][] {
  if (value === null) return [];
  if (typeof value === "number") return [[name, n(JSON.stringify(value))]];
  if (typeof value === "boolean") return [[name, String(value)]];
  if (typeof value === "string" || Array.isArray(value))
    return [[name, s(Array.isArray(value) ? JSON.stringify(value) : value)]];
  return Object.entries(value as object).flatMap(([key, inner]) => cellsOf(inner, `${name}.${key}`));
}

test("reads what JSON.parse reads", async () => {
  const key = fc.oneof(fc.constantFrom("a", "ab", "a.b", "", "__proto__"), fc.string({ unit: "binary" }));
  const value = fc.jsonValue({ maxDepth: 3, stringUnit: "binary" });
  const record = fc.dictionary(key, fc.oneof(value, fc.dictionary(key, value, { maxKeys: 3 })), { maxKeys: 5 });
  const sorted = (cells: unknown[]) => cells.map((cell) => JSON.stringify(cell)).sort();
  await fc.assert(
    fc.asyncProperty(fc.array(record, { minLength: 2 }), fc.nat(2), fc.boolean(), async (records, indent, asLines) => {
      const texts = records.map((one) => JSON.stringify(one, null, indent));
      const { names = [], rows } = await read(asLines ? texts.join("\n") : `[${texts.join()}]`);
      const got = rows.map((row) =>
        sorted(row.flatMap((cell, at) => (cell === null ? [] : [[`.${names[at]}`, cell]]))),
      );
      expect(got).toEqual(texts.map((text) => sorted(cellsOf(JSON.parse(text), ""))));
    }),
  );
});

test("refuses what JSON.parse refuses", async () => {
  const token = fc.constantFrom(...'{ } [ ] : ,1 ,"k": "k": "s" 0 7 - . e + true nul null \\ "'.split(" "));
  await fc.assert(
    fc.asyncProperty(fc.array(token, { maxLength: 5 }), async (tokens) => {
      const text = `[{"a":${tokens.join("")}}]`;
      const valid = await Promise.resolve(text)
        .then(JSON.parse)
        .then(
          () => true,
          () => false,
        );
      const outcome = await read(text).catch((error) => error);
      expect(outcome instanceof Error ? outcome.constructor : undefined).toBe(valid ? undefined : UserError);
    }),
    { numRuns: 400 },
  );
});

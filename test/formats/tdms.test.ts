import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UserError } from "../../table/errors.ts";
import { readTdms } from "../support/tdms.ts";
import { segment, type TdmsObject, type TdmsType, type TdmsValue } from "../support/tdms-writer.ts";

const NOON = Date.UTC(2026, 0, 2, 12);
const NOON_1904 = (NOON - Date.UTC(1904, 0, 1)) / 1000;
const fraction = (nanoseconds: number) => (BigInt(nanoseconds) << 64n) / 1_000_000_000n;
const channel = (name: string, type: TdmsType, values: TdmsValue[], more: Partial<TdmsObject> = {}): TdmsObject => ({
  path: `/'g'/'${name}'`,
  type,
  chunks: [values],
  ...more,
});

describe.each([false, true])("types, big-endian: %s", (bigEndian) => {
  test.each<[TdmsType, TdmsValue[], string, object]>([
    ["i8", [-128, 127], "INT32", { v: [-128, 127] }],
    ["u16", [65535], "INT32", { v: [65535] }],
    ["u32", [2 ** 32 - 1], "INT64", { v: [2n ** 32n - 1n] }],
    ["u64", [2n ** 63n - 1n], "INT64", { v: [2n ** 63n - 1n] }],
    ["u64", [1n, 2n ** 64n - 1n], "STRING", { v: ["1", "18446744073709551615"] }],
    ["f32", [0.5, Number.NaN], "FLOAT32", { v: [0.5, Number.NaN] }],
    ["bool", [0, 255], "BOOL", { v: [false, true] }],
    ["c32", [[1, -2]], "FLOAT32", { "v (re)": [1], "v (im)": [-2] }],
    ["c64", [[0.1, 3]], "FLOAT64", { "v (re)": [0.1], "v (im)": [3] }],
    [
      "f80",
      [
        [0xbfff, 3n << 62n],
        [0, 0],
        [0x7fff, 1n << 63n],
      ],
      "FLOAT64",
      { v: [-1.5, 0, Infinity] },
    ],
    [
      "f80",
      [
        [0x4000, 0xc90fdaa22168c235n],
        [0x3fff, 1n << 63n],
      ],
      "STRING",
      { v: ["3.14159265358979323851e+0", "1"] },
    ],
    [
      "time",
      [
        [NOON_1904, fraction(123e6)],
        [-1, 0],
      ],
      "TIMESTAMP",
      { v: [NOON + 123, Date.UTC(1903, 11, 31, 23, 59, 59)] },
    ],
    [
      "time",
      [
        [NOON_1904, 0],
        [NOON_1904, fraction(1_000_007)],
      ],
      "TIMESTAMP",
      { v: [NOON, NOON + 1], "v (ns)": [0, 7] },
    ],
    ["time", [[1e12, 0]], "STRING", { v: ["1000000000000 s after 1904"] }],
    ["string", ["", "µ", Buffer.from([0xb0, 0x43, 0x80])], "STRING", { v: ["", "µ", "°C€"] }],
  ])("%s, case %#", async (type, values, dataType, want) => {
    const { schema, columns } = await readTdms([segment([channel("v", type, values)], { bigEndian })]);
    expect(schema[0].dataType).toBe(dataType);
    expect(columns).toEqual(want);
  });
});

test("properties, units, names and groups", async () => {
  const { groups } = await readTdms([
    segment([
      { path: "/", properties: { name: "run", at: ["time", [NOON_1904, fraction(5)]], ["__proto__"]: ["bool", true] } },
      { path: "/'no channels'" },
      { path: "/'T''s/g'", properties: { name: "group", gain: ["f32", 0.1], id: ["u64", 2n ** 64n - 1n] } },
      { path: "/'T''s/g'/'a''/''b'", type: "i8", chunks: [[1]], properties: { unit_string: "mV" } },
      { path: "/'T''s/g'/'unused'" },
    ]),
    segment([{ path: "/'T''s/g'/'a''/''b'", properties: { unit_string: "V" } }]),
  ]);
  expect(groups).toHaveLength(1);
  expect(groups[0]).toMatchObject({ name: "T's/g", columns: { "a'/'b": [1], unused: [null] } });
  expect(groups[0].schema[0].properties.unit).toBe("V");
  expect(Object.entries(groups[0].properties)).toEqual([
    ["name", "group"],
    ["at", "2026-01-02T12:00:00.000000005Z"],
    ["__proto__", "true"],
    ["gain", "0.1"],
    ["id", "18446744073709551615"],
    ["file.name", "run"],
  ]);
});

describe("waveforms", () => {
  const wave = (name: string, values: number[], wf_increment: number, start?: number, more = {}) =>
    channel(name, "i32", values, { properties: { wf_increment, wf_start_time: ["time", [start ?? 0, 0]], ...more } });

  test.each([
    { why: "no start", segments: [[wave("a", [1, 2, 3, 4], 0.1)]], want: { time: [0, 0.1, 0.2, 0.3] } },
    {
      why: "a start and an offset",
      segments: [[wave("a", [1, 2], 0.007, NOON_1904, { wf_start_offset: -0.5 })]],
      want: { time: [NOON - 500, NOON - 493] },
    },
    {
      why: "a rate above a kilohertz",
      segments: [[wave("a", [1, 2, 3], 1 / 1500, NOON_1904)]],
      want: { time: [NOON, NOON, NOON + 1], "time (ns)": [0, 666_667, 333_333] },
    },
    {
      why: "two rates",
      segments: [[wave("a", [1, 2], 1), wave("b", [1, 2, 3], 0.5), wave("c", [1], 1)]],
      want: { "a time": [0, 1, null], "b time": [0, 0.5, 1] },
    },
    {
      why: "a new start for each record",
      segments: [
        [wave("a", [1, 2], 1, NOON_1904)],
        [wave("a", [3], 1, NOON_1904)],
        [wave("a", [4], 1, NOON_1904 + 60)],
      ],
      want: { time: [NOON, NOON + 1000, NOON + 2000, NOON + 60_000] },
    },
    { why: "a new rate", segments: [[wave("a", [1, 2], 1)], [wave("a", [3, 4], 5)]], want: { time: [0, 1, 2, 7] } },
    {
      why: "timing that is set last",
      segments: [[channel("a", "i32", [1, 2])], [{ path: "/'g'/'a'", properties: { wf_increment: 2 } }]],
      want: { time: [0, 2] },
    },
    {
      why: "a spectrum",
      segments: [[wave("a", [1, 2], 50, NOON_1904, { wf_xname: "Frequency", wf_xunit_string: "Hz" })]],
      want: { Frequency: [0, 50] },
    },
    { why: "a channel named time", segments: [[wave("time", [7], 1)]], want: { time_2: [0] } },
  ])("$why", async ({ segments, want }) => {
    const { schema, columns } = await readTdms(segments.map((objects) => segment(objects)));
    const generated = schema.filter(({ properties }) => properties.generated === "true");
    expect(Object.fromEntries(generated.map(({ name }) => [name, columns[name]]))).toEqual(want);
    expect(schema[0]).toBe(generated[0]);
  });
});

describe("files that are not whole", () => {
  const pair = [channel("a", "i32", [1, 2, 3]), channel("b", "string", ["x", "yy", "zzz"])];
  const numbers = [pair[0], channel("b", "i32", [4, 5, 6])];
  const CUT = [expect.stringContaining("cut short")];

  test.each([
    { why: "within a string", bytes: segment(pair).subarray(0, -1), want: { a: [1, 2, 3], b: ["x", "yy", null] } },
    { why: "within a number", bytes: segment(numbers).subarray(0, -13), want: { a: [1, 2], b: [null, null] } },
    {
      why: "within a row",
      bytes: segment(numbers, { interleaved: true }).subarray(0, -1),
      want: { a: [1, 2], b: [4, 5] },
    },
    { why: "never closed", bytes: segment(numbers, { unclosed: true }), want: { a: [1, 2, 3], b: [4, 5, 6] } },
  ])("cut $why", async ({ bytes, want }) => {
    expect(await readTdms([bytes])).toMatchObject({ columns: want, findings: CUT });
  });

  test("a growing file gives whole chunks and no finding", async () => {
    const whole = segment(numbers);
    for (const length of [3, 30, whole.length - 5]) {
      const { columns, findings } = await readTdms([whole, whole.subarray(0, length)], true);
      expect({ columns, findings }).toEqual({ columns: { a: [1, 2, 3], b: [4, 5, 6] }, findings: [] });
    }
  });

  test("a short last chunk of a closed segment is shared out", async () => {
    const { columns, findings } = await readTdms([segment(numbers, { data: Buffer.from(Int32Array.of(1, 4).buffer) })]);
    expect({ columns, findings }).toEqual({
      columns: { a: [1], b: [4] },
      findings: [expect.stringContaining("1 segment")],
    });
  });

  test("bytes after the last segment get a finding", async () => {
    expect((await readTdms([segment(numbers), Buffer.alloc(100)])).findings).toEqual([
      expect.stringContaining("100 bytes"),
    ]);
  });

  test.each([
    { segments: [Buffer.from("TDSh"), segment(numbers).subarray(4)], want: /index of a TDMS file/ },
    { segments: [segment(numbers).subarray(0, 40)], want: /before its first channel/ },
    { segments: [segment(numbers), segment(pair)], want: /"b" changes its data type/ },
  ])("refuses: $want", async ({ segments, want }) => {
    await expect(readTdms(segments)).rejects.toThrow(want);
  });

  test("changed bytes give a table or a user's error", async () => {
    const daqmx = { count: 1, widths: [2], scalers: [{ type: 3, offset: 0 }] };
    const bytes = Buffer.concat([
      segment([...pair, channel("t", "time", [[1, 1]], { properties: { wf_increment: 1 } })]),
      segment([{ path: "/'g'/'d'", daqmx }], { data: Buffer.alloc(4) }),
    ]);
    const change = fc.tuple(fc.nat(bytes.length - 1), fc.constantFrom(0, 1, 2, 0x20, 0x7f, 0xff));
    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 3 }), async (changes) => {
        const changed = Buffer.from(bytes);
        for (const [at, byte] of changes) changed[at] = byte;
        const outcome = await readTdms([changed]).catch((error) => error);
        if (outcome instanceof Error) expect(outcome).toBeInstanceOf(UserError);
        else
          for (const values of Object.values<unknown[]>(outcome.columns ?? {}))
            expect(values.length).toBeLessThan(bytes.length);
      }),
      { numRuns: 500 },
    );
  });
});

test("any sequence of segments reads back", async () => {
  const KINDS: [TdmsType, (at: number) => TdmsValue][] = [
    ["f64", (at) => at / 7],
    ["i16", (at) => (at % 30_000) - 9],
    ["u8", (at) => at % 251],
    ["i64", (at) => BigInt(at) - 2n ** 62n],
    ["string", (at) => `é${String(at).padStart(6, "0")}`],
  ];
  const plan = fc.record({
    used: fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 1 }),
    counts: fc.array(fc.constantFrom(1, 2, 3, 300), { minLength: 5, maxLength: 5 }),
    chunks: fc.integer({ min: 1, max: 3 }),
    repeats: fc.integer({ min: 1, max: 4 }),
    bigEndian: fc.boolean(),
    interleaved: fc.boolean(),
    incremental: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(plan, { minLength: 1, maxLength: 5 }), async (plans) => {
      const written: TdmsValue[][] = KINDS.map(() => []);
      const lastCounts: number[] = [];
      const segments: Buffer[] = [];
      let list: number[] = [];
      for (const { used, counts, chunks, repeats, bigEndian, ...options } of plans) {
        const interleaved = options.interleaved && !used.includes(4);
        list = [...new Set(options.incremental ? [...list, ...used] : used)];
        for (let repeat = 0; repeat < repeats; repeat++) {
          const objects = list.map((id): TdmsObject => {
            const path = `/'g'/'c${id}'`;
            if (!used.includes(id)) return { path, index: repeat > 0 ? "unlisted" : undefined };
            const [type, valueFor] = KINDS[id];
            const length = counts[interleaved ? 0 : id];
            const index = repeat > 0 ? "unlisted" : lastCounts[id] === length ? "same" : undefined;
            lastCounts[id] = length;
            const next = () => written[id][written[id].push(valueFor(written[id].length)) - 1];
            return { path, type, index, chunks: Array.from({ length: chunks }, () => Array.from({ length }, next)) };
          });
          segments.push(segment(objects, { bigEndian, interleaved, incremental: options.incremental || repeat > 0 }));
        }
      }
      const length = Math.max(...written.map((values) => values.length));
      const { columns, findings } = await readTdms(segments);
      expect(findings).toEqual([]);
      written.forEach((values, id) => {
        const want = values.length > 0 ? Array.from({ length }, (_, row) => values[row] ?? null) : undefined;
        expect(columns[`c${id}`]?.join()).toBe(want?.join());
      });
    }),
    { numRuns: 40 },
  );
});

test("values run on across batches", async () => {
  const rows = Array.from({ length: 70_000 }, (_, row) => row);
  const { columns } = await readTdms([
    segment([channel("a", "i32", rows, { properties: { wf_increment: 1 } }), channel("b", "string", rows.map(String))]),
    segment([channel("c", "i32", rows), channel("d", "f32", rows)], { interleaved: true }),
  ]);
  expect(Object.values(columns).map((values) => values.join() === rows.join())).toEqual([true, true, true, true, true]);
});

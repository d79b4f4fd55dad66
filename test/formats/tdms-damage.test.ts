import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../table/errors.ts";
import { readTdms } from "../support/tdms.ts";
import { segment, type TdmsObject } from "../support/tdms-writer.ts";

/** Where the fields of a segment stand. The last two hold if its first object is a channel with a one-letter name. */
const [FLAGS, LENGTH, METADATA_LENGTH, OBJECT_COUNT, INDEX, VALUE_COUNT] = [4, 12, 20, 28, 44, 56];

const numbers = (name: string, ...chunks: number[][]): TdmsObject => ({ path: `/'g'/'${name}'`, type: "i32", chunks });
const pair = () => segment([numbers("a", [1, 2]), numbers("b", [3, 4])]);
const strings = () => segment([{ path: "/'g'/'a'", type: "string", chunks: [["x", "yy"]] }]);

function changed(bytes: Buffer, at: number, value: number) {
  const copy = Buffer.from(bytes);
  copy.writeUInt32LE(value, at);
  return copy;
}

const ONCE = { a: [1, 2], b: [3, 4] };
const TWICE = { a: [1, 2, 1, 2], b: [3, 4, 3, 4] };

test.each([
  {
    why: "a segment that was never closed, with another behind it",
    segments: [segment([numbers("a", [1, 2]), numbers("b", [3, 4])], { unclosed: true }), pair()],
    want: [TWICE, /offset 0, the stated length runs into the next/],
  },
  {
    why: "a length that takes in the next segment exactly",
    segments: [changed(pair(), LENGTH, pair().length * 2 - 28), pair()],
    want: [TWICE, /runs into the next/],
  },
  {
    why: "a blank segment in the middle",
    segments: [pair(), Buffer.alloc(pair().length), pair()],
    want: [ONCE, /damaged at offset 120. Its last 240 bytes were not read/],
  },
  {
    why: "a segment that denies its data",
    segments: [pair(), changed(pair(), FLAGS, 0b110)],
    want: [ONCE, /offset 120, there is data that the metadata gives to no channel/],
  },
  {
    why: "a length that ends within a chunk",
    segments: [pair(), changed(pair(), LENGTH, pair().length - 36), pair()],
    want: [ONCE, /damaged at offset 232/],
  },
])("$why gets a finding, also while the file grows", async ({ segments, want: [columns, finding] }) => {
  for (const growing of [false, true]) {
    const read = await readTdms(segments, growing);
    expect([read.columns, read.findings[0]]).toEqual([columns, expect.stringMatching(finding as RegExp)]);
  }
});

test.each([
  { segments: [changed(pair(), OBJECT_COUNT, 1)], want: /more groups or channels than it counts/ },
  { segments: [pair(), changed(pair(), FLAGS, 0b1100)], want: /more groups or channels than it counts/ },
  { segments: [pair(), segment([{ ...numbers("c", [1]), index: "same" }])], want: /"c" refers to an earlier/ },
  { segments: [changed(strings(), strings().length - 7, 2)], want: /strings are shorter than its data/ },
  {
    segments: [
      segment(
        Array.from("abcdefghi", (name) => numbers(name, [1])),
        { data: Buffer.alloc(1) },
      ),
    ],
    want: /too little data/,
  },
])("refuses: $want", async ({ segments, want }) => {
  await expect(readTdms(segments)).rejects.toThrow(want);
});

test("metadata that is padded to a sector is no damage", async () => {
  const [metadata, data] = [pair().subarray(0, -16), pair().subarray(-16)];
  const padded = changed(changed(Buffer.concat([metadata], 512), LENGTH, 500), METADATA_LENGTH, 484);
  expect(await readTdms([padded, data])).toMatchObject({ columns: ONCE, findings: [] });
});

/** Two to four segments. No value is 0, so that none passes for padding, and each says where it belongs. */
const files = fc
  .record({
    kind: fc.constantFrom("one channel", "two channels", "interleaved", "strings"),
    plans: fc.array(
      fc.record({
        count: fc.integer({ min: 1, max: 4 }),
        chunks: fc.integer({ min: 1, max: 3 }),
        repeats: fc.boolean(),
      }),
      { minLength: 2, maxLength: 4 },
    ),
  })
  .map(({ kind, plans }) => {
    let next = 100;
    let count = 0;
    return plans.map((plan, at) => {
      const incremental = plan.repeats && at > 0;
      if (!incremental) count = plan.count;
      const objects = (kind === "one channel" ? ["a"] : ["a", "b"]).map((name): TdmsObject => {
        const isText = kind === "strings" && name === "b";
        const values = () => Array.from({ length: count }, () => (isText ? `s${next++}` : next++));
        const chunks = Array.from({ length: plan.chunks }, values);
        return {
          path: `/'g'/'${name}'`,
          type: isText ? "string" : "i32",
          chunks,
          index: incremental ? "unlisted" : undefined,
        };
      });
      return segment(objects, { incremental, interleaved: kind === "interleaved" });
    });
  });

/** Each takes a segment, a random number and the bytes from its lead-in's end to the file's. */
const DAMAGES: Record<string, (bytes: Buffer, random: number, rest: number) => Buffer> = {
  tag: (bytes, random) => changed(bytes, 0, random),
  "no metadata": (bytes) => changed(bytes, FLAGS, bytes.readUInt32LE(FLAGS) & ~0b10),
  "no data": (bytes) => changed(bytes, FLAGS, bytes.readUInt32LE(FLAGS) & ~0b1000),
  "byte order": (bytes) => changed(bytes, FLAGS, bytes.readUInt32LE(FLAGS) | 0b1000000),
  length: (bytes, random, rest) => changed(bytes, LENGTH, random % (rest + 9)),
  "length to the end": (bytes, _, rest) => changed(bytes, LENGTH, rest),
  "huge length": (bytes, random) => changed(bytes, LENGTH + 4, random),
  "longer metadata": (bytes, random, rest) =>
    changed(bytes, METADATA_LENGTH, bytes.readUInt32LE(METADATA_LENGTH) + (random % rest)),
  "shorter metadata": (bytes, random) =>
    changed(bytes, METADATA_LENGTH, random % (bytes.readUInt32LE(METADATA_LENGTH) + 1)),
  "object count": (bytes, random) => inMetadata(bytes, OBJECT_COUNT, random % 4),
  index: (bytes, random) => inMetadata(bytes, INDEX, random % 2 ? 0 : 0xffffffff),
  // A smaller count may still divide the data, and so make another valid file.
  "value count": (bytes, random) => inMetadata(bytes, VALUE_COUNT, 100 + random),
  blank: (bytes) => Buffer.alloc(bytes.length),
  "blank but for the lead-in": (bytes) => (hasMetadata(bytes) ? Buffer.from(bytes).fill(0, 28) : bytes),
  garbage: (bytes, random) => Buffer.from(bytes.map((_, at) => (random + 1) * (at + 1) * 37)),
  "bytes lost": (bytes, random) => bytes.subarray(0, 1 + (random % bytes.length)),
};

const hasMetadata = (bytes: Buffer) => bytes.readUInt32LE(METADATA_LENGTH) > 0;
const inMetadata = (bytes: Buffer, at: number, value: number) =>
  hasMetadata(bytes) ? changed(bytes, at, value) : bytes;

test.each(Object.keys(DAMAGES))("damage gives the whole data, a finding or an error: %s", async (damage) => {
  await fc.assert(
    fc.asyncProperty(files, fc.nat(), fc.nat(1 << 20), async (segments, choice, random) => {
      const at = choice % segments.length;
      const rest = Buffer.concat(segments.slice(at)).length - 28;
      const outcome = await readTdms(segments.with(at, DAMAGES[damage](segments[at], random, rest))).catch((e) => e);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(UserError);
      else if (outcome.findings.length === 0) expect(outcome.columns).toEqual((await readTdms(segments)).columns);
    }),
    { numRuns: 40 },
  );
});

test("a file that ends anywhere gives only right values, and a finding unless it is growing", async () => {
  await fc.assert(
    fc.asyncProperty(files, fc.nat(), fc.boolean(), async ([first, ...others], random, growing) => {
      const whole = await readTdms([first, ...others]);
      const at = random % others.length;
      const cut = others[at].subarray(0, 1 + (random % (others[at].length - 1)));
      const before = await readTdms([first, ...others.slice(0, at)]);
      const { columns, findings } = await readTdms([first, ...others.slice(0, at), cut], growing);
      expect(findings).toEqual(growing ? [] : [expect.stringContaining("cut short")]);
      for (const [name, values] of Object.entries(columns)) {
        const kept = growing ? values : values.filter((value) => value !== null);
        expect(kept).toEqual(whole.columns[name].slice(0, Math.max(kept.length, before.columns[name].length)));
      }
    }),
  );
});

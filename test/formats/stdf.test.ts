import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { expectChangesSurvived, expectCutsNoticed } from "../support/damage.ts";
import { cellsOf, messagesOf, read } from "../support/read.ts";
import {
  cn,
  limits,
  mir,
  mrr,
  part,
  pir,
  prr,
  ptr,
  r4,
  type StdfRecord,
  stdf,
  u1,
  u2,
  u4,
} from "../support/stdf-writer.ts";
import { tries } from "../support/tries.ts";

const vdd = [cn("Vdd"), ...limits(1, 2), cn(" V ")];
const twoSites: StdfRecord[] = [
  mir(),
  [2, 10, u1(1, 255), u4(0), cn("W07")],
  pir(0),
  pir(1),
  ptr(7, 1.5, vdd, { site: 1 }),
  ptr(7, 2.5, [], { site: 0, flags: 0x80 }),
  [50, 30, cn("a note")],
  prr("A", { site: 0, flags: 8, bin: 5 }),
  prr("B", { site: 1, x: 4 }),
  [1, 40, u1(255, 0), u2(5), u4(1), u1(70), cn("Leaky")],
  mrr,
];

async function measured(records: StdfRecord[], names = "test value low high unit passed") {
  const result = await read(stdf([mir(), pir(), ...records, prr("A"), mrr]));
  expect(result.findings).toEqual([]);
  return cellsOf(result.tables[1], names);
}

test.each([
  ["little-endian", stdf(twoSites)],
  ["big-endian", stdf(twoSites, false)],
  ["gzipped", gzipSync(stdf(twoSites))],
])("two sites at once, %s", async (_, file) => {
  const { tables, findings, units } = await read(file, {}, { name: "lot.stdf" });
  const [parts, measurements] = tables;
  expect([parts.name, measurements.name, findings]).toEqual(["lot_parts", "lot_measurements", []]);
  expect(cellsOf(parts, "serial passed wafer x y site hard_bin hard_bin_name soft_bin duration")).toEqual([
    "A|false|W07|-3|∅|0|5|Leaky|∅|0.25",
    "B|true|W07|4|∅|1|1|∅|∅|0.25",
  ]);
  expect(cellsOf(measurements, "serial test value low high unit passed part_index test_number")).toEqual([
    "A|Vdd|2.5|1|2|V|false|0|7",
    "B|Vdd|1.5|1|2|V|true|1|7",
  ]);
  expect(measurements.properties).toMatchObject({
    LOT_ID: "L1",
    WAFER_ID: "W07",
    FINISH_T: "2026-07-01T13:00:00.000Z",
  });
  expect(units[0]).toMatchObject({ serialNumber: "A", status: { statusType: "FAILED" }, programName: "sort" });
});

test("times are in read.timeZone", async () => {
  const { units } = await read(stdf(twoSites), { read: { timeZone: "Europe/Berlin" } });
  expect(units[0].startedAt).toBe("2026-07-01T10:00:00.000Z");
});

test.each([
  ...[1, 2, 4, 8, 32].map((flags) => ({ flags, parameter: 0, want: "∅|true" })),
  ...[1, 2, 4].map((parameter) => ({ flags: 0, parameter, want: "∅|true" })),
  { flags: 16, parameter: 0, want: "∅|∅" },
  { flags: 64, parameter: 0, want: "1.5|∅" },
  { flags: 128, parameter: 8, want: "1.5|false" },
])("TEST_FLG $flags and PARM_FLG $parameter give $want", async ({ want, ...flags }) => {
  expect(await measured([ptr(1, 1.5, vdd, flags)], "value passed")).toEqual([want]);
});

test.each([
  { why: "its own limits hold for it alone", rest: [cn(""), ...limits(5, 6), cn("A")], want: "Vdd|5|6|A" },
  { why: "flags say to inherit", rest: [cn("Vdd"), ...limits(5, 6, 0x10), cn("")], want: "Vdd|1|6|V" },
  { why: "flags say there is none", rest: [cn("Vdd"), ...limits(5, 6, 0xc0), cn("\0")], want: "Vdd|∅|∅|∅" },
  { why: "a new name inherits by number", rest: [cn("Vdd hot")], want: "Vdd hot|1|2|V" },
  { why: "a new name with limits is another test", rest: [cn("Gain"), ...limits(5, 6), cn("")], want: "Gain|5|6|∅" },
])("a later record: $why", async ({ rest, want }) => {
  const rows = await measured([ptr(1, 0, vdd), ptr(1, 0, rest), ptr(1, 0)], "test low high unit");
  expect(rows).toEqual(["Vdd|1|2|V", want, "Vdd|1|2|V"]);
  // Records that repeat an earlier one are not read again.
  const again = await measured(
    [ptr(1, 0, vdd), ...Array(4).fill(ptr(1, 0, rest)), ptr(1, 0, vdd)],
    "test low high unit",
  );
  expect(again).toEqual(["Vdd|1|2|V", ...Array(4).fill(want), "Vdd|1|2|V"]);
});

test("a definition outside any part is no result, and a further lot defines its tests anew", async () => {
  const first = [mir(), ptr(1, 0, vdd, { flags: 16 }), pir(), ptr(1, 3), prr("A"), mrr];
  const { tables } = await read(Buffer.concat([stdf(first), stdf([mir("L2"), pir(), ptr(1, 4), prr("A"), mrr])]));
  expect(cellsOf(tables[0], "lot part_index")).toEqual(["L1|0", "L2|1"]);
  expect(cellsOf(tables[1], "test value high")).toEqual(["Vdd|3|2", "1|4|∅"]);
});

test("an MPR gives a row for each pin, and an FTR a verdict", async () => {
  const pmr = (index: number, name: string): StdfRecord => [1, 60, u2(index), u2(0), cn("ch"), cn(""), cn(name)];
  const mpr = (flags: number, a: number, b: number, ...rest): StdfRecord => [
    15,
    15,
    u4(2 ** 32 - 1),
    u1(1, 0, flags, 0),
    u2(2),
    u2(2),
    u1(0),
    r4(a),
    r4(b),
    ...rest,
  ];
  const ftr: StdfRecord = [
    15,
    20,
    u4(9),
    u1(1, 0, 128),
    u1(...Array(27).fill(0)),
    u2(1),
    u2(0),
    u2(3),
    u1(0),
    u2(9),
    u1(0, 0),
    ...["v", "", "", "Scan"].map(cn),
  ];
  const first = mpr(0, 1.25, 1.5, cn("Leak"), ...limits(1, 2), r4(0), r4(0), u2(3), u2(4), cn("A"));
  expect(
    await measured(
      [pmr(3, "CLK"), pmr(4, "D0"), first, mpr(128, 1.5, 9), ftr],
      "test pin value unit passed test_number",
    ),
  ).toEqual([
    "Leak|CLK|1.25|A|true|4294967295",
    "Leak|D0|1.5|A|true|4294967295",
    "Leak|CLK|1.5|A|true|4294967295",
    "Leak|D0|9|A|false|4294967295",
    "Scan|∅|∅|∅|false|9",
  ]);
});

test("results reach their own part, however the sites take turns", async () => {
  const step = fc.record({
    site: fc.nat(3),
    number: fc.nat(2),
    name: fc.constantFrom("a", "abcd", "abcde", "abcdf"),
    ends: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(step, { size: "medium" }), fc.boolean(), async (steps, order) => {
    const [records, want, waiting]: [StdfRecord[], string[], string[][]] = [[mir()], [], [[], [], [], []]];
    for (const [at, { site, number, name, ends }] of steps.entries()) {
      if (waiting[site].push(`${name}|${at}`) === 1) records.push(pir(site));
      records.push(ptr(number, at, [cn(name)], { site }));
      if (!ends) continue;
      records.push(prr(`P${at}`, { site }));
      want.push(...waiting[site].splice(0).map((row) => `P${at}|${row}`));
    }
    const { tables } = await read(stdf(records, order), {}, { growing: true });
    expect(cellsOf(tables[1], "serial test value")).toEqual(want);
  });
  await fc.assert(property, { numRuns: tries(200) });
});

test("a part may be longer than a batch, and than the window", async () => {
  const [start, one] = [stdf([mir(), pir()]), stdf([ptr(1, 2)]).subarray(6)];
  const file = Buffer.concat([start, ...Array(70_000).fill(one), stdf([prr("A"), ...part("B"), mrr]).subarray(6)]);
  const { tables } = await read(file, {}, { output: { kind: "preview", rows: 1 } });
  expect(tables.map(({ rowCount }) => rowCount)).toEqual([2, 70_001]);
});

test("while it grows, it gives the parts that have ended, and no finding", async () => {
  const file = stdf([mir(), ...part("A"), ...part("B"), mrr]);
  const ends = [1, 2].map((count) => stdf([mir(), ...["A", "B"].slice(0, count).flatMap((id) => part(id))]).length);
  for (let length = 4; length <= file.length; length += 3) {
    const { tables, findings } = await read(file.subarray(0, length), {}, { growing: true });
    const want = ["A", "B"].filter((_, at) => ends[at] <= length);
    expect([...tables.map((table) => cellsOf(table, "serial")), findings]).toEqual([want, want, []]);
  }
});

test.each([
  { records: [...part("A"), pir(), ptr(1, 2)], tail: [], want: /no MRR.*\n.*No PRR ends the part of 1 result/ },
  { records: part("A"), tail: [9, 0, 15, 10, 1], want: /cut short or damaged at byte 1\d\d. The 5 bytes/ },
  { records: part("A"), tail: Array(64).fill(0), want: /blank \(NUL bytes\) at byte/ },
  { records: [[99, 1], ...part("A"), mrr], tail: [], want: /1 record of no kind/ },
  { records: [pir(), ptr(1, 2, [u1(200, 65)]), prr("A"), mrr], tail: [], want: /1 record ended within a field/ },
])("damage is a finding: $want", async ({ records, tail, want }) => {
  const result = await read(Buffer.concat([stdf([mir(), ...(records as StdfRecord[])]), Buffer.from(tail)]));
  expect(messagesOf(result)).toMatch(want);
  expect(cellsOf(result.tables[0], "serial")).toEqual(["A"]);
});

test("another version is refused", async () => {
  await expect(read(Buffer.of(2, 0, 0, 10, 2, 3))).rejects.toThrow("STDF V3, not V4");
});

test("cut short or changed, it never crashes or passes for whole", async () => {
  await expectCutsNoticed(stdf(twoSites), 4);
  await expectChangesSurvived(stdf(twoSites, false), 4, 800, ({ tables, findings }) => {
    // STDF has no checksums, so values may change. Rows may not go in silence, unless a record became another kind.
    if (findings.length === 0) expect(tables[0].rowCount + tables[1].rowCount).toBeGreaterThan(2);
  });
});

test("past the limit of test results, every part is still a row", { tags: ["slow"] }, async () => {
  const one = stdf([prr("A")]).subarray(6);
  const file = Buffer.concat([stdf([mir()]), ...Array(200_001).fill(one), stdf([mrr]).subarray(6)]);
  const result = await read(file, {}, { output: { kind: "preview", rows: 1 } });
  expect([result.tables[0].rowCount, result.units.length]).toEqual([200_001, 200_000]);
  expect(messagesOf(result)).toMatch("Only the first 200,000 units of 200,001");
});

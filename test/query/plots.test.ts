import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lastingPartOf, successorsOf } from "../../service/datasets/successors.ts";
import { drawPlot } from "../../service/plots/draw.ts";
import { formatRow } from "../../table/format.ts";
import { dropAtOnce } from "../support/datasets.ts";
import { lines } from "../support/read.ts";
import { station } from "../support/station.ts";
import { tries } from "../support/tries.ts";
import { filtersFor, MODEL_TABLES, modelRows } from "./model.ts";
import { storeTable, temporaryService } from "./tables.ts";

const { service } = temporaryService();
const PLAIN = { x: "x", y: ["y"], filters: [], method: "MAX_MIN", intervals: 1000, style: "lines" };

/** The drawing, with its frame as `rows` of cell text. `source` is a table's reference, or `{sql}`. */
async function drawn(on, source, plot = {}) {
  const given = typeof source === "string" ? { tableId: source } : source;
  const { drawing, rows } = await drawPlot(on, given, { ...PLAIN, ...plot });
  const [batch] = rows.batches;
  return { ...drawing, rows: Array.from({ length: batch.rowCount }, (_, row) => formatRow(batch, row)) };
}

/** A table of these columns, which are FLOAT64 unless `types` says otherwise. */
function tableOf(columns, types = {}, options = {}) {
  const given = Object.entries(columns).map(([name, values]) => ({ name, dataType: types[name] ?? "FLOAT64", values }));
  const index = { name: "n", dataType: "INT32", values: given[0].values.map((_, at) => at) };
  return storeTable(service, [index, ...given], options);
}

const times = (count, valueAt) => Array.from({ length: count }, (_, at) => valueAt(at));
const sum = (values) => values.reduce((total, value) => total + value, 0);
const cell = fc.oneof(
  { arbitrary: fc.integer({ min: -8, max: 8 }), weight: 8 },
  { arbitrary: fc.constantFrom(null, Number.NaN, Number.POSITIVE_INFINITY), weight: 1 },
);
const SAMPLES = fc.array(fc.tuple(cell, cell, fc.constantFrom("a", "b", null)), {
  minLength: 1,
  maxLength: 80,
  size: "max",
});

function tableOfSamples(samples, segmentRows) {
  const [x, y, part] = [0, 1, 2].map((at) => samples.map((sample) => sample[at]));
  return tableOf({ x, y, part }, { part: "STRING" }, { segmentRows });
}

test("each curve keeps its own extremes and gaps in every interval, and gets no row of another's", async () => {
  const zooms = fc.option(fc.constantFrom([-4, 4], [0, 16], [20, 30]), { nil: undefined });
  const property = fc.asyncProperty(
    SAMPLES,
    fc.constantFrom(1, 2, 4),
    zooms,
    fc.constantFrom(7, 100),
    async (samples, intervals, zoom, segmentRows) => {
      const table = await tableOfSamples(samples, segmentRows);
      const { rows, curves, totalCount, emptyCounts, extent } = await drawn(service, table, {
        split: "part",
        intervals,
        zoom,
      });
      const placed = samples.filter(([x]) => Number.isFinite(x));
      const seen = placed.filter(([x]) => !zoom || (x >= zoom[0] && x <= zoom[1]));
      const span = (list) => [Math.min(...list.map(([x]) => x)), Math.max(...list.map(([x]) => x))];
      const [from, to] = span(seen);
      expect(extent).toEqual(placed.length > 0 ? span(placed) : undefined);
      expect([totalCount, emptyCounts]).toEqual([seen.length, [seen.filter(([, y]) => !Number.isFinite(y)).length]]);
      const outline = (list) => {
        const parts = {};
        for (const [x, y, part] of list) {
          const key = `${part} ${Math.min(intervals - 1, Math.floor(((x - from) / (to - from || 1)) * intervals))}`;
          const { low = 99, high = -99, hasGap = false } = parts[key] ?? {};
          parts[key] = Number.isFinite(y)
            ? { low: Math.min(low, y), high: Math.max(high, y), hasGap }
            : { low, high, hasGap: true };
        }
        return parts;
      };
      expect(outline(rows.map(([x, y, part]) => [Number(x), Number(y ?? Number.NaN), part]))).toEqual(outline(seen));
      expect(rows.map((row) => row[2])).toEqual(curves.flatMap(({ value, rowCount }) => times(rowCount, () => value)));
      for (const { rowCount } of curves) expect(rowCount).toBeLessThanOrEqual(4 * intervals);
    },
  );
  await fc.assert(property, { numRuns: tries(80) });
});

test("any column of any table can be x or split it, and every row that has a place is counted", async () => {
  const names = ["id", "V", "v", "file_index", "file_row_number", "c0", "when"];
  const plots = (indexType) =>
    fc.record({
      kind: fc.constantFrom("curves", "histogram"),
      x: fc.constantFrom(...names),
      y: fc.shuffledSubarray(["V", "v", "file_index"], { minLength: 1 }),
      split: fc.constantFrom(undefined, ...names),
      filters: filtersFor(indexType),
      method: fc.constantFrom("MAX_MIN", "ENTRY_EXIT", "LOSSY"),
      intervals: fc.constantFrom(1, 3, 1000),
      style: fc.constantFrom("lines", "points", "bars"),
      log: fc.subarray(["y"]),
      isAligned: fc.boolean(),
      zoom: fc.constantFrom(undefined, [-1e300, 1e300]),
    });
  const cases = MODEL_TABLES.chain((table) => fc.tuple(fc.constant(table), plots(table.columns[0].dataType)));
  const property = fc.asyncProperty(cases, async ([{ columns, ...layout }, plot]) => {
    const { totalCount } = await drawn(service, await storeTable(service, columns, layout), plot);
    const at = names.indexOf(plot.kind === "histogram" ? plot.y[0] : plot.x);
    const isCategory = ["STRING", "BOOL"].includes(columns[at].dataType);
    const hasPlace = (value) => isCategory || (value !== null && Number.isFinite(Number(value)));
    expect(totalCount).toBe(modelRows(columns, plot.filters, []).filter((row) => hasPlace(row[at])).length);
  });
  await fc.assert(property, { numRuns: tries(200) });
});

test("a cloud has points all through it, which together stand for every row", async () => {
  const [x, y] = [times(90_000, (n) => n % 300), times(90_000, (n) => Math.floor(n / 300))];
  const table = await tableOf({ x: [...x, 150], y: [...y, 3000] });
  const { rows, weights } = await drawn(service, table, { style: "points" });
  expect(rows.length).toBeLessThan(10_000);
  expect(sum(weights[0])).toBe(90_001);
  expect(rows.filter(([, y]) => y > 100 && y < 200).length).toBeGreaterThan(1000);
  expect(rows).toContainEqual(["150", "3000"]);
});

test("a logarithmic x is divided by ratios, so that its first decades keep their rows", async () => {
  const table = await tableOf({ x: times(5000, (n) => n), y: times(5000, (n) => n % 7) });
  const { places } = await drawn(service, table, { log: ["x"], intervals: 100 });
  expect(places.slice(0, 9)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

describe("a histogram", () => {
  const histogram = async (table, plot = {}) => drawn(service, await table, { kind: "histogram", x: "n", ...plot });

  test("gives the mean, the sample's σ, Cpk and the values beyond the limits", async () => {
    const table = tableOf({ y: [2, 4, 4, 4, 5, 5, 7, 9, null, Number.NaN] });
    const sigma = Math.sqrt(32 / 7);
    const [near, high] = [expect.closeTo(sigma, 12), expect.closeTo(2 / (3 * sigma), 12)];
    expect((await histogram(table, { limits: { low: 2.5, high: 7 } })).all).toMatchObject({
      count: 8,
      emptyCount: 2,
      mean: 5,
      sigma: near,
      min: 2,
      max: 9,
      belowCount: 1,
      aboveCount: 1,
      cpk: high,
    });
    expect((await histogram(table, { limits: { low: 2 } })).all.cpk).toBeCloseTo(1 / sigma, 12);
    expect((await histogram(table)).all.cpk).toBeNull();
    expect((await histogram(table, { zoom: [4, 5] })).all.count).toBe(8);
    await expect(histogram(table, { limits: { low: 7, high: 2 } })).rejects.toThrow("is not below the upper");
  });

  test("counts every value of every group once, in the bin that holds it", async () => {
    const property = fc.asyncProperty(SAMPLES, fc.integer({ min: 1, max: 30 }), async (samples, bins) => {
      const { rows } = await histogram(tableOfSamples(samples, 100), { split: "part", bins });
      const values = samples.filter(([, y]) => Number.isFinite(y));
      for (const [from, to, count, part] of rows)
        expect(values.filter(([, y, own]) => own === part && y >= from && y < to)).toHaveLength(Number(count));
      expect(sum(rows.map((row) => Number(row[2])))).toBe(values.length);
    });
    await fc.assert(property, { numRuns: tries(40) });
  });

  test.each(["FLOAT64", "FLOAT32"])(
    "of tenths in %s has one in each bin, and none beyond a limit that it equals",
    async (y) => {
      const table = tableOf({ y: times(41, (n) => (n - 20) / 10) }, { y });
      const { rows, all } = await histogram(table, { bins: 40, limits: { low: -1.1, high: 1.1 } });
      expect(rows.map(([from, , count]) => [Number(from), count])).toEqual(times(41, (n) => [(n - 20) / 10, "1"]));
      expect([all.belowCount, all.aboveCount, all.low]).toEqual([9, 9, -1.1]);
    },
  );

  test.each([
    { why: "equal values have no Cpk", y: times(7, () => 0.1), want: { mean: 0.1, sigma: 0, cpk: null } },
    { why: "one value has no σ", y: [0], want: { mean: 0, sigma: null, cpk: null } },
    { why: "no value has no mean", y: [null], want: { count: 0, mean: null, cpk: null } },
  ])("$why", async ({ y, want }) => {
    const { all, rows } = await histogram(tableOf({ y }), { limits: { high: 1 } });
    expect(all).toMatchObject(want);
    expect(sum(rows.map((row) => Number(row[2])))).toBe(all.count);
  });

  test("takes limits from columns, and gives a Cpk only where they agree", async () => {
    const columns = { y: [1, 3, 10, 30], low: [0, 0, 11, 11], part: ["a", "a", "b", "b"] };
    const { all, groups } = await histogram(tableOf(columns, { part: "STRING" }), {
      split: "part",
      limits: { low: "low" },
    });
    expect(all).toMatchObject({ doLimitsVary: true, low: null, cpk: null, belowCount: 1 });
    expect(groups.map(({ cpk }) => cpk * 3 * Math.SQRT2)).toEqual([expect.closeTo(2), expect.closeTo(0.9)]);
  });

  test("says so when values are too large to have a σ", async () => {
    await expect(histogram(tableOf({ y: [1e308, -1e308, 1e308] }))).rejects.toThrow("too large to have a σ");
  });
});

describe("files", () => {
  const unit = (number, count) =>
    `Line: ${number % 2 ? "odd" : "even"}\nLoad: ${number} A\n\nx,y\n${lines(count, (n) => `${n / 2 + number},${number * 100 + (n % 5)}`)}`;
  async function withUnits(routine = {}, counts = [2000, 2000, 5, 2000, 10]) {
    const lab = await station(routine);
    await dropAtOnce(lab, Object.fromEntries(counts.map((count, at) => [`unit${at + 1}.csv`, unit(at + 1, count)])));
    return { lab, draw: (plot, source = "datasets.unit") => drawn(lab.service, source, plot) };
  }

  test("each have a curve, and can be chosen by a property, a name or their ids", async () => {
    const { lab, draw } = await withUnits();
    const files = async (plot) => (await draw(plot)).curves.map(({ file }) => file);
    const { rows, curves } = await draw({ intervals: 10 });
    expect(curves.map(({ rowCount }) => rowCount)).toEqual([20, 20, 5, 20, 10]);
    for (const [, y, file] of rows) expect(file).toBe(`unit${Math.floor(y / 100)}`);
    expect(await files({ filters: [{ column: "Load", operation: "GREATER_THAN", value: "3" }] })).toEqual([
      "unit4",
      "unit5",
    ]);
    expect(await files({ search: "T2" })).toEqual(["unit2"]);
    expect(await files({ search: "nothing" })).toEqual([]);
    expect(await files({ files: [lab.tables().find(({ name }) => name === "unit3").id] })).toEqual(["unit3"]);
    expect((await draw({ split: "Line" })).curves.map(({ value }) => value)).toEqual([
      "odd",
      "even",
      "odd",
      "even",
      "odd",
    ]);
    const aligned = await draw({ isAligned: true, zoom: [0, 0.5] });
    expect([aligned.places, aligned.extent]).toEqual([times(10, (n) => (n % 2) / 2), [0, 999.5]]);
  });

  test("give one value each to a trend, and count once each in a property's histogram", async () => {
    const { draw } = await withUnits();
    const trend = async (plot) => (await draw({ kind: "trend", x: "row", ...plot })).rows.join(" ");
    expect(await trend()).toBe("unit1,102 unit2,202 unit3,302 unit4,402 unit5,502");
    expect(await trend({ x: "Load", statistic: "count", zoom: [2, 3] })).toBe("2,2000,unit2 3,5,unit3");
    expect(await trend({ y: ["Load"], search: "4" })).toBe("unit4,4");
    const first = [{ column: "x", operation: "LESS_THAN", value: "3" }];
    expect(await trend({ statistic: "last", filters: first })).toBe("unit1,103 unit2,201");
    const counted = async (plot) => (await draw({ kind: "histogram", ...plot })).all;
    expect(await counted({ y: ["Load"] })).toMatchObject({ count: 5, mean: 3 });
    expect(await counted({ y: ["Load"], filters: first })).toMatchObject({ count: 2, mean: 1.5 });
    expect(await counted({ statistic: "max" })).toMatchObject({ count: 5, mean: 304 });
  });

  test("that are appended to one table have a trend too, and one file alone has none", async () => {
    const { draw } = await withUnits({ table: { append: true } }, [5, 10]);
    for (const source of ["bench", "datasets.bench"])
      expect((await draw({ kind: "trend", x: "row" }, source)).rows.join(" ")).toBe("unit1.csv,102 unit2.csv,202");
    await expect(drawn(service, await tableOf({ x: [1], y: [1] }), { kind: "trend" })).rejects.toThrow("several files");
  });

  test("that are many and small give the same curves", async () => {
    const { draw } = await withUnits(
      {},
      times(12, () => 3),
    );
    expect((await draw({ zoom: [11, 12] })).rows.join(" ")).toBe(
      "11,1002,unit10 11,1100,unit11 11.5,1101,unit11 12,1102,unit11 12,1200,unit12",
    );
  });
});

test("curves beyond the limit are counted", async () => {
  const table = await tableOf({ x: times(1200, (n) => n), y: times(1200, (n) => n) });
  const { curves, leftOut } = await drawn(service, table, { split: "x" });
  expect([curves.length, leftOut.curves]).toEqual([1000, 200]);
});

test("a SELECT is drawn from all its rows, and its text in the order in which it comes", async () => {
  const long = await drawn(service, { sql: "SELECT n AS x, (n = 29000)::INT AS y FROM range(30000) t(n)" });
  expect([long.totalCount, long.rows.filter(([, y]) => y === "1")]).toEqual([30_000, [["29000", "1"]]]);
  const bars = await drawn(service, { sql: "FROM (VALUES ('b', 1), ('a', 2), (NULL, 3), ('b', 4)) t(x, y)" });
  expect([bars.axis, bars.places, bars.rows.join(" ")]).toEqual(["category", [0, 0, 1, 2], "b,1 b,4 a,2 ,3"]);
  const local = await drawn(service, {
    sql: "SELECT TIMESTAMPTZ '2026-03-14 12:00:00Z' AT TIME ZONE 'Asia/Tokyo' AS x, 1 AS y",
  });
  expect([local.columns[0].timeZone, local.places]).toEqual([null, [Date.UTC(2026, 2, 14, 21)]]);
  expect((await drawn(service, { sql: "SELECT 1 AS x, 2 AS y LIMIT 0" })).rows).toEqual([]);
});

test.each([
  ["oven2_2026-03-14", "oven2_"],
  ["2026-03-14T08-00_line7", "_line7"],
  ["tank 14.03.2026", "tank "],
  ["log7", "log"],
  ["rig2_part10", "rig2_part"],
  ["chamber", "chamber"],
  ["20260314", ""],
])("the later files of %s have %s in their names", (name, want) => {
  expect(lastingPartOf(name)).toBe(want);
});

test("a numbered file is followed by the other numbers, unless one was written beside it", async () => {
  const lab = await station();
  await dropAtOnce(lab, { "oven1.csv": "x,y\n1,2\n", "oven2.csv": "x,y\n1,3\n" });
  const { catalog } = lab.service.store;
  const { id } = lab.tables().find(({ name }) => name === "oven1");
  expect(successorsOf(catalog, id)).toBe("oven");
  catalog.run("UPDATE tables SET created_at = created_at - 3600000");
  expect(successorsOf(catalog, id)).toBe("oven1");
});

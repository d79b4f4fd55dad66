// @module-tag slow
// Plots that could mislead, and the ways to move about in one.
import { test as anyTest, expect } from "vitest";
import { shareAxes } from "../../web/plot/y-axes.ts";
import { eventually } from "../support/station.ts";
import { csvOf, inkOf, test, visit } from "./browser.ts";

const wave = (count: number) => csvOf("n,level", count, (n) => `${n},${(Math.sin(n / 40) * 10).toFixed(3)}`);

function zoomOf(page) {
  return new URLSearchParams(page.url().split("?")[1]).getAll("zoom").map(Number);
}

test("a run of empty readings, and a pause of the logger, are gaps in the line", async () => {
  const { open, table, sees, page } = await visit();
  const time = (n: number) => new Date((n < 30_000 ? n : n + 10_000) * 1000).toISOString();
  const text = csvOf("time,level", 40_000, (n) => `${time(n)},${n >= 10_000 && n < 14_000 ? "" : 5 + (n % 7) / 8}`);
  await open(`tables/${await table("tank.csv", text)}/plot`);
  await sees("4,000 rows without level");
  await eventually(async () => expect(await inkOf(page, 0, [0, 0.19])).toBeGreaterThan(500));
  expect([await inkOf(page, 0, [0.205, 0.275]), await inkOf(page, 0, [0.605, 0.795])]).toEqual([0, 0]);
});

test("a scatter of many points is filled, and not only its edges", async () => {
  const { open, table, sees, page } = await visit();
  const text = csvOf("a,b", 60_000, (n) => `${(n * 7919) % 1009},${(n * 104_729) % 997}`);
  await open(`tables/${await table("cloud.csv", text)}/plot?x=a&y=b`);
  await sees("The density of 60,000 rows");
  await eventually(async () => expect(await inkOf(page, 0, [0.4, 0.6], [0.4, 0.6])).toBeGreaterThan(2000));
});

test("a link names its columns, so it opens the same plot once the table would suggest another", async () => {
  const { server, open, page } = await visit();
  const columns = ["n", "a", "b"].map((name, at) => ({
    name,
    dataType: at ? "FLOAT64" : "INT32",
    columnType: at ? "NORMAL" : "INDEX",
  }));
  const { id } = (await server.call("POST", "/nidataframe/v1/tables", { name: "log", columns })).body;
  const append = (data) => server.call("POST", `/nidataframe/v1/tables/${id}/data`, { frame: { data } });
  const shows = async (url: string, name: string) => {
    await page.goto("about:blank");
    await page.goto(url);
    await page.getByRole("img", { name, exact: true }).waitFor();
  };
  await append([0, 1, 2].map((n) => [`${n}`, "1", `${n % 2}`]));
  await open(`tables/${id}`);
  await page.getByRole("img", { name: "b against n" }).waitFor();
  const link = page.url();
  await append(Array.from({ length: 30 }, (_, n) => [`${n + 3}`, `${(n * 7) % 23}`, "0"]));
  await shows(link.split("?")[0], "a against n");
  await shows(link, "b against n");
});

test("columns with no unit and of different sizes each fill the height", async () => {
  const { open, table, page } = await visit();
  const text = csvOf("n,pressure,leak", 400, (n) => `${n},${101_325 + (n % 50)},${(1000 - (n % 70)) / 1e6}`);
  await open(`tables/${await table("air.csv", text)}/plot?x=n&y=pressure&y=leak`);
  for (const series of [0, 1])
    for (const heights of [
      [0.15, 0.35],
      [0.65, 0.85],
    ])
      await eventually(async () => expect(await inkOf(page, series, [0, 1], heights)).toBeGreaterThan(20));
});

anyTest.each([
  {
    why: "no unit, and one would flatten the other",
    ranges: [
      [1000, 1001],
      [1100, 1101],
    ],
    want: [[0], [1]],
  },
  {
    why: "no unit, and alike",
    ranges: [
      [0, 10],
      [5, 7],
    ],
    want: [[0, 1]],
  },
  {
    why: "a limit beside its reading",
    ranges: [
      [3.2, 3.4],
      [3.5, 3.5],
    ],
    want: [[0, 1]],
  },
  {
    why: "two supply rails",
    unit: "V",
    ranges: [
      [3.29, 3.31],
      [11.9, 12.1],
    ],
    want: [[0, 1]],
  },
  {
    why: "one unit, and far apart",
    unit: "Pa",
    ranges: [
      [101_300, 101_350],
      [0.001, 0.002],
    ],
    want: [[0], [1]],
  },
  {
    why: "too many to have one each",
    ranges: [20, 30, 40, 50, 60].map((low) => [low, low + 0.1]),
    want: [[0, 1, 2, 3, 4]],
  },
])("y axes: $why", ({ unit, ranges, want }) => {
  expect(shareAxes(ranges.map((range) => ({ unit, range })))).toEqual(want);
});

test("zooming out and panning stop at the whole table, also from a link", async () => {
  const { open, table, sees, button, page } = await visit();
  await open(`tables/${await table("wave.csv", wave(1001))}/plot?x=n&y=level&zoom=50&zoom=350`);
  await sees("All 301 rows drawn");
  await page.getByRole("img", { name: /against/ }).focus();
  await page.keyboard.press("ArrowLeft");
  await eventually(() => expect(zoomOf(page)).toEqual([0, 300]));
  await button("Zoom out").click();
  await sees("All 601 rows drawn");
  expect(zoomOf(page)).toEqual([0, 600]);
  await button("Zoom out").click();
  await sees("Drag to zoom");
  expect(zoomOf(page)).toEqual([]);
});

test("on a touch screen a tap reads a row, two fingers zoom and one pans", async () => {
  const { open, table, sees, button, page } = await visit({ isPhone: true });
  await open(`tables/${await table("wave.csv", wave(1001))}/plot`);
  await sees("Pinch to zoom");
  const screen = await page.context().newCDPSession(page);
  /** Each finger goes from one fraction of the chart's width to another. */
  async function slide(...fingers: [number, number][]) {
    await page.locator(".u-over").scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator(".u-over").boundingBox();
    for (const step of [0, 0.3, 0.6, 1]) {
      const touchPoints = fingers.map(([from, to], id) => ({
        id,
        x: x + width * (from + (to - from) * step),
        y: y + 40,
      }));
      await screen.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }
  const near = (...ends: number[]) =>
    eventually(() => expect(zoomOf(page)).toEqual(ends.map((end) => expect.closeTo(end, -1.3))));
  await slide([0.5, 0.5]);
  expect(Number(await page.locator(".readout strong").textContent())).toBeCloseTo(500, -1.3);
  await slide([0.4, 0.1], [0.6, 0.9]);
  await near(375, 625);
  await sees(/All 2\d\d rows drawn/);
  await slide([0.8, 0.4]);
  await near(475, 725);
  await slide([0.05, 0.42], [0.95, 0.58]);
  await near();
  expect(await button("Zoom out").isDisabled()).toBe(true);
});

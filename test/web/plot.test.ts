// @module-tag slow
import { test as anyTest, expect } from "vitest";
import { fromLog, logTicks } from "../../web/plot/log-axis.ts";
import { eventually } from "../support/station.ts";
import { csvOf, gridRows, inkOf, saved, startsWithRows, test, visit } from "./browser.ts";

const START = Date.UTC(2026, 2, 14);
const SPIKE = 12_345;
const SOAK = csvOf("time,cycle,supply (V),state", 50_000, (n) => {
  const volts = n === SPIKE ? 9.5 : 3 + ((n * 37) % 101) / 1000;
  return `${new Date(START + n * 10).toISOString()},${n >> 10},${volts},on`;
});

/** The frame that the server answers `action` with. */
async function drawnAfter(page, action: () => Promise<unknown>) {
  const [response] = await Promise.all([page.waitForResponse(/\/api\/v1\/plots$/), action()]);
  return (await response.json()).frame;
}

test("a table opens with its measurement drawn, spike and all, and zooms down to single samples", async () => {
  const { open, table, sees, button, page } = await visit();
  const id = await table("soak.csv", SOAK);
  const whole = await drawnAfter(page, () => open(`tables/${id}`));
  expect(whole.columns).toEqual(["time", "supply (V)"]);
  expect(whole.data.map(([, volts]) => volts)).toContain("9.5");
  await page.getByRole("img", { name: "supply (V) against time (UTC)" }).waitFor();
  await sees("Decimated to 2,000 of 50,000 rows");
  await eventually(async () => expect(await inkOf(page, 0)).toBeGreaterThan(500));

  const { x, y, width } = await page.locator(".u-over").boundingBox();
  const zoomed = await drawnAfter(page, async () => {
    await page.mouse.move(x + width * 0.24, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.255, y + 50, { steps: 3 });
    await page.mouse.up();
  });
  const times = zoomed.data.map(([time]) => Date.parse(time));
  expect(times).toContain(START + SPIKE * 10);
  expect(new Set(times.slice(1).map((time, at) => time - times[at]))).toEqual(new Set([10]));
  await page.reload();
  await sees(`All ${times.length} rows drawn`);

  await page.getByRole("img", { name: /against/ }).focus();
  expect((await drawnAfter(page, () => page.keyboard.press("+"))).data.length).toBeLessThan(times.length * 0.6);
  await button("Reset zoom").click();
  await sees("Decimated to 2,000 of 50,000 rows");
});

test("the axes, the method and the intervals can be chosen", async () => {
  const { open, table, sees, button, page } = await visit();
  await open(`tables/${await table("soak.csv", SOAK)}/plot`);
  await button(/^Min and max/).click();
  await page.getByLabel("Even sample").check();
  await page.getByLabel("Intervals").fill("50");
  await page.keyboard.press("Enter");
  await sees("Decimated to 50 of 50,000 rows");
  await button(/^Y /).click();
  await button("cycle").click();
  await page.getByRole("img", { name: "supply (V), cycle against time (UTC)" }).waitFor();
  await button("supply (V)").click();
  await button(/^X /).click();
  await button("supply (V)").click();
  await page.getByRole("img", { name: /^cycle against supply \(V\)/ }).waitFor();
  expect(await page.getByLabel("Style").inputValue()).toBe("points");
});

test.for([
  {
    why: "a sweep is x, rather than the row number",
    text: csvOf("gate,drain", 40, (n) => `${n / 8},${(n % 9) / 4}`),
    want: "drain against gate",
  },
  {
    why: "a constant is passed over",
    text: csvOf("n,limit,reading", 40, (n) => `${n},5.5,${(n % 9) / 4}`),
    want: "reading against n",
  },
  {
    why: "columns of one size go together",
    text: csvOf("n,a,b,c", 40, (n) => `${n},${(n % 9) / 4},${(n % 11) / 4},${(n % 13) * 900.5}`),
    want: "a, b against n",
  },
  {
    why: "a time that is made of a date and a time of day is x",
    text: csvOf("n,Date,Time,oven", 40, (n) => `${n},2026-03-14,08:${10 + n}:00,${(n % 9) / 4}`),
    want: "oven against timestamp (UTC)",
  },
  {
    why: "so it is where it repeats, is set back, and follows forty columns",
    text: csvOf(`n,Date,Time,oven,${Array.from({ length: 40 }, (_, at) => `c${at}`)}`, 60, (n) => {
      return `${n},2026-03-14,08:${10 + ((n >> 2) % 12)}:00,${(n % 9) / 4}${",1".repeat(40)}`;
    }),
    want: "oven against timestamp (UTC)",
  },
])("the first plot: $why", async ({ text, want }) => {
  const { open, table, page } = await visit();
  await open(`tables/${await table("a.csv", text)}`);
  expect(await page.locator(".chart-canvas").getAttribute("aria-label")).toBe(want);
});

test("sensors that take turns in the rows open as a line each, in a table, a dataset and a SELECT", async () => {
  const { open, table, page } = await visit();
  const timeOf = (n) => new Date(Date.UTC(2026, 2, 1, 0, Math.floor(n / 3))).toISOString();
  const line = (n) => `${timeOf(n)},${n % 2 ? "ok" : "idle"},${"abc"[n % 3]},${(n % 3) * 10 + (n % 7) / 4}`;
  const id = await table("rooms.csv", csvOf("time,state,sensor,reading", 900, line));
  for (const view of [`tables/${id}`, "datasets/rooms", "sql?view=plot&q=SELECT time, sensor, reading FROM rooms"]) {
    await page.goto("about:blank");
    await open(view);
    await page.getByRole("img", { name: "reading against time (UTC)" }).waitFor();
    expect(await page.locator(".legend li").allTextContents()).toEqual(["a", "b", "c"]);
  }
});

test("an x whose values differ only in their last bit is drawn", async () => {
  const { open, table, page } = await visit();
  await open(`tables/${await table("a.csv", "n,x\n1,1\n2,1.0000000000000002\n")}/plot?x=x&y=n`);
  await eventually(async () => expect((await page.locator(".u-over").boundingBox()).width).toBeGreaterThan(900));
});

test("a pinned panel is stored, follows new rows, and downloads just the rows that Inspect shows", async () => {
  const { server, open, sees, link, button, page } = await visit();
  const columns = [
    { name: "n", dataType: "INT32", columnType: "INDEX" },
    { name: "level", dataType: "FLOAT64", properties: { unit: "mm" } },
  ];
  const tables = "/nidataframe/v1/tables";
  const { id } = (await server.call("POST", tables, { name: "tank", columns })).body;
  const append = (from: number) => {
    const data = Array.from({ length: 100 }, (_, at) => [`${from + at}`, `${((from + at) * 7) % 23}`]);
    return server.call("POST", `${tables}/${id}/data`, { frame: { data } });
  };
  await append(0);
  await open("dashboard");
  await sees("No panels yet");
  await open(`tables/${id}?intervals=4`);
  await button("Pin to dashboard").click();
  await page.getByLabel("Title").fill("Tank 1");
  await page.keyboard.press("Enter");
  await page.getByRole("region", { name: "Tank 1" }).getByText("Decimated to 8 of 100 rows").waitFor();
  expect((await server.get("/api/v1/panels")).panels).toMatchObject([
    { tableId: id, plot: { y: ["level"], intervals: 4 } },
  ]);
  await append(100);
  await sees("Decimated to 8 of 200 rows");

  await link("Inspect").click();
  await startsWithRows(page, "1,0,0");
  const shown = (await gridRows(page)).map((row) => `${row.split(",").slice(1)}\r\n`);
  const file = await saved(button("Download CSV (decimated)"));
  expect(shown).toHaveLength(8);
  expect([file.name, file.text]).toEqual([
    "Tank 1 (decimated, MAX_MIN, 4 intervals).csv",
    `"n","level"\r\n${shown.join("")}`,
  ]);

  await page.goBack();
  await server.call("DELETE", `${tables}/${id}`);
  await sees("This panel's table has been deleted");
  await button("Change").click();
  await button("Remove").click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await sees("No panels yet");
});

test("a panel of the last hour moves on with the newest row", async () => {
  const { server, open, sees, link, button, page } = await visit();
  const columns = [
    { name: "time", dataType: "TIMESTAMP", columnType: "INDEX" },
    { name: "level", dataType: "FLOAT64" },
  ];
  const { id } = (await server.call("POST", "/nidataframe/v1/tables", { name: "tank", columns })).body;
  const append = (...minutes: number[]) => {
    const data = minutes.map((minute) => [new Date(START + minute * 60_000).toISOString(), `${minute}`]);
    return server.call("POST", `/nidataframe/v1/tables/${id}/data`, { frame: { data } });
  };
  await append(0, 30, 60, 90);
  await open(`tables/${id}`);
  await page.getByLabel("Time window").selectOption("Last hour");
  await sees("All 3 rows drawn");
  await button("Pin to dashboard").click();
  await button("Pin").click();
  await link("Inspect").click();
  await append(140);
  await sees("All 2 rows drawn");
  const { text } = await saved(button("Download CSV (decimated)"));
  expect(text.match(/\d+(?=\r)/g)).toEqual(["90", "140"]);
  await link("tank").click();
  expect(await page.getByLabel("Time window").inputValue()).toBe("3600000");
});

test("logarithmic axes leave out zero, say so, and zoom by decades", async () => {
  const { open, table, sees, button, page } = await visit();
  const sweep = csvOf("hertz,gain", 42, (n) => (n === 0 ? "0,1" : `${10 ** ((n - 1) / 10)},${n % 7}`));
  await open(`tables/${await table("bode.csv", sweep)}/plot?x=hertz&y=gain`);
  await page.getByLabel("Scales").selectOption("Log X and Y");
  await sees("All 41 rows drawn");
  await sees("Values of 0 or less are not drawn");
  await button("Zoom in").click();
  await sees("All 21 rows drawn");
  expect(page.url()).toContain("zoom=10&zoom=1000");
});

anyTest.each([
  { why: "many decades", from: 1e-12, to: 1, count: 4, want: [1e-12, 1e-9, 1e-6, 1e-3, 1] },
  { why: "few decades", from: 3, to: 120, count: 8, want: [5, 10, 20, 50, 100] },
  { why: "part of a decade", from: 1.05, to: 1.45, count: 5, want: [1.1, 1.2, 1.3, 1.4] },
])("a logarithmic axis has round ticks: $why", ({ from, to, count, want }) => {
  expect(logTicks(Math.log10(from), Math.log10(to), count).map(fromLog)).toEqual(want);
});

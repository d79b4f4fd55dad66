// @module-tag slow
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { test as anyTest, expect, onTestFinished } from "vitest";
import { drawPlot } from "../../service/plots/draw.ts";
import { listPanels } from "../../service/plots/panels.ts";
import { openService } from "../../service/service.ts";
import { eventually } from "../support/station.ts";
import { csvOf, inkOf, test, visit } from "./browser.ts";

const PLOT = { x: "n", y: ["a"], filters: [], method: "MAX_MIN", intervals: 10, style: "lines" };
const HOUR = 3_600_000;

/** A reading every ten minutes, from this hour of a day in March. */
function logFrom(hour: number, count: number) {
  return csvOf(
    "time,oven",
    count,
    (n) => `${new Date(Date.UTC(2026, 2, 14, hour, n * 10)).toISOString()},${180.5 + (n % 3)}`,
  );
}

test("a panel of the last hour goes on in its logger's next file, not in another's, and shows its age", async () => {
  const { open, table, sees, button, page } = await visit();
  await open(`tables/${await table("oven1_2026-03-14.csv", logFrom(0, 144))}`);
  await page.getByLabel("Time window").selectOption("Last hour");
  await button("Pin to dashboard").click();
  expect(await page.getByLabel("Only files whose names contain").inputValue()).toBe("oven1_");
  await button("Pin").click();
  await page.getByRole("region", { name: "oven1: oven" }).getByText("Up to 2026-03-14 23:50:00 UTC").waitFor();
  await table("oven2_2026-03-15.csv", logFrom(24, 30));
  await table("oven1_2026-03-15.csv", logFrom(24, 3));
  await sees("Up to 2026-03-15 00:20:00 UTC");
  await sees("All 7 rows drawn");
  expect(await page.locator(".legend li").allTextContents()).toEqual(["oven"]);
  await sees("Last rows just now");
  expect(await page.locator(".stale").count()).toBe(0);

  // The page's clock is not the tab's, which other tests share.
  await page.evaluate((later) => Object.assign(Date, { now: () => later }), Date.now() + 3.1 * HOUR);
  await page.getByRole("link", { name: "Inspect" }).click();
  await page.locator(".stale").getByText("3 h ago").waitFor();
});

test("panels can be renamed, moved, dragged and edited", async () => {
  const { server, open, table, button, page } = await visit();
  const tableId = await table(
    "a.csv",
    csvOf("n,a,b", 9, (n) => `${n},${n % 3},${n % 4}`),
  );
  for (const title of ["One", "Two", "Three"])
    await server.call("POST", "/api/v1/panels", { tableId, title, plot: PLOT });
  const orderIs = (...titles: string[]) =>
    eventually(async () => expect(await page.locator(".panel h2").allTextContents()).toEqual(titles));
  async function change(title: string, item: string) {
    await page.getByRole("region", { name: title }).getByRole("button", { name: "Change" }).click();
    await button(item).click();
  }
  await open("dashboard");
  await change("Three", "Move earlier");
  await orderIs("One", "Three", "Two");
  await page.getByRole("heading", { name: "Two" }).dragTo(page.getByRole("heading", { name: "One" }));
  await orderIs("Two", "One", "Three");
  await change("One", "Rename");
  await page.getByLabel("Title").fill("Uno");
  await page.keyboard.press("Enter");
  await orderIs("Two", "Uno", "Three");

  await change("Uno", "Edit the plot");
  await button(/^Y /).click();
  await button("b").click();
  await page.keyboard.press("Escape");
  await button("Save the panel").click();
  await page.getByRole("region", { name: "Uno" }).getByRole("img", { name: "a, b against n" }).waitFor();
  await server.call("POST", "/api/v1/panels", { tableId, title: "Four", plot: PLOT });
  await orderIs("Two", "Uno", "Three", "Four");
});

test("a SELECT's result can be plotted and pinned", async () => {
  const { open, table, link, button, sees, page } = await visit();
  await table(
    "a.csv",
    csvOf("n,station,volts", 30, (n) => `${n},${"ABC"[n % 3]},${n / 4}`),
  );
  await open(`sql?${new URLSearchParams({ q: "SELECT station, avg(volts) AS mean FROM a GROUP BY 1 ORDER BY 1" })}`);
  await link("Plot").click();
  await page.getByRole("img", { name: "mean against station" }).waitFor();
  await eventually(async () => expect(await inkOf(page, 0)).toBeGreaterThan(50_000));
  await button("Pin to dashboard").click();
  await button("Pin").click();
  await page.getByRole("region", { name: "Query: mean" }).getByRole("img", { name: "mean against station" }).waitFor();

  await page.getByRole("region", { name: "Query: mean" }).getByRole("link", { name: "SQL" }).click();
  await sees("All 3 rows drawn");
  await page.goto(page.url().replace(/q=[^&]*/, "q=SELECT+n,+volts+FROM+a"));
  await page.getByRole("img", { name: "volts against n" }).waitFor();
});

anyTest("panels of 0.1.0 are drawn, and one with a time window follows its dataset", async () => {
  const root = mkdtempSync(join(tmpdir(), "tabledrop-"));
  cpSync(join(import.meta.dirname, "../fixtures/store-0.1.0"), root, { recursive: true });
  const windowed = { ...PLOT, x: "time", y: ["volts [V]"], lastMs: HOUR };
  const old = new Sqlite(join(root, "data", "catalog.sqlite"));
  old
    .prepare("INSERT INTO panels (table_id, title, plot) SELECT id, 'Hour', ? FROM tables WHERE name = 'renamed'")
    .run(JSON.stringify(windowed));
  old.close();
  const service = await openService({ config: join(root, "tabledrop.yaml") });
  onTestFinished(async () => {
    await service.close();
    rmSync(root, { recursive: true });
  });
  const panels = listPanels(service);
  expect(panels.map(({ title, tableId }) => [title, tableId.startsWith("datasets.")])).toEqual([
    ["Pinned", false],
    ["Hour", true],
  ]);
  for (const panel of panels) expect((await drawPlot(service, panel, panel.plot)).rows.rowCount).toBeGreaterThan(0);
});

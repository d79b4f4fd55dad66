// @module-tag slow
import { expect } from "vitest";
import { eventually } from "../support/station.ts";
import { csvOf, inkOf, saved, test, visit } from "./browser.ts";

/** A sweep of one unit, whose mean current is 2 more than ten times its number. */
function sweepOf(unit: number, count = 20) {
  const preamble = `Station: ${unit % 2 ? "A" : "B"}\nTemperature: ${20 + unit} °C\n\n`;
  return preamble + csvOf("V (V),I (mA)", count, (n) => `${n / 2},${unit * 10 + (n % 5)}`);
}

async function withSweeps(units: number[], count?: number) {
  const tab = await visit();
  for (const unit of units) await tab.table(`sweep${unit}.csv`, sweepOf(unit, count));
  const lists = (...names: string[]) =>
    eventually(async () => expect(await tab.page.locator(".files tbody th").allTextContents()).toEqual(names));
  return { ...tab, lists };
}

test("a dataset lists its files, which can be sorted, searched and filtered by their properties", async () => {
  const { open, link, button, sees, page, table, lists } = await withSweeps([10, 2, 1]);
  await open("datasets");
  await link("sweep").click();
  await lists("sweep1", "sweep2", "sweep10");
  await link("Temperature (°C)").click();
  await link("Temperature (°C)").click();
  await lists("sweep10", "sweep2", "sweep1");
  await link("B").first().click();
  await lists("sweep10", "sweep2");
  await table("sweep4.csv", sweepOf(4));
  await lists("sweep10", "sweep4", "sweep2");
  await page.getByLabel("File name contains").fill("EEP1");
  await lists("sweep10");
  await button("Remove the filter Station = B").click();
  await lists("sweep10", "sweep1");
  await page.getByRole("navigation", { name: "Views of the dataset" }).getByText("Rows").click();
  await sees("80 rows");
  await eventually(async () => expect(await page.locator(".grid-row").first().textContent()).toContain("sweep1.csv"));
});

test("a dataset can be renamed, and another merged into it", async () => {
  const { open, link, button, sees, page, table, lists } = await withSweeps([1]);
  await table(
    "bench.csv",
    csvOf("U,current,power", 5, (n) => `${n},${n * 2},${n * 3}`),
  );
  await open("datasets");
  await link("sweep").click();
  await button("Rename").click();
  await page.getByLabel("Name", { exact: true }).fill("bench");
  await page.keyboard.press("Enter");
  await sees('There is a dataset "bench" already');
  await page.getByLabel("Name", { exact: true }).fill("diodes");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "diodes" }).waitFor();
  await button("Merge").click();
  await page.getByLabel("bench").check();
  await page.getByRole("dialog").getByRole("button", { name: "Merge" }).click();
  await lists("bench", "sweep1");
});

function legendIs(page, ...names: string[]) {
  return eventually(async () => expect(await page.locator(".legend li").allTextContents()).toEqual(names));
}

test("five files are five lines, of which some can be ticked, or coloured by a property", async () => {
  const { open, link, button, sees, page } = await withSweeps([1, 2, 3, 4, 5], 3000);
  await open("tables");
  await link("sweep1").click();
  await link("Compare with 4 other files").click();
  await legendIs(page, "sweep1", "sweep2", "sweep3", "sweep4", "sweep5");
  await sees("Decimated to 10,000 of 15,000 rows");
  for (const series of [0, 1, 2, 3, 4]) expect(await inkOf(page, series)).toBeGreaterThan(1000);
  await page.getByLabel("Plot sweep2").check();
  await page.getByLabel("File name contains").fill("5");
  await page.getByLabel("Plot sweep5").check();
  await legendIs(page, "sweep2", "sweep5");
  await page.reload();
  await legendIs(page, "sweep2", "sweep5");
  await button("Untick 2 files").click();
  await page.getByLabel("File name contains").clear();
  await button("Split").click();
  await button("Station").click();
  await legendIs(page, "A", "B");
});

test("files that are appended to one table open as a line for each", async () => {
  const { open, table, page } = await visit({ routines: [{ table: { append: true } }] });
  await table("sweep1.csv", sweepOf(1));
  await open(`tables/${await table("sweep2.csv", sweepOf(2))}`);
  await page.getByRole("img", { name: "I (mA) against V (V)" }).waitFor();
  await legendIs(page, "sweep1.csv", "sweep2.csv");
});

test("a histogram with limits and a trend can be pinned, and take in a later file", async () => {
  const { open, button, sees, page, table } = await withSweeps([1, 2, 3]);
  const figuresAre = (...cells: string[]) =>
    eventually(async () => expect(await page.locator(".statistics td").allTextContents()).toEqual(cells));
  async function pin() {
    await button("Pin to dashboard").click();
    await button("Pin").click();
  }
  await open("datasets/sweep");
  await page.getByLabel("Kind of plot").selectOption("Histogram");
  await page.getByLabel("Value of each file").selectOption("Each file's mean");
  await button("Limits and bins").click();
  await page.getByLabel("Lower limit").fill("-8");
  await page.getByLabel("Upper limit").fill("37");
  await button("Apply").click();
  await figuresAre("3", "22", "10", "0.50", "0", "0", "12", "32");
  await pin();
  await page.getByRole("region", { name: "sweep: histogram of I (mA)" }).getByText("3 files counted").waitFor();

  await open("datasets/sweep");
  await page.getByLabel("Kind of plot").selectOption("Trend across files");
  await page.getByRole("img", { name: "mean of I (mA) against file" }).waitFor();
  await pin();
  const trend = page.getByRole("region", { name: "sweep: trend of I (mA)" });
  await trend.getByText("All 3 files drawn").waitFor();
  await table("sweep4.csv", sweepOf(4));
  await sees("All 4 files drawn");
  await figuresAre("4", "27", "12.91", "0.26", "0", "1", "12", "42");
  await trend.getByRole("link", { name: "Inspect" }).click();
  const { text } = await saved(button("Download CSV (trend)"));
  expect(text.split("\r\n").slice(0, 3)).toEqual(['"file","mean of I (mA)"', "sweep1,12", "sweep2,22"]);
});

test("the figures of a split histogram leave it its height, and curves get their x back after a trend", async () => {
  const { open, page } = await withSweeps([1, 2, 3, 4, 5, 6]);
  await open("datasets/sweep?kind=trend&x=Temperature&style=points&split=Temperature");
  await page.getByLabel("Kind of plot").selectOption("Histogram");
  await page.getByRole("table", { name: "Statistics" }).waitFor();
  const [chart, figures] = await Promise.all(
    [".chart-area", ".statistics"].map((css) => page.locator(css).boundingBox()),
  );
  expect(chart.height).toBe(figures.height);
  await page.getByLabel("Kind of plot").selectOption("Curves");
  await page.getByRole("img", { name: "I (mA) against V (V)" }).waitFor();
});

test("loops, whose x rises at first and turns back later, open as points", async () => {
  const { open, table, page } = await visit();
  for (const unit of [1, 2]) {
    const loop = csvOf("E,j", 1600, (n) => `${(800 - Math.abs(800 - n)) / 8},${unit * Math.sin(n / 250)}`);
    await table(`loop${unit}.csv`, loop);
  }
  await open("datasets/loop");
  await page.getByRole("img", { name: "j against E" }).waitFor();
  expect(await page.getByLabel("Style").inputValue()).toBe("points");
});

import { expect } from "vitest";
import { eventually } from "../support/station.ts";
import { csvOf, test, visit } from "./browser.ts";

/** A sweep of one unit, whose current is `unit` times its voltage. */
function sweepOf(unit: number, count = 20) {
  const preamble = `Station: ${unit % 2 ? "A" : "B"}\nTemperature: ${20 + unit} °C\n\n`;
  return preamble + csvOf("V (V),I (mA)", count, (n) => `${n / 2},${(n / 2) * unit + (n % 3) / 8}`);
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

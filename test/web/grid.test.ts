// @module-tag slow
import fc from "fast-check";
import { test as anyTest, expect } from "vitest";
import { rescale, TALLEST_ELEMENT } from "../../web/grid/viewport.ts";
import { eventually } from "../support/station.ts";
import { csvOf, gridRows, startsWithRows, test, visit } from "./browser.ts";

/** 56 million pixels, where Chromium stops an element at 33 million. */
const ROWS = 2_000_000;

anyTest("the scroll bar reaches both ends, in order, and leads back to where it was set", () => {
  const fraction = fc.double({ min: 0, max: 1, noNaN: true });
  fc.assert(
    fc.property(fc.integer({ min: TALLEST_ELEMENT, max: 2 ** 31 - 1 }), fraction, fraction, (content, a, b) => {
      const toBar = (offset: number) => rescale(offset, content, TALLEST_ELEMENT);
      const [low, high] = [Math.min(a, b), Math.max(a, b)].map((part) => Math.round(part * content));
      expect([toBar(0), toBar(content)]).toEqual([0, TALLEST_ELEMENT]);
      expect(toBar(low)).toBeLessThanOrEqual(toBar(high));
      expect(rescale(toBar(low), TALLEST_ELEMENT, content)).toBeCloseTo(low, 3);
    }),
  );
});

test("a table taller than an element can be is reached by bar, wheel, keys and row number", {
  tags: ["slow"],
}, async () => {
  const { open, table, page } = await visit();
  await open(
    `tables/${await table(
      "tall.csv",
      csvOf("n,v", ROWS, (n) => `${n},${n % 7}`),
    )}/rows`,
  );
  const grid = page.getByRole("grid");
  const rowAt = (n: number) => `${(n + 1).toLocaleString("en-US")},${n},${n % 7}`;
  const drag = (fraction: number) =>
    grid.evaluate((bar, part) => bar.scrollTo(0, (bar.scrollHeight - bar.clientHeight) * part), fraction);
  await startsWithRows(page, rowAt(0));

  await drag(1);
  await eventually(async () => expect((await gridRows(page)).at(-1)).toBe(rowAt(ROWS - 1)));
  await drag(0.5);
  await eventually(async () => expect((await gridRows(page))[0]).toMatch(/^999,9\d\d,9999\d\d,\d$/));

  await page.getByLabel("Go to row").fill("1,234,568");
  await page.keyboard.press("Enter");
  await startsWithRows(page, rowAt(1_234_567));
  await grid.hover();
  for (const rows of [10, 20, 30]) {
    await page.mouse.wheel(0, 280);
    await startsWithRows(page, rowAt(1_234_567 + rows));
  }

  await page.keyboard.press("Control+End");
  await eventually(async () => expect((await gridRows(page)).at(-1)).toBe(rowAt(ROWS - 1)));
  await page.keyboard.press("Control+Home");
  await startsWithRows(page, rowAt(0));
});

test("a request for rows that have gone out of sight is cancelled", async () => {
  const { open, table, page } = await visit();
  await open(
    `tables/${await table(
      "long.csv",
      csvOf("n,v", 5000, (n) => `${n},1`),
    )}/rows`,
  );
  await startsWithRows(page, "1,0,1");
  const isSlow = (request) => request.postDataJSON()?.skip === 2048;
  await page.route("**/query-data", (route) => isSlow(route.request()) || route.continue());
  const jump = (row: string) =>
    page
      .getByLabel("Go to row")
      .fill(row)
      .then(() => page.keyboard.press("Enter"));
  await Promise.all([page.waitForRequest(isSlow), jump("2150")]);
  await Promise.all([page.waitForEvent("requestfailed", isSlow), jump("4000")]);
  await startsWithRows(page, "4,000,3999,1");
});

test("of 2,500 columns only those in sight are read and drawn", async () => {
  const { open, table, button, page } = await visit();
  const cells = (cell: (at: number) => unknown) => Array.from({ length: 2499 }, (_, at) => cell(at)).join();
  const id = await table(
    "wide.csv",
    csvOf(
      cells((at) => `ch${at}`),
      3,
      (row) => cells((at) => at + ((row + 1) % 3) / 4),
    ),
  );
  const widths: number[] = [];
  page.on(
    "request",
    (request) => request.url().endsWith("query-data") && widths.push(request.postDataJSON().columns.length),
  );
  await open(`tables/${id}/rows`);
  await button("Go to column").click();
  await page.getByLabel("Find a column").fill("ch1700");
  await page.keyboard.press("Enter");
  await eventually(async () => expect(await page.locator(".cell.active").textContent()).toBe("1700.25"));
  await page.keyboard.press("End");
  await eventually(async () => expect(await page.locator(".cell.active").textContent()).toBe("2498.25"));
  const { x, width } = await page.locator(".cell.active").boundingBox();
  expect(x + width).toBeLessThan(1300);
  expect(await page.getByRole("columnheader").count()).toBeLessThan(30);
  expect(widths.reduce((sum, count) => sum + count)).toBeLessThan(200);
});

test("the keys sort and copy, filters hold after a reload, and INT64 keeps every digit", async () => {
  const { open, table, button, sees, page } = await visit();
  const id = await table("ids.csv", "n,id,note\n1,9007199254740993,a\n2,9223372036854775807,\n3,9007199254740992,b\n");
  await page.context().grantPermissions(["clipboard-read"]);
  await open(`tables/${id}/rows`);
  await startsWithRows(page, "1,1,9007199254740993,a");
  await page.getByRole("grid").focus();
  for (const key of ["ArrowRight", "Control+c"]) await page.keyboard.press(key);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("9007199254740993");
  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await startsWithRows(page, "1,3,9007199254740992,b", "2,1,9007199254740993,a");
  await page.keyboard.press("Enter");
  await startsWithRows(page, "1,2,9223372036854775807,");
  expect(
    await page.locator(".grid-row .cell").evaluateAll((all) => all.some((cell) => cell.scrollWidth > cell.clientWidth)),
  ).toBe(false);

  await button("Filter").click();
  await page.getByRole("combobox", { name: "Column" }).selectOption({ label: "id" });
  await page.getByRole("combobox", { name: "Test" }).selectOption({ label: "≤" });
  await page.getByLabel("Value").fill("many");
  await button("Apply").click();
  await sees('"many" is not an integer');
  await page.getByLabel("Value").fill("9007199254740992");
  await page.keyboard.press("Enter");
  await startsWithRows(page, "1,3,9007199254740992,b");
  await page.reload();
  await eventually(async () => expect(await gridRows(page)).toEqual(["1,3,9007199254740992,b"]));
  await button(/^Remove the filter/).click();
  await startsWithRows(page, "1,2,9223372036854775807,");
});

test("Back returns to the rows that were in sight", async () => {
  const { open, table, link, sees, page } = await visit();
  await open(
    `tables/${await table(
      "a.csv",
      csvOf("n,v", 2000, (n) => `${n},x`),
    )}/rows`,
  );
  await startsWithRows(page, "1,0,x");
  await page.getByLabel("Go to row").fill("1500");
  await page.keyboard.press("Enter");
  await startsWithRows(page, "1,500,1499,x");
  await link("Run 1").click();
  await sees("Original file");
  await page.goBack();
  await startsWithRows(page, "1,500,1499,x");
});

// @module-tag slow
import { expect } from "vitest";
import { csv, eventually } from "../support/station.ts";
import { saved, startsWithRows, test, visit } from "./browser.ts";

const editorOf = (page) => page.getByRole("textbox", { name: "SQL" });
const holds = (page, text) => eventually(async () => expect(await editorOf(page).innerText()).toBe(text));

async function write(page, text) {
  await editorOf(page).press("Control+a");
  await page.keyboard.insertText(text);
}

test("a mistake is marked in place, a long one scrolls, and a result can be downloaded whole", async () => {
  const { open, table, sees, button, page } = await visit();
  await table("run-07.csv", csv(1, 12_000));
  await open("sql");
  await write(page, 'SELECT n\nFROM "run-07" WHERE ORDER BY n');
  await page.keyboard.press("Control+Enter");
  await sees(/^Line 2, character 21: The SQL has a syntax error/);
  expect(await page.locator(".cm-lintRange-error").textContent()).toBe("ORDER");
  await write(page, "SELECT error(repeat('long' || chr(10), 200))");
  await button("Run").click();
  const alert = page.getByRole("alert").filter({ hasText: "Invalid Input" });
  await alert.hover();
  await page.mouse.wheel(0, 500);
  await eventually(async () => expect(await alert.evaluate((element) => element.scrollTop)).toBeGreaterThan(0));

  await write(page, 'SELECT n * 2 AS twice FROM "run-07" ORDER BY n DESC');
  await button("Run").click();
  await startsWithRows(page, "1,24000");
  await sees("The first 10,000 of 12,000 rows");
  await button("Download").click();
  expect((await saved(button(/^CSV/))).text.split("\r\n")).toHaveLength(12_002);
});

test("edits outlast a reload and Back, and the editor is loaded only here", async () => {
  const { open, sees, link, button, page } = await visit();
  const scripts = [];
  page.on("request", (request) => request.url().endsWith(".js") && scripts.push(request.url()));
  await open("tables");
  await sees("No tables yet");
  expect(scripts.filter((url) => url.includes("editor"))).toEqual([]);
  await link("SQL").click();
  for (const n of [1, 2]) {
    await write(page, `SELECT ${n}`);
    await button("Run").click();
    await startsWithRows(page, `1,${n}`);
  }
  expect(scripts.filter((url) => url.includes("editor"))).toHaveLength(1);
  await write(page, "SELECT 3");
  await page.reload();
  await holds(page, "SELECT 3");
  await page.goBack();
  await holds(page, "SELECT 1");
  await page.goForward();
  await holds(page, "SELECT 3");
  await link("Tables").click();
  await page.goBack();
  await holds(page, "SELECT 3");
});

test("tables and columns are completed, in quotes where they need them", async () => {
  const { open, table, page } = await visit();
  await table("burn-in.csv", "n,supply (V)\n1,3.3\n");
  const choose = async (typed, name) => {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name }).first().click();
  };
  await open("sql");
  await write(page, "FROM ");
  await choose("bur", /^burn-in$/);
  await choose(" b JOIN datasets.", /^burn/);
  await choose(" USING (n) SELECT b.", /^supply/);
  await choose(', b."su', /^supply/);
  await holds(page, 'FROM "burn-in" b JOIN datasets.burn_in USING (n) SELECT b."supply (V)", b."supply (V)"');
  await page.keyboard.press("Control+Enter");
  await startsWithRows(page, "1,3.3,3.3");
});

test("the sidebar follows the store, goes past 100 tables, finds routines, and inserts names apart", async () => {
  const { server, open, table, button, page } = await visit({ routines: [{ name: "ovens" }] });
  const columns = [{ name: "n", dataType: "INT32", columnType: "INDEX" }];
  for (let n = 0; n < 101; n++) await server.call("POST", "/nidataframe/v1/tables", { name: `Unit-${n}`, columns });
  await open("sql");
  await editorOf(page).waitFor();
  await button("Show more tables").click();
  await button("Unit-0").click();
  await holds(page, 'SELECT * FROM "Unit-0" LIMIT 100');
  await table("late.csv", csv(1, 2));
  await button("late").waitFor();
  await write(page, "SELECT * FROM");
  await button("test_results").click();
  await holds(page, "SELECT * FROM test_results");
  await page.getByLabel("Find a name").fill("OVEN");
  await button("test_results").waitFor({ state: "detached" });
  await button("routines.ovens").waitFor();
});

test("a result shows its units, and calls only a time in UTC so", async () => {
  const { open, table, page, sees } = await visit();
  await table("run.csv", "time,volts\n,V\n2026-03-04 12:00:00,3.3\n2026-03-04 12:00:01,3.4\n");
  await open(`sql?q=${encodeURIComponent("SELECT time, time AT TIME ZONE 'Asia/Tokyo' AS local, volts FROM run")}`);
  await sees("2026-03-04 21:00:00.000");
  const headers = (await page.getByRole("columnheader").allTextContents()).join("|");
  expect(headers).toMatch(/timeUTC · TIMESTAMP\|localTIMESTAMP\|voltsV · FLOAT64/);
});

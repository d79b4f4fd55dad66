// @module-tag slow
import ExcelJS from "exceljs";
import { expect } from "vitest";
import { eventually } from "../support/station.ts";
import { csvOf, startsWithRows, test, visit } from "./browser.ts";

const roles = (page) => page.$$eval("[data-line]", (rows) => rows.map((row) => row.dataset.role).join());
const hasRoles = (page, wanted) => eventually(async () => expect(await roles(page)).toBe(wanted));
const names = (table) => table.columns.map(({ name, properties: { unit } }) => (unit ? `${name} [${unit}]` : name));

async function save(page, scope?: RegExp) {
  await page.getByRole("button", { name: "Save…" }).click();
  if (scope) await page.getByLabel(scope).check();
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByText(/^Saved, and/).waitFor();
}

test("a doubt's button shows that reading, and saving it teaches the dataset until it is forgotten", async () => {
  const { server, open, sees, link, button, page } = await visit();
  await server.load("clean.csv", "n,x\n1,2\n");
  for (const day of [1, 2]) await server.load(`day${day}.csv`, `when,v\n0${day}/04/2026 08:00,1.5\n`);
  await open();
  await link("With findings").click();
  await link("clean.csv").waitFor({ state: "detached" });
  await link("Day first").first().click();
  await startsWithRows(page, "1,2026-04-02 08:00:00.000,1.5");
  await page.getByLabel("Time zone").selectOption("Europe/Berlin");
  await startsWithRows(page, "1,2026-04-02 06:00:00.000,1.5");
  await page.goBack();
  await startsWithRows(page, "1,2026-04-02 08:00:00.000,1.5");
  expect(server.runs()).toHaveLength(3);
  await save(page);
  await sees("Saved, and 2 files read again.");
  expect(await server.rows("day1", ["when"])).toEqual(["2026-04-01T08:00:00.000Z"]);

  await button("Forget").click();
  await page.getByRole("dialog").getByRole("button", { name: "Forget" }).click();
  await link("Month first").waitFor();
  expect(await server.rows("day1", ["when"])).toEqual(["01/04/2026 08:00"]);
});

test("by touch, lines are marked and a column is renamed, and an end is saved for this file alone", async () => {
  const { server, open, button, page } = await visit({ isPhone: true });
  const content = "Rig 4\n101,102\n7,8\n1,2\n3,4\n5,6\n";
  for (const name of ["rig1.csv", "rig2.csv"]) await server.load(name, content.replace("4", name));
  await open("runs/1");
  for (const [line, mark] of [
    [2, "Names"],
    [3, "Units"],
    [5, "Table ends"],
  ]) {
    await button(`Line ${line}`).tap();
    await button(mark).tap();
  }
  await hasRoles(page, "note,names,units,row,row,unread");
  await page.getByRole("columnheader", { name: "102" }).tap();
  await page.getByLabel("Name", { exact: true }).fill("Force");
  await page.getByLabel("Unit", { exact: true }).fill("kN");
  await page.keyboard.press("Enter");
  await page.getByLabel("Type").selectOption("FLOAT64");
  await page.getByRole("columnheader", { name: "Force kN · FLOAT64" }).waitFor();
  await save(page);
  const table = (name) => server.tables().find((each) => each.name === name);
  expect([names(table("rig1")), table("rig1").rowCount]).toEqual([["101 [7]", "Force [kN]"], 2]);
  expect(table("rig2").rowCount).toBeGreaterThan(3);
});

test("a failed file shows all its bad rows, also far down, and is stored once they are set aside", async () => {
  const { server, open, sees, link, button, page } = await visit();
  await server.load(
    "log.csv",
    csvOf("n,v", 2400, (n) => (n % 100 === 50 ? `${n},1,5` : `${n},1.5`)),
  );
  await open("runs/1");
  await sees("In all, 24 rows are bad.");
  await eventually(async () => expect(await page.locator("[data-role=bad]").count()).toBe(24));
  await page.getByLabel("First selected line").fill("1200");
  await page.keyboard.press("Enter");
  await page.getByRole("cell", { name: "1198,1.5" }).waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.type("1202\n");
  await eventually(async () => expect(await page.locator("[aria-pressed=true]").count()).toBe(3));
  await button(/^Show lines 25 to/).click();
  await button("Line 40").waitFor();
  await link("Set the bad rows aside").click();
  await sees("24 bad rows would be set aside");
  await save(page);
  await server.holds(2376);
});

test("a workbook shows each sheet's cells, and a mark holds for that sheet alone", async () => {
  const { server, open, button, page } = await visit();
  const workbook = new ExcelJS.Workbook();
  workbook.addWorksheet("Plain").addRows([
    ["n", "v"],
    [1, 2.5],
    [2, 3.5],
  ]);
  workbook.addWorksheet("Bands").addRows([
    [125, 250],
    [61, 62],
    [63, 64],
  ]);
  await server.load("book.xlsx", new Uint8Array(await workbook.xlsx.writeBuffer()));
  await open("runs/1");
  await hasRoles(page, "names,row,row");
  await page.getByLabel("Sheet or file").selectOption("Bands");
  await page.locator(".file-lines").getByRole("cell", { name: "250" }).click();
  await button("Names").click();
  await startsWithRows(page, "1,61,62");
  await save(page, /^Only for/);
  await startsWithRows(page, "1,61,62");
  expect(server.tables().map(names).sort()).toEqual([
    ["125", "250"],
    ["n", "v"],
  ]);
});

test("the encoding and the delimiter change the lines and the table, unless the routine sets them", async () => {
  const { server, open, page } = await visit({ routines: [{ read: { decimal: "." } }] });
  await server.load("a.txt", Buffer.from("n:T \xf8C\n1:20.5\n2:21.5\n", "latin1"));
  await open("runs/1");
  await page.getByLabel("Encoding").selectOption("cp437 (DOS)");
  await page.locator(".file-lines").getByRole("cell", { name: "n:T °C" }).waitFor();
  await page.getByLabel("Delimiter").selectOption("Colon");
  await startsWithRows(page, "1,1,20.5");
  expect(await page.getByLabel("Decimal mark").isDisabled()).toBe(true);
});

test("a change that would fail the file says why beside the Save button", async () => {
  const { server, open, button, page } = await visit();
  await server.load("a.csv", "n,v\n1,2\n2,2.5\n");
  await open("runs/1");
  await page.getByRole("columnheader", { name: "v FLOAT64" }).click();
  await page.getByLabel("Type").selectOption("INT32");
  await page.locator(".save-bar").getByText('The file would fail. Line 3, column "v": "2.5"').waitFor();
  expect(await button("Save…").isDisabled()).toBe(true);
});

test("after a slow run, a small file's lines are shown at once, and a large one's when asked for", async () => {
  const { server, open, button, page } = await visit();
  await server.load("small.csv", "n,v\n1,2\n");
  await server.load(
    "large.csv",
    csvOf("n,note", 1100, (n) => `${n},${"x".repeat(1000)}`),
  );
  await page.route(/runs\/\d$/, async (route) => {
    const run = await (await route.fetch()).json();
    await route.fulfill({ json: { ...run, startedAt: new Date(Date.parse(run.finishedAt) - 9000).toISOString() } });
  });
  await open("runs/1");
  await hasRoles(page, "names,row");
  await open("runs/2");
  await button("Show how the file is read").click();
  await button("Line 2").waitFor();
});

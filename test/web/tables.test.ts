// @module-tag slow
import ExcelJS from "exceljs";
import { parquetReadObjects } from "hyparquet";
import { expect } from "vitest";
import { csv, eventually } from "../support/station.ts";
import { csvOf, saved, startsWithRows, test, visit } from "./browser.ts";

const KEY = "a-long-random-text";

test("tables are found by name and by property, a page at a time", async () => {
  const { server, open, sees, link, button, page } = await visit();
  const listed = (count: number) => eventually(async () => expect(await page.locator("tbody tr").count()).toBe(count));
  await open("tables");
  await sees("No tables yet");
  const columns = [{ name: "n", dataType: "INT32", columnType: "INDEX" }];
  await Promise.all(
    Array.from({ length: 55 }, (_, n) =>
      server.call("POST", "/nidataframe/v1/tables", {
        name: `Unit-${n}`,
        columns,
        properties: { line: n < 3 ? "East" : "West" },
      }),
    ),
  );
  await listed(50);
  await button("Next").click();
  await listed(5);
  await page.getByLabel("Search by name").fill("unit-2");
  await listed(11);
  await page.getByLabel("Property").fill("LIN");
  await page.locator("datalist option[value=line]").waitFor({ state: "attached" });
  await page.locator("datalist option[value=West]").waitFor({ state: "attached" });
  await page.getByLabel("Value contains").fill("east");
  await listed(1);
  await link("Unit-2").click();
  await sees("No rows");
  await page.goBack();
  await page.getByLabel("Search by name").fill('") or ("');
  await sees("No table matches");
});

test("a table shows its columns and source, and its name and properties can be changed", async () => {
  const { server, open, table, sees, button, page } = await visit();
  await open(`tables/${await table("a.csv", "n,supply (V)\n1,3.3\n2,3.4\n")}/details`);
  await page.getByRole("row", { name: "supply (V) FLOAT64 V" }).waitFor();
  await page.getByRole("region", { name: "Source" }).getByRole("link", { name: "Run 1" }).waitFor();
  await button("Edit").click();
  await page.getByLabel("Name", { exact: true }).fill("renamed");
  await button("Remove sourceRun").click();
  await button("Add a property").click();
  await page.getByLabel("Property", { exact: true }).last().fill("__proto__");
  await page.getByLabel("Value").last().fill("kept");
  await button("Save").click();
  await page.getByRole("heading", { name: "renamed" }).waitFor();
  expect(JSON.stringify(server.tables()[0].properties)).toBe('{"sourceFile":"a.csv","__proto__":"kept"}');

  await button("Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await sees("No tables yet");
  await page.goBack();
  await sees("There is no such table");
});

test("a long list of columns does not squeeze the heading", async () => {
  const { open, link, sees, table } = await visit();
  const names = Array.from({ length: 60 }, (_, at) => `v${at}`);
  await open(
    `tables/${await table(
      "a.csv",
      csvOf(names.join(), 2, (row) => names.map(() => row).join()),
    )}/rows`,
  );
  const tab = link("Details");
  const before = await tab.boundingBox();
  await tab.click();
  await sees("Takes rows by the API");
  expect(Math.abs((await tab.boundingBox()).y - before.y)).toBeLessThan(3);
});

test("an open table follows its growing file", async () => {
  const { server, open, page } = await visit({ watches: true });
  server.write("log.csv", csv(1, 2));
  await server.holds(2);
  await open(`tables/${server.tables()[0].id}/rows`);
  await startsWithRows(page, "1,1,a1", "2,2,a2");
  server.write("log.csv", csv(1, 3));
  await startsWithRows(page, "1,1,a1", "2,2,a2", "3,3,a3");
});

test("with a key, the page asks for it, and the browser still saves all three formats from a link", async () => {
  const { server, open, table, sees, button, page } = await visit({ apiKey: KEY });
  const id = await table(
    "größe.csv",
    csvOf("n,note", 3000, (n) => `${n},${n === 2999 ? "=1+1" : "x"}`),
  );
  await open(`tables/${id}?sort=n&descending=1&where=["n","GREATER_THAN","499"]`);
  for (const wrong of ["wrong", "鍵"]) {
    await page.getByLabel("API key", { exact: true }).fill(wrong);
    await page.keyboard.press("Enter");
    await sees("The server does not accept that key.");
  }
  await page.getByLabel("API key", { exact: true }).fill(KEY);
  await page.keyboard.press("Enter");
  await startsWithRows(page, "1,2999,=1+1");
  await page.reload();

  const files = [];
  for (const format of [/^CSV/, /^Excel/, /^Parquet/]) {
    await button("Download").click();
    files.push(await saved(button(format)));
  }
  const [text, workbook, parquet] = files;
  expect(files.map(({ url }) => url.startsWith(`${server.url}/api/v1/downloads/`) && !url.includes(KEY))).toEqual([
    true,
    true,
    true,
  ]);
  expect(text.text).toBe(
    csvOf('"n","note"', 2500, (at) => `${2999 - at},${at === 0 ? "'=1+1" : "x"}`).replaceAll("\n", "\r\n"),
  );
  const [sheet] = (await new ExcelJS.Workbook().xlsx.load(workbook.bytes)).worksheets;
  expect([sheet.rowCount, sheet.getCell("A2501").value]).toEqual([2501, 500]);
  const rows = await parquetReadObjects({ file: new Uint8Array(parquet.bytes).buffer });
  expect([rows.length, rows[0]]).toEqual([2500, { n: 2999, note: "=1+1" }]);

  await button("Forget the API key").click();
  await page.reload();
  await sees("This server needs its API key");
});

test("a test result's Data Tables tab opens and downloads each of its tables", async () => {
  const { server, open, table, sees, link, button, page } = await visit();
  await open("results");
  await sees("No test results yet");
  const [named, naming] = [await table("named.csv", csv(1, 3000)), await table("naming.csv", csv(1, 2))];
  const results = [
    {
      programName: "final",
      status: { statusType: "FAILED" },
      serialNumber: "SN1",
      partNumber: "PSU",
      dataTableIds: [named],
    },
    { programName: "final", status: { statusType: "PASSED" }, serialNumber: "SN2" },
  ];
  const { body } = await server.call("POST", "/nitestmonitor/v2/results", { results });
  await server.call("PATCH", `/nidataframe/v1/tables/${naming}`, { testResultId: body.results[0].id });
  await page.getByRole("row", { name: "Failed SN1 PSU final" }).waitFor();
  await page.getByLabel("Status").selectOption("FAILED");
  await link("SN2").waitFor({ state: "detached" });
  await link("SN1").click();
  await link("Data Tables").click();
  await button("Download").first().click();
  const file = await saved(button(/^CSV/));
  expect([file.name, file.text.split("\r\n").length]).toEqual(["named.csv", 3002]);
  await link("naming").click();
  await startsWithRows(page, "1,1,a1", "2,2,a2");
});

test("a table with a blank name can be opened, and ≠ says that it drops empty cells", async () => {
  const { server, open, table, sees, link, button, page } = await visit();
  const id = await table("a.csv", "n,v\n1,5\n2,\n3,6\n");
  await server.call("PATCH", `/nidataframe/v1/tables/${id}`, { name: "   " });
  await open("tables");
  await link("(blank name)").click();
  await button("Filter").click();
  await page.getByRole("combobox", { name: "Column" }).selectOption("v");
  await page.getByRole("combobox", { name: "Test" }).selectOption("≠");
  await sees("This leaves out the empty cells too.");
  await page.getByRole("textbox", { name: "Value" }).fill("5");
  await button("Apply").click();
  await sees("v ≠ 5, and not empty");
  await startsWithRows(page, "1,3,6");
});

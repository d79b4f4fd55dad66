import { expect } from "vitest";
import { test, visit } from "./browser.ts";

const CHANGING = [
  "Change",
  "Choose files",
  "Delete",
  "Dismiss",
  "Edit",
  "Merge",
  "Pin to dashboard",
  "Rename",
  "Retry",
  "Undo",
];
const RUN = "Serial: SN1\n\ntime,volts\n,V\n2026-03-04 12:00:00,3.3\n2026-03-04 12:00:01,3.4\n";

test("under the read key every view works, and none shows a control that changes things", {
  tags: ["slow"],
}, async () => {
  const routines = [{ table: { index: "time" } }];
  const { server, page, open, table, button } = await visit({ routines, apiKey: "ours", readKey: "theirs" });
  const id = await table("run.csv", RUN);
  await table("other.csv", "time,a,b,c\n2026-03-04 12:00:00,x,y,z\n2026-03-04 12:00:01,x,y,z\n");
  await server.load("bad.csv", "time,v\n1,1\n1,2\n");
  const plot = { x: "time", y: ["volts"], filters: [], method: "MAX_MIN", intervals: 10, style: "lines" };
  await server.call("POST", "/api/v1/panels", { tableId: id, title: "volts", plot });
  const [{ id: dataset }] = (await server.get("/api/v1/datasets")).datasets;
  const views = new Set([
    "",
    "runs/1",
    "runs/3",
    "tables",
    `tables/${id}`,
    "datasets",
    `datasets/${dataset}`,
    "dashboard",
    "results",
    "sql?q=FROM run",
  ]);

  const refused: string[] = [];
  const pending = new Set();
  page.on("response", (answer) => answer.status() === 403 && refused.push(answer.url()));
  page.on("request", (request) => request.url().endsWith("/events") || pending.add(request));
  for (const event of ["requestfinished", "requestfailed"]) page.on(event, (request) => pending.delete(request));
  async function controlsUnder(key: string) {
    await open();
    await page.getByLabel("API key", { exact: true }).fill(key);
    await page.keyboard.press("Enter");
    await button("Forget the API key").waitFor();
    // After a reload the page must ask what its saved key may do.
    await page.reload();
    const seen = new Set<string>();
    for (const view of views) {
      await open(view);
      // A view has settled when two frames pass with no request under way.
      do
        await page.evaluate(
          "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))",
        );
      while (pending.size > 0 || (await page.locator(".spinner").count()) > 0);
      for (const text of await page.locator("main button, main summary").allTextContents()) seen.add(text.trim());
      for (const url of await page.$$eval(".tabs a", (tabs) => tabs.map((tab) => tab.hash))) views.add(url.slice(2));
    }
    await button("Forget the API key").click();
    return [...seen];
  }
  const [full, read] = [await controlsUnder("ours"), await controlsUnder("theirs")];
  const changing = (texts: string[]) => CHANGING.filter((word) => texts.some((text) => text.startsWith(word)));
  expect([changing(full), changing(read), refused]).toEqual([CHANGING, [], []]);
  expect(read).toContain("Download");
});

// @module-tag slow
import { expect } from "vitest";
import { noteConfigError } from "../../service/serving/state.ts";
import { csv, eventually } from "../support/station.ts";
import { csvOf, saved, startsWithRows, test, visit } from "./browser.ts";

const BAD = "n,volts\n1,3.3\n2,oops\n3,3.4\n";
const volts = (read = {}) => [{ read: { columns: { volts: "FLOAT64" }, ...read } }];

test("the first screen names the watched folder, and shows a file that arrives there", async () => {
  const { server, open, sees, link, page } = await visit({ watches: true });
  await open();
  await sees("No files yet");
  await sees(server.path(""));
  server.write("run-07.csv", csv(1, 3));
  await link("run-07").click();
  await startsWithRows(page, "1,1,a1", "2,2,a2", "3,3,a3");
  await link("Run 1").click();
  expect((await saved(page.getByRole("button", { name: "Original file" }))).text).toBe(csv(1, 3));
});

test("chosen files show their progress, and a file may be dropped on any view", async () => {
  const { server, open, link, button, page } = await visit();
  let release: () => void;
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/uploads*", (route) => held.then(() => route.continue()));
  await open();
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Choose files").click()]);
  await chooser.setFiles(
    ["a", "b", "c"].map((name) => ({ name: `${name}.csv`, mimeType: "text/csv", buffer: Buffer.from(csv(1, 2)) })),
  );
  await page.getByRole("progressbar", { name: "Uploading b.csv" }).waitFor();
  await page.getByText("1 more file to upload").waitFor();
  release();
  await server.holds(2, 2, 2);

  await link("SQL").click();
  await page.evaluate(
    (content) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], "dropped.csv"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    csv(1, 5),
  );
  await link("dropped").waitFor();
  expect(await page.getByRole("progressbar").count()).toBe(0);
});

test("an upload that is refused says why", async () => {
  const { open, sees, page } = await visit({ routines: [{ files: "*.csv" }] });
  await open();
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("x") });
  await sees('Not uploaded. No routine takes an upload named "a.txt"');
});

test("a failed run shows its cause, its line and the fix, and can be retried or dismissed", async () => {
  const { server, open, sees, link, button, page } = await visit({ routines: volts() });
  await server.load("good.csv", "n,volts\n1,3.3\n");
  await server.load("bad.csv", BAD);
  await open();
  await link("Failed (1)").click();
  await link("good.csv").waitFor({ state: "detached" });
  await sees('Line 3, column "volts": "oops" is not a number.');
  expect(await page.locator(".source-line code").textContent()).toBe("2,oops");
  expect(await page.locator("mark").textContent()).toBe("oops");
  await sees(/^Fix: .*read\.nulls/);
  await button("Retry").click();
  await eventually(() => expect(server.runs().map(({ status }) => status)).toEqual(["succeeded", "failed", "failed"]));
  await page.locator('a[href="#/runs/3"]').first().waitFor();
  await button("Dismiss").click();
  await link("bad.csv").waitFor({ state: "detached" });
  expect(server.runs().map(({ settled }) => settled)).toEqual([undefined, "superseded", "dismissed"]);
});

test("findings and rejected rows are in the list, and every one is on the run's page", async () => {
  const { server, open, sees, link, button } = await visit({ routines: volts({ onBadRow: "reject" }) });
  await server.load(
    "mixed.csv",
    csvOf("n,volts,amps", 600, (n) => `${n},${n % 5 === 4 ? `bad${n}` : 3.3},${n === 2 ? "N/A" : 1.5}`),
  );
  await open();
  await sees("became null");
  await sees("120 rows rejected");
  await sees("4,bad4,1.5");
  await link("See all the rejected rows").click();
  await button("Next").click();
  await sees("599,bad599,1.5");
});

test("Undo asks first, and Retry brings the rows back", async () => {
  const { server, open, sees, button, page } = await visit();
  await server.load("a.csv", csv(1, 3));
  await open();
  await button("Undo").click();
  await sees("This takes back the file's 3 rows");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await server.holds(3);
  await button("Undo").click();
  await page.getByRole("dialog").getByRole("button", { name: "Undo" }).click();
  await sees("Undone");
  await server.holds();
  await button("Retry").click();
  await sees("Succeeded");
  await server.holds(3);
});

const fileOf = (name: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(csv(1, 2)) });

test("an upload's outcome shows despite a filter, also of a repeat, and one that failed can be sent again", async () => {
  const { open, sees, link, button, page } = await visit();
  await open("?status=failed&file=other");
  await page.route("**/uploads*", (route) => route.abort());
  await page.locator("input[type=file]").setInputFiles(["a.csv", "b.csv"].map(fileOf));
  await sees("2 uploads failed");
  await page.unrouteAll();
  await button("Send all again").click();
  for (const name of ["a", "b"]) await link(name).waitFor();
  await page.locator("input[type=file]").setInputFiles(fileOf("a.csv"));
  await sees("1 file had been uploaded before");
});

test("a dropped folder leaves out what a watched one does", async () => {
  const { server, open, sees, link, page } = await visit();
  for (const name of ["a.csv", "a.tdms_index", "Thumbs.db", "day/b.csv.part", ".git/c.csv"])
    server.write(`rig/${name}`, csv(1, 2));
  await open();
  await sees("No files yet");
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [server.path("rig")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: 400, y: 400, data });
  await sees("3 temporary or system files left out");
  await link("rig/a.csv").waitFor();
  expect(server.runs().map(({ file }) => file)).toEqual(["rig/a.csv"]);
});

test("Retry all keeps to the search", async () => {
  const { server, open, button } = await visit({ routines: volts() });
  for (const name of ["east1.csv", "west.csv", "east2.csv"]) await server.load(name, BAD);
  await open("?status=failed&file=EAST");
  await button("Retry these 2").click();
  await eventually(() =>
    expect(
      server
        .runs()
        .slice(3)
        .map(({ file }) => file),
    ).toEqual(["east1.csv", "east2.csv"]),
  );
});

test("what is overdue is marked, and a wrong config is explained until it is mended", async () => {
  const { server, open, sees, page } = await visit({ routines: [{ silentAfterMs: 50 }], watches: true });
  server.save("oven.csv", csv(1, 2));
  noteConfigError(server.service, "tabledrop.yaml:3: <b>wacth</b>: There is no such key.");
  await open();
  await sees("<b>wacth</b>");
  noteConfigError(server.service, undefined);
  await page
    .getByLabel("Regular arrivals")
    .getByRole("listitem")
    .filter({ hasText: /datasets\.oven.*Last came.*Overdue/ })
    .waitFor();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

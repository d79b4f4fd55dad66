// @module-tag slow
import { expect } from "vitest";
import { eventually } from "../support/station.ts";
import { csvOf, startsWithRows, test, visit } from "./browser.ts";

test("names and cells from a file stay text in every view", async () => {
  const { server, open, sees, button, page } = await visit();
  const markup = "<img src=x onerror=alert(1)>";
  const { tables, runs } = (await server.load(`${markup}.csv`, `n,${markup},note\n1,1.5,${markup}\n2,0.5,b\n`)).body;
  const { id } = tables[0];
  await open(`tables/${id}`);
  await startsWithRows(page, `1,1,1.5,${markup}`);
  await button("Pin to dashboard").click();
  await button("Pin").click();
  await page.getByRole("link", { name: "Inspect" }).waitFor();
  for (const view of ["", `runs/${runs[0].id}`, "tables", `tables/${id}`, `tables/${id}/details`, "dashboard", "sql"]) {
    await page.goto("about:blank");
    await open(view);
    await sees(markup);
    expect(await page.locator("main img[src]").count()).toBe(0);
  }
  const asMarkup = () => page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>x</b>"));
  page.removeAllListeners("console");
  await expect(asMarkup()).rejects.toThrow("TrustedHTML");
});

test("the page follows the system's theme until another is chosen", async () => {
  const { open, button, page } = await visit({ colorScheme: "dark" });
  const isDark = () =>
    page.evaluate(() => Number.parseInt(getComputedStyle(document.body).backgroundColor.slice(4), 10) < 128);
  await open();
  expect(await isDark()).toBe(true);
  await button("Light theme").click();
  await page.reload();
  expect(await isDark()).toBe(false);
  await button("Dark theme").click();
  await page.emulateMedia({ colorScheme: "light" });
  await eventually(async () => expect(await isDark()).toBe(false));
});

test("Tab and Enter lead from the first screen to a table's rows", async () => {
  const { open, table, link, page } = await visit();
  await table("only.csv", "n,v\n1,a\n2,b\n");
  await open();
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(12);
      await page.keyboard.press("Tab");
    }
  }
  for (const name of ["Tables", "only"]) {
    await tabTo(link(name));
    await page.keyboard.press("Enter");
  }
  await startsWithRows(page, "1,1,a");
  await tabTo(page.getByRole("grid"));
  for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  expect(await page.locator(".cell.active").textContent()).toBe("b");
  expect(await page.title()).toBe("only · Tabledrop");
});

test("a view says that it is loading, that the server is away, or that its link is wrong", async () => {
  const { open, table, sees, button, link, page } = await visit();
  const id = await table("a.csv", "n,v\n1,a\n");
  const waiting = [];
  await page.route("**/query-tables", (route) => waiting.push(route));
  await open("tables");
  await sees("Loading…");
  await eventually(() => expect(waiting).not.toEqual([]));
  await waiting[0].abort();
  await sees("The server cannot be reached.");
  await button("Try again").waitFor();
  await page.unrouteAll();
  await page.reload();
  await link("a").waitFor();

  await open(`tables/${id}?sort=gone`);
  await sees('There is no column "gone"');
  await open(`tables/${id}?where=["n`);
  await sees("This view cannot be shown");
  await page.goBack();
  await sees('There is no column "gone"');
  await open("nowhere");
  await sees("There is no such page");
});

test("Next starts at the top, and Back or the list's name returns to the place and the search", async () => {
  const { server, open, link, button, page } = await visit();
  const columns = [{ name: "n", dataType: "INT32", columnType: "INDEX" }];
  for (let n = 100; n < 200; n++) await server.call("POST", "/nidataframe/v1/tables", { name: `Unit-${n}`, columns });
  const top = () => page.locator("main").evaluate((main) => main.scrollTop);
  await open("tables?name=unit&sort=NAME&ascending=1");
  await button("Next").click();
  await link("Unit-150").waitFor();
  expect(await top()).toBe(0);

  await link("Unit-190").scrollIntoViewIfNeeded();
  const left = await top();
  expect(left).toBeGreaterThan(500);
  for (const back of [() => page.goBack(), () => page.locator("main").getByRole("link", { name: "Tables" }).click()]) {
    await link("Unit-190").click();
    await page.getByRole("heading", { name: "Unit-190" }).waitFor();
    await back();
    await eventually(async () => expect(await top()).toBe(left));
    expect(await page.getByLabel("Search by name").inputValue()).toBe("unit");
  }
});

test("a key may have any letters, and forgetting it locks every tab", async () => {
  const apiKey = "zażółć-100€-a-long-text";
  const { server, open, sees, button, page } = await visit({ apiKey });
  const other = await page.context().newPage();
  await other.goto(server.url);
  await open();
  for (const tab of [page, other]) {
    await tab.getByLabel("API key", { exact: true }).fill(apiKey);
    await tab.keyboard.press("Enter");
    await tab.getByText("No files yet").waitFor();
  }
  await button("Forget the API key").click();
  await sees("This server needs its API key");
  await other.getByText("This server needs its API key").waitFor();
  await other.reload();
  await other.getByText("This server needs its API key").waitFor();
  await other.close();
});

test("on a phone every section is in sight, and so is the whole value of a tapped cell", async () => {
  const { open, table, page } = await visit({ isPhone: true });
  const note = "a long remark that no column is wide enough to show and which ends here";
  await open(
    `tables/${await table(
      "a.csv",
      csvOf("n,note,volts", 99, (n) => `${n},${note},${n % 7}.5`),
    )}`,
  );
  const isInSight = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const corners = [document.elementFromPoint(left + 8, top + 4), document.elementFromPoint(right - 8, bottom - 4)];
    return corners.every((found) => element.contains(found)) && element.scrollWidth <= element.clientWidth;
  };
  for (const link of await page.getByRole("navigation", { name: "Main" }).getByRole("link").all())
    expect(await link.evaluate(isInSight)).toBe(true);
  await page
    .getByRole("gridcell", { name: note })
    .first()
    .tap({ position: { x: 20, y: 10 } });
  await page.locator(".grid-value").getByText(note).waitFor();
  expect(await page.locator(".grid-value").evaluate(isInSight)).toBe(true);
});

test("on a phone no list and no row of tabs is cut off", async () => {
  const { open, table, sees, page } = await visit({ isPhone: true });
  const id = await table("oven.csv", "Serial: SN1\nOperator: Ann\n\nn,volts\n1,1.5\n2,2.5\n");
  for (const [view, text] of [
    ["", "Succeeded"],
    ["tables", "oven.csv"],
    ["datasets", "just now"],
    [`tables/${id}`, "All 2 rows drawn"],
    [`tables/${id}/details`, "FLOAT64"],
  ]) {
    await open(view);
    await sees(text);
    const cutOff = await page.$$eval("main, .tabs, .scrolling, .chip .clipped", (all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent),
    );
    expect(cutOff).toEqual([]);
  }
});

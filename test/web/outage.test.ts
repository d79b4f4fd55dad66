// @module-tag slow
import { expect } from "vitest";
import { csv } from "../support/station.ts";
import { csvOf, startsWithRows, test, visit } from "./browser.ts";

const wave = csvOf("n,volts", 50, (n) => `${n},${n % 7}.5`);

test("after an outage, a plot and a grid that had failed load by themselves", async () => {
  const { open, table, sees, page } = await visit();
  const id = await table("a.csv", wave);
  await open(`tables/${id}`);
  await sees("All 50 rows drawn");
  await page.route("**/*", (route) => route.fulfill({ status: 502, body: "<h1>Bad Gateway</h1>" }));
  await open(`tables/${id}?where=["n","GREATER_THAN","39"]`);
  await page.locator(".outage").getByText("The server cannot be reached.").waitFor();
  await page.locator(".pane .failure").nth(1).waitFor();
  await page.unrouteAll();
  await startsWithRows(page, "1,40,5.5");
  await sees("All 10 rows drawn");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a server that hangs is shown as such, and its lost requests are made again", async () => {
  const { server, open, table, sees, link, page } = await visit();
  await table("a.csv", csv(1, 2));
  await open("tables");
  await link("a").waitFor();
  let isHung = true;
  await page.route("**/*", (route) => isHung || route.continue());
  await sees("The server is not answering.");
  await server.load("b.csv", csv(3, 4));
  isHung = false;
  await link("b").waitFor();
  expect(await page.getByRole("alert").count()).toBe(0);
});

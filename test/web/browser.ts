import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, test as anyTest, beforeAll, expect, onTestFinished, vi } from "vitest";
import { served } from "../api/served.ts";
import { having } from "../support/needs.ts";
import { lines } from "../support/read.ts";
import { eventually } from "../support/station.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
// With no graphics card, Chromium would emulate one, which takes more processor time than all the rest.
const PLAIN_DRAWING = ["--disable-gpu", "--disable-software-rasterizer"];

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export const test = anyTest.skipIf(!having("chromium on the PATH", executablePath !== undefined));

// Each step has its own limit, which catches a hang. On a busy machine the many steps of a flow add up to over a minute.
vi.setConfig({ testTimeout: 180_000 });

const SCREENS = {
  desktop: { viewport: { width: 1300, height: 900 } },
  phone: { viewport: { width: 360, height: 700 }, hasTouch: true, isMobile: true },
};

let browser: Browser | undefined;
// The tests of a file share one tab for each screen, because opening it costs more than most of them.
let tabs: Partial<Record<keyof typeof SCREENS, Page>>;
beforeAll(async () => {
  tabs = {};
  if (executablePath) browser = await chromium.launch({ executablePath, args: [...QUIET, ...PLAIN_DRAWING] });
});
afterAll(() => browser?.close());

/** A real server, and a browser's tab on it. A script error, a breach of the policy or a request elsewhere fails. */
export async function visit({ routines = [], watches = false, colorScheme = "light", isPhone = false, ...http } = {}) {
  const screen = isPhone ? "phone" : "desktop";
  tabs[screen] ??= await (await browser.newContext(SCREENS[screen])).newPage();
  const page = tabs[screen];
  page.setDefaultTimeout(30_000);
  const faults: unknown[] = [];
  const server = await (await served(...routines)).start({ watches, ...http });
  await page.emulateMedia({ colorScheme });
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  onTestFinished(async () => {
    // A later server may get the same port, and would then find what the page has saved.
    if (page.url().startsWith(server.url)) await page.evaluate("localStorage.clear(); sessionStorage.clear()");
    await page.goto("about:blank");
    await page.unrouteAll({ behavior: "ignoreErrors" });
    page.removeAllListeners();
    expect(faults).toEqual([]);
  });
  return {
    server,
    page,
    open: (view = "") => page.goto(`${server.url}/#/${view}`),
    button: (name: string | RegExp) => page.getByRole("button", { name, exact: true }),
    link: (name: string | RegExp) => page.getByRole("link", { name, exact: true }),
    sees: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    /** Uploads a file, and gives its table's id. */
    table: async (name: string, content: string) => (await server.load(name, content)).body.tables[0].id,
  };
}

export function csvOf(header: string, count: number, line: (at: number) => string) {
  return `${header}\n${lines(count, line)}`;
}

/** The grid's rows that are in sight, each as its number and its cells, joined by commas. */
export function gridRows(page: Page): Promise<string[]> {
  return page.$$eval(".grid-row", (rows) =>
    rows.map((row) => [...row.children].map((cell) => cell.textContent).join()),
  );
}

export function startsWithRows(page: Page, ...rows: string[]) {
  return eventually(async () => expect((await gridRows(page)).slice(0, rows.length)).toEqual(rows));
}

/** Clicks, and gives the file that the browser saves. */
export async function saved(target: Locator) {
  const [download] = await Promise.all([target.page().waitForEvent("download"), target.click()]);
  const bytes = readFileSync(await download.path());
  return { name: download.suggestedFilename(), url: download.url(), bytes, text: bytes.toString() };
}

/** How many of the chart's pixels have a series' colour, within these fractions of the space between its axes. */
export function inkOf(page: Page, series: number, across = [0, 1], down = [0, 1]): Promise<number> {
  return page.locator(".uplot").evaluate(
    (chart, { series, across, down }) => {
      const color = getComputedStyle(chart).getPropertyValue(`--series-${series}`);
      const wanted = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
      const { offsetLeft, offsetTop, clientWidth, clientHeight } = chart.querySelector(".u-over");
      const [left, right] = across.map((fraction) => offsetLeft + fraction * clientWidth);
      const [top, bottom] = down.map((fraction) => offsetTop + fraction * clientHeight);
      const { data } = chart
        .querySelector("canvas")
        .getContext("2d")
        .getImageData(left, top, right - left, bottom - top);
      const isInk = (at) => data[at + 3] > 100 && wanted.every((value, part) => Math.abs(data[at + part] - value) < 20);
      return data.filter((_, at) => at % 4 === 0 && isInk(at)).length;
    },
    { series, across, down },
  );
}

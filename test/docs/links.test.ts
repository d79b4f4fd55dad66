import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const DOCS = readdirSync("docs", { recursive: true, encoding: "utf8" }).map((name) => join("docs", name));
const PAGES = ["README.md", "CHANGELOG.md", ...DOCS.filter((path) => path.endsWith(".md"))];

function proseOf(page: string): string {
  return readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");
}

/** As GitHub makes them of the headings. */
function anchorsOf(page: string): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path === "" ? page : join(dirname(page), path);
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test.each(PAGES)("every link in %s leads to a file or a heading", (page) => {
  const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => link);
  expect(links.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test("every path in docs/architecture.md is there, from the root or from jobs/", () => {
  const paths = [...proseOf("docs/architecture.md").matchAll(/`([\w./-]+(?:\/|\.ts|\.jsonl))`/g)].map(
    ([, path]) => path,
  );
  expect(paths.length).toBeGreaterThan(50);
  expect(paths.filter((path) => !existsSync(path) && !existsSync(join("jobs", path)))).toEqual([]);
});

import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { scratchFor } from "../../jobs/input/scratch.ts";
import { expectChangesSurvived, expectCutsNoticed } from "../support/damage.ts";
import { messagesOf, read, sketch } from "../support/read.ts";
import { mir, mrr, part, stdf } from "../support/stdf-writer.ts";
import { zipOf } from "../support/zip.ts";

const csv = "n,v\n1,2\n";
const PNG = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"), Buffer.alloc(40, 1)]);
const named = async (files, recipe = {}) =>
  (await read(zipOf(files), recipe, { name: "day.zip" })).tables.map(({ name, part }) => `${name} ${part}`);

test("each member is read as a file, and named by its path", async () => {
  const files = {
    "a/": "",
    "a/b.csv.gz": gzipSync(csv),
    "Ström.json": '[{"x":3}]',
    "..\\c.txt": Buffer.from(`\ufeff${csv}`, "utf16le"),
  };
  const { tables, findings } = await read(zipOf(files), {}, { name: "day.zip" });
  expect(tables.map((table) => [table.name, table.part, sketch(table)])).toEqual([
    ["day_a/b", "a/b", "n|v / 1|2"],
    ["day_Ström", "Ström", "x / 3"],
    ["day_../c", "../c", "n|v / 1|2"],
  ]);
  expect(findings).toEqual([]);
});

test("names", async () => {
  expect(await named({ "log.csv": csv, "__MACOSX/._log.csv": PNG, ".DS_Store": PNG })).toEqual(["day log"]);
  expect(await named({ "a.csv": csv, "a.txt": csv })).toEqual(["day_a.csv a.csv", "day_a.txt a.txt"]);
  expect(await named({ "in.zip": zipOf({ "lot.std": stdf([mir(), ...part("A"), mrr]) }) })).toEqual([
    "day_parts in/lot/parts",
    "day_measurements in/lot/measurements",
  ]);
});

test("read.parts names members, and the parts within them", async () => {
  const files = { "a.csv": csv, "b.csv": csv, "lot.std": stdf([mir(), mrr]) };
  expect(await named(files, { read: { parts: ["B", "parts"] } })).toEqual(["day_b b", "day_lot lot/parts"]);
  await expect(named(files, { read: { parts: ["c"] } })).rejects.toThrow(
    /no sheet or group "c".*\n.*"a", "b", "lot\/parts"/,
  );
});

test("members that hold no table are findings", async () => {
  const word = zipOf({ "word/document.xml": "<w/>" });
  const result = await read(
    zipOf({
      "a.csv": csv,
      "shot.png": PNG,
      "empty.txt": "",
      "memo.docx": word,
      "index.html": "<html><p>Hi</p></html>",
    }),
  );
  expect(result.tables.map(sketch)).toEqual(["n|v / 1|2"]);
  expect(messagesOf(result)).toMatch(
    /^shot: .*PNG.*\nempty: .*no table.*\nmemo: .*Word document.*\nindex: .*no table.*$/,
  );
});

test("a script beside the data is left out, where a table with a bad row fails the archive", async () => {
  const script = "import os, sys\nfrom a import b, c\nprint(b, c)\nplot(x, y)\nsave(x, y, z, path)\nshow(x, y)\n";
  await expect(read(script)).rejects.toThrow("has no column");
  const result = await read(zipOf({ "plot.py": script, "a.csv": csv }));
  expect(result.tables.map(sketch)).toEqual(["n|v / 1|2"]);
  expect(messagesOf(result)).toMatch(/^plot: .*left out/);
  const bad = "n,v\n1,2\n2,3\n3,4,5\n4,5\n5,6\n";
  await expect(read(zipOf({ "b.csv": bad, "a.csv": csv }))).rejects.toThrow(/"b", line 4/);
});

test("a picture whose bytes look like text is not taken for it", async () => {
  const jpeg = Buffer.concat([Buffer.from("ffd8ffe000104a464946", "hex"), Buffer.from("\0A".repeat(200))]);
  const tiff = Buffer.concat([Buffer.from("49492a00080000000000", "hex"), Buffer.from("grey,pixels\n".repeat(200))]);
  const result = await read(zipOf({ "a.csv": csv, "photo.jpg": jpeg, "scan.tif": tiff }));
  expect(messagesOf(result)).toMatch(/^photo: .*JPG.*\nscan: .*TIF/);
});

test("raw samples are not taken for UTF-16 text", async () => {
  const samples = Int32Array.from(
    { length: 4_000 },
    (_, at) => (at % 9 === 8 ? -1 : 1) * (750_000 + 100_000 * Math.sin(at)),
  );
  await expect(read(Buffer.from(samples.buffer))).rejects.toThrow("binary");
});

const nested = (depth: number): Buffer => zipOf(depth === 1 ? { "a.csv": csv } : { "in.zip": nested(depth - 1) });

test.each([
  { zip: () => zipOf({ "shot.png": PNG }), want: /holds no table/ },
  { zip: () => zipOf({ "word/document.xml": "<w/>" }), want: /is a Word document/ },
  { zip: () => zipOf({ "a.csv": csv, "b.json": '[{"x":1},{"x"' }), want: /"b", line 1/ },
  { zip: () => nested(4), want: /more than 3 times over/ },
  {
    zip: () => zipOf({ "a.csv": csv, "b.csv": csv }, { sizes: { "a.csv": 2e8, "b.csv": 2e8 } }),
    want: /500 times its size/,
  },
  { zip: () => zipOf({ "a.csv": csv }, { sizes: { "a.csv": 3 } }), want: /archive is damaged: a.csv is larger/ },
  { zip: () => zipOf({ "a.csv": csv }, { checksums: { "a.csv": 3 } }), want: /a.csv fails its checksum/ },
])("refuses: $want", async ({ zip, want }) => {
  await expect(read(zip())).rejects.toThrow(want);
});

test("cut short or changed, it gives the same rows or an error", async () => {
  const zip = zipOf({ "a.csv": csv });
  await expectCutsNoticed(zip, 4, 80);
  await expectChangesSurvived(zip, 4, 200, ({ tables }) => expect(tables.map(sketch)).toEqual(["n|v / 1|2"]));
});

test("the limits hold for archives within archives together", () => {
  const scratch = scratchFor("unused", () => 1000);
  scratch.claim(6000, 2e8);
  expect(() => scratch.claim(6000, 0)).toThrow("more than 10,000 files");
  expect(() => scratch.claim(0, 2e8)).toThrow("500 times its size");
});

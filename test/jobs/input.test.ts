import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { afterAll, expect, test } from "vitest";
import { whyUnfinished } from "../../jobs/input/unfinished.ts";
import { columnOf, lines, read, sketch } from "../support/read.ts";
import { segment } from "../support/tdms-writer.ts";
import { zipOf } from "../support/zip.ts";

const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
afterAll(() => rmSync(folder, { recursive: true }));

const nuls = (count) => Buffer.alloc(count);
const joined = (...contents) => Buffer.concat(contents.map((content) => Buffer.from(content)));
const csv = `n,v\n${lines(400, (at) => `${at},${at % 7}`)}`;
const zip = zipOf({ "a.csv": csv });
const zeros = (options = {}) => segment([{ path: "/'g'/'c'", type: "f64", chunks: [Array(10_000).fill(0)] }], options);
const BLANK = "its end is still blank (NUL bytes)";

test.each([
  { why: "an empty file", content: "", want: "it is empty" },
  { why: "whole text", content: csv },
  { why: "UTF-16 text", content: iconv.encode(csv, "utf-16le") },
  { why: "text with a reserved end", content: joined(csv, nuls(2)), want: BLANK },
  { why: "JSON with a reserved end", content: joined('{"a":1}\n', nuls(900)), want: BLANK },
  { why: "nothing but reserved space", content: nuls(900), want: "its start is still blank (NUL bytes)" },
  { why: "a whole zip", content: zip },
  { why: "a cut zip", content: zip.subarray(0, -5), want: "its zip directory has not arrived" },
  { why: "a whole gzip", content: gzipSync(csv) },
  { why: "a cut gzip", content: gzipSync(csv).subarray(0, -5), want: "its gzip stream has not ended" },
  {
    why: "a cut member after a gap",
    content: joined(gzipSync(csv), nuls(9), gzipSync(csv).subarray(0, -5)),
    want: "its gzip stream has not ended",
  },
  { why: "TDMS that ends in zeros", content: joined(zeros(), zeros({ bigEndian: true }), zeros()) },
  { why: "TDMS cut within zeros", content: joined(zeros(), zeros()).subarray(0, -900) },
  { why: "TDMS whose writer has not closed it", content: zeros({ unclosed: true }) },
  { why: "TDMS with a reserved end", content: joined(zeros({ bigEndian: true }), zeros(), nuls(900)), want: BLANK },
])("whether a file is unfinished: $why", async ({ content, want }) => {
  const path = join(folder, "arriving");
  writeFileSync(path, content);
  expect(await whyUnfinished(path)).toBe(want);
});

test("every gzip member is read, whatever NULs follow it", async () => {
  const member = fc.record({ length: fc.nat(900), gap: fc.constantFrom(0, 1, 512, 3 << 19) });
  await fc.assert(
    fc.asyncProperty(fc.array(member, { maxLength: 4 }), async (members) => {
      let at = 0;
      const packed = members.flatMap(({ length, gap }) => {
        at += length;
        return [gzipSync(csv.slice(at - length, at)), nuls(gap)];
      });
      const { tables } = await read(joined(...packed, gzipSync(csv.slice(at))));
      expect(tables.map(sketch)).toEqual([csv.trim().replaceAll(",", "|").replaceAll("\n", " / ")]);
    }),
    { numRuns: 25 },
  );
});

test.each([0, 9])("other bytes after a gzip member and %i NULs are an error", async (gap) => {
  await expect(read(joined(gzipSync(csv), nuls(gap), "400,1\n"))).rejects.toThrow("damaged or cut short");
});

test.each([
  ["windows-1251", "Дата;Ток"],
  ["windows-1251", "Номер;Результат"],
  ["windows-1252", "Zeit;Fläche mm²"],
  ["windows-1252", "Load;Area mm²"],
  ["windows-1252", "Step;Current µA"],
  ["windows-1252", "Temps;Débit m³/h"],
  ["windows-1250", "Čas;Měření proudu µA"],
  ["iso-8859-2", "Ciśnienie;Wilgotność"],
  ["shift_jis", "日時;温度"],
  ["gbk", "时间;测试结果"],
  ["utf-16be", "t;°C"],
])("a short header in %s above many numbers is decoded: %s", async (encoding, header) => {
  const { tables } = await read(iconv.encode(`${header}\n${lines(500, (at) => `${at};1.5`)}`, encoding));
  expect(tables[0].columns.map(({ name }) => name)).toEqual(header.split(";"));
});

test.each([
  { encoding: "windows-1252", unit: "°C", text: "Prüfung" },
  { encoding: "windows-1252", unit: "µV", text: "arrêt" },
  { encoding: "windows-1252", unit: "m/s²", text: "ok" },
  { encoding: "windows-1251", unit: "обороты в минуту", text: "да" },
  { encoding: "cp437", unit: "°C", text: "Prüfung", isGiven: true },
])("TDMS strings in $encoding are decoded: $unit", async ({ encoding, unit, text, isGiven }) => {
  const properties = { unit_string: ["string", iconv.encode(unit, encoding)] };
  const file = segment([{ path: "/'g'/'c'", type: "string", chunks: [[iconv.encode(text, encoding)]], properties }]);
  const column = columnOf((await read(file, { read: isGiven ? { encoding } : {} })).tables[0], "c");
  expect([column.properties.unit, column.cells]).toEqual([unit, [text]]);
});

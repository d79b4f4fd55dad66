import ExcelJS from "exceljs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { GridPart } from "../../jobs/formats/format.ts";
import { openXlsx } from "../../jobs/formats/xlsx/index.ts";
import { UserError } from "../../table/errors.ts";
import { inputOf, readGrid, SPANNED } from "../support/grid.ts";
import { zipOf } from "../support/zip.ts";

const TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHEET = "xl/worksheets/sheet1.xml";

const relationships = (...links: string[][]) =>
  `<Relationships>${links.map(([id, type, target]) => `<Relationship Id="${id}" Type="${type}" Target="${target}"/>`).join("")}</Relationships>`;

/** Style 1 has `format`: a code, or the number of a built-in one. */
function partsOf(rows: string, { format = 0 as number | string, strings = "", after = "", settings = "" } = {}) {
  const code = typeof format === "string" ? `<numFmt numFmtId="164" formatCode='${format}'/>` : "";
  return {
    "_rels/.rels": relationships(["r", `${TYPES}/officeDocument`, "xl/workbook.xml"]),
    "xl/workbook.xml": `<workbook>${settings}<sheets><sheet name="Data" sheetId="1" r:id="a"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(["a", `${TYPES}/worksheet`, "worksheets/sheet1.xml"]),
    [SHEET]: `<?xml version="1.0"?><worksheet><sheetData>${rows}</sheetData>${after}</worksheet>`,
    "xl/sharedStrings.xml": `<sst>${strings}</sst>`,
    "xl/styles.xml": `<styleSheet><numFmts>${code}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs><xf/><xf numFmtId="${code ? 164 : format}"/></cellXfs></styleSheet>`,
  };
}

async function read(zip: Uint8Array, passes = 1) {
  const file = await openXlsx(inputOf(zip));
  try {
    const sheets = [];
    for (const part of file.parts) {
      for (let pass = 0; pass < passes; pass++) sheets.push({ name: part.name, ...(await readGrid(part as GridPart)) });
    }
    return { sheets, rows: sheets[0].rows, findings: file.findings };
  } finally {
    await file.close();
  }
}

const readRows = async (...args: Parameters<typeof partsOf>) => (await read(zipOf(partsOf(...args)))).rows;
const number = (value: number | string) => ({ number: String(value) });
const time = (text: string) => new Date(`${text}Z`);
const merged = (...ranges: string[]) =>
  `<mergeCells>${ranges.map((ref) => `<mergeCell ref="${ref}"/>`).join("")}</mergeCells>`;
const ONE = '<row r="1"><c r="A1"><v>1</v></c></row>';

describe("cells", () => {
  test.each([
    { why: "the file's own digits", cell: "><v>0.10000000000000001</v>", want: number("0.10000000000000001") },
    { why: "a padded number", cell: ' t="n"> <v> 1E-3\n</v> ', want: number("1E-3") },
    { why: "a word stored as a number", cell: "><v>NaN</v>", want: "NaN" },
    { why: "true", cell: ' t="b"><v>1</v>', want: "TRUE" },
    { why: "false in words", cell: ' t="b"><v>false</v>', want: "FALSE" },
    { why: "an error", cell: ' t="e"><f>1/0</f><v>#DIV/0!</v>', want: "#DIV/0!" },
    { why: "a formula's number", cell: '><f t="shared" si="0"/><v>2</v>', want: number(2) },
    { why: "a formula's text", cell: ' t="str"><f>"a"&amp;1>0</f><v> 12</v>', want: " 12" },
    { why: "an ISO date", cell: ' t="d"><v>2026-01-02</v>', want: time("2026-01-02T00:00") },
    {
      why: "an ISO time rounds",
      cell: ' t="d"><v>2026-01-02T03:04:04.99999999987</v>',
      want: time("2026-01-02T03:04:05"),
    },
    { why: "an ISO clock", cell: ' t="d"><v>09:29:59.99999999</v>', want: "09:30:00" },
    { why: "an ISO duration", cell: ' t="d"><v>PT36H0M0.25S</v>', want: "36:00:00.250" },
    { why: "single quotes", cell: " t = 'inlineStr'><is><t>a</t></is>", want: "a" },
  ])("$why", async ({ cell, want }) => {
    expect(await readRows(`<row r="1"><c r="A1"${cell}</c></row>`)).toEqual([[want]]);
  });

  test.each([
    { why: "entities", xml: "<t>&lt;&amp;lt;&gt;&quot;&apos;&#181;&#x1F600;</t>", want: "<&lt;>\"'µ😀" },
    { why: "a bare ampersand", xml: "<t>R&D x</t>", want: "R&D x" },
    { why: "CDATA and comments", xml: "<t>a<![CDATA[</t></row>&amp;]]><!-- <t> -->b</t>", want: "a</t></row>&amp;b" },
    { why: "escapes", xml: "<t>a_x000D_\r\nb_x005F_x0041__xD83D__xDE00__x_</t>", want: "a\r\nb_x0041_😀_x_" },
    {
      why: "runs",
      xml: '<r><rPr><b/></rPr><t xml:space="preserve">a </t></r>\n<r><t/></r><r><t>b</t></r>',
      want: "a b",
    },
    { why: "reading hints", xml: '<t>東京</t><rPh sb="0"><t>トウキョウ</t></rPh><phoneticPr/>', want: "東京" },
  ])("shared and inline text: $why", async ({ xml, want }) => {
    const row = `<row r="1"><c r="A1" t="s"><v>1</v></c><c r="B1" t="inlineStr"><is>${xml}</is></c></row>`;
    expect(await readRows(row, { strings: `<si/><si>${xml}</si>` })).toEqual([[want, want]]);
  });

  test.each([
    { why: "a date", format: 14, value: "46024", want: time("2026-01-02T00:00") },
    { why: "the nearest millisecond", format: 22, value: "44622.238240740735", want: time("2022-03-02T05:43:04") },
    { why: "before the false leap day", format: 14, value: "59", want: time("1900-02-28T00:00") },
    { why: "the false leap day", format: 14, value: "60", want: "1900-02-29 00:00:00" },
    { why: "after the false leap day", format: 14, value: "61", want: time("1900-03-01T00:00") },
    { why: "before 1900", format: "yyyy-mm-dd", value: "-1", want: time("1899-12-29T00:00") },
    { why: "past the calendar", format: 14, value: "1E+20", want: number("1E+20") },
    { why: "a Japanese date", format: "[$-411]ge.m.d", value: "46024", want: time("2026-01-02T00:00") },
    { why: "a time of day", format: 20, value: "0.39583333333333331", want: "09:30:00" },
    { why: "a time with no day", format: 22, value: "0.5", want: "12:00:00" },
    { why: "a time that hides its date", format: "mm:ss.0", value: "46024.5", want: time("2026-01-02T12:00") },
    { why: "a duration", format: "[h]:mm:ss.000", value: "1.5000028935185186", want: "36:00:00.250" },
    { why: "a negative duration", format: 46, value: "-5.25", want: "-126:00:00" },
    { why: "a unit in quotes", format: '0.0 "ms"', value: "1.25", want: number(1.25) },
    { why: "a unit without quotes", format: "0.0 mm", value: "1.25", want: number(1.25) },
    { why: "a format's name", format: "Standard", value: "1.25", want: number(1.25) },
    { why: "microseconds", format: "yyyy-mm-dd hh:mm:ss.000000", value: "61", want: time("1900-03-01T00:00") },
    { why: "a colour", format: "[Red]0.00E+00", value: "3", want: number(3) },
    { why: "zero padding", format: "00000", value: "501", want: "00501" },
    { why: "padding with dashes", format: "000\\-00", value: "1234567", want: "12345-67" },
    { why: "padding hides no fraction", format: "00000", value: "1.5", want: number(1.5) },
  ])("formats: $why", async ({ format, value, want }) => {
    expect(await readRows(`<row r="1"><c r="A1" s="1"><v>${value}</v></c></row>`, { format })).toEqual([[want]]);
  });

  test.each(["1", "true"])("date1904=%s", async (flag) => {
    const settings = `<workbookPr date1904="${flag}"/><extLst><ext><x15:workbookPr/></ext></extLst>`;
    const rows = await readRows('<row><c s="1"><v>1</v></c></row>', { format: 14, settings });
    expect(rows).toEqual([[time("1904-01-02T00:00")]]);
  });

  test("positions, with and without references", async () => {
    const rows = `<row><c/><c><v>1</v></c></row><row r="4"/><row><c r="C5"><v>2</v></c><c><v>3</v></c><c r="Z5" s="1"/></row>
      <row><c r="A9"><v>4</v></c><c t="inlineStr"><is><t/></is></c></row>`;
    const [sheet] = (await read(zipOf(partsOf(rows)))).sheets;
    expect(sheet.rows).toEqual([[null, number(1)], [null, null, number(2), number(3)], [number(4)]]);
    expect(sheet.lines).toEqual([1, 5, 9]);
  });

  test("formulas with no result get one finding, however often they are read", async () => {
    const rows = '<row r="2"><c t="str"><f>""</f><v></v></c><c r="AB2"><f>1</f><v/></c><c><f>2</f></c></row>';
    const { findings } = await read(zipOf(partsOf(rows)), 2);
    expect(findings).toEqual([{ line: 2, message: expect.stringContaining("the first in AB2") }]);
  });
});

describe("merges", () => {
  const rows = `<row r="1"><c r="A1" t="str"><v>a</v></c><c r="C1" s="1"><v>61</v></c></row>
    <row r="2"><c r="D2"><v>1</v></c></row><row r="3"><c r="D3"><v>2</v></c></row>`;
  const day = time("1900-03-01T00:00");
  const want = [
    ["a", SPANNED, day],
    ["a", SPANNED, day, number(1)],
    [null, null, null, number(2)],
  ];
  const bulk = `<!--${" ".repeat(5 << 20)}-->`;

  const even = "<row><c><v>1</v></c><c><v>2</v></c></row>".repeat(10);

  test.each([
    { why: "a small sheet", xml: rows },
    { why: "a large sheet with gaps in its head", xml: rows + bulk },
  ])("$why knows them from the start", async ({ xml }) => {
    const { sheets } = await read(zipOf(partsOf(xml, { format: 14, after: merged("C1:C2", "A1:B2", "E1:F3") })));
    expect(sheets[0]).toMatchObject({ rows: want, stale: false });
  });

  test("another large sheet is stale once", async () => {
    const xml = `${even}<row><c/><c><v>3</v></c></row>${bulk}`;
    const { sheets } = await read(zipOf(partsOf(xml, { after: merged("A10:A11") })), 2);
    expect(sheets.map(({ stale }) => stale)).toEqual([true, false]);
    expect(sheets[1].rows[10]).toEqual([number(1), number(3)]);
  });

  test("merges of empty cells leave a large sheet fresh", async () => {
    const { sheets } = await read(zipOf(partsOf(even + bulk, { after: merged("E1:F3", "A17:B17", "A1:A1") })));
    expect(sheets[0].stale).toBe(false);
  });
});

describe("packages", () => {
  const plain = partsOf(ONE);
  const strict = "http://purl.oclc.org/ooxml/officeDocument/relationships";
  const linked = (target: string, types = TYPES) => ({
    ...plain,
    "xl/_rels/workbook.xml.rels": relationships(["a", `${types}/worksheet`, target]),
  });
  const renamed = (rename: (name: string) => string) =>
    Object.fromEntries(Object.entries(plain).map(([name, xml]) => [rename(name), xml]));

  test.each([
    { why: "any order", zip: zipOf(Object.fromEntries(Object.entries(plain).reverse())) },
    { why: "stored", zip: zipOf(plain, { stored: true }) },
    { why: "zip64", zip: zipOf(plain, { zip64: true }) },
    { why: "backslashes", zip: zipOf(renamed((name) => name.replaceAll("/", "\\"))) },
    { why: "an absolute target in odd case", zip: zipOf(linked("/XL/Worksheets/Sheet%31.xml")) },
    { why: "strict", zip: zipOf(linked("../xl/worksheets/sheet1.xml", strict)) },
    { why: "prefixes", zip: zipOf({ ...plain, [SHEET]: plain[SHEET].replace(/<(\/?)(?=\w)/g, "<$1x:") }) },
    { why: "UTF-16", zip: zipOf({ ...plain, [SHEET]: Buffer.from(`\ufeff${plain[SHEET]}`, "utf16le") }) },
  ])("$why", async ({ zip }) => {
    expect((await read(zip)).rows).toEqual([[number(1)]]);
  });

  test("sheets come in the workbook's order, without charts", async () => {
    const sheets = ["c", "b", "a"].map((id) => `<sheet name="${id} &amp;" r:id="${id}"/>`).join("");
    const zip = zipOf({
      ...plain,
      "xl/workbook.xml": `<workbook><sheets>${sheets}</sheets></workbook>`,
      "xl/_rels/workbook.xml.rels": relationships(
        ["a", `${TYPES}/worksheet`, "worksheets/sheet1.xml"],
        ["b", `${TYPES}/chartsheet`, "chartsheets/sheet1.xml"],
        ["c", `${TYPES}/worksheet`, "empty.xml"],
      ),
      "xl/empty.xml": "<worksheet><sheetData/></worksheet>",
    });
    expect((await read(zip)).sheets).toMatchObject([
      { name: "c &", rows: [] },
      { name: "a &", rows: [[number(1)]] },
    ]);
  });

  test("a sheet that is listed and missing is a finding, and the others are read", async () => {
    const listed = plain["xl/workbook.xml"].replace("<sheets>", '<sheets><sheet name="Gone" r:id="none"/>');
    const { sheets, findings } = await read(zipOf({ ...plain, "xl/workbook.xml": listed }));
    expect(sheets).toMatchObject([{ name: "Data", rows: [[number(1)]] }]);
    expect(findings).toEqual([{ message: expect.stringMatching(/"Gone", which is missing/) }]);
  });

  const main = (target: string) => ({ "_rels/.rels": relationships(["r", `${TYPES}/officeDocument`, target]) });
  test.each([
    { zip: zipOf({ ...main("visio/document.xml"), "visio/document.xml": "<document/>" }), want: /no workbook/ },
    { zip: zipOf(plain).subarray(0, 500), want: /cut short/ },
    { zip: zipOf(plain, { checksums: { [SHEET]: 1 } }), want: /checksum/ },
    { zip: zipOf(plain, { sizes: { [SHEET]: 10 } }), want: /larger than/ },
    { zip: zipOf(plain, { sizes: { [SHEET]: 2 ** 30 } }), want: /1,024 MB; the limit for this file is 256 MB/ },
    { zip: zipOf(linked("gone.xml")), want: /"Data" is missing/ },
    { zip: zipOf({ ...plain, [SHEET]: plain[SHEET].slice(0, -30) }), want: /sheet is cut short/ },
    { zip: zipOf(partsOf('<row r="7"><c t="s"><v>0</v></c></row>')), want: /"Data", line 7: .*refers to text/ },
    { zip: zipOf(partsOf('<row r="1"><c r="ZZZZZZ1"><v>0</v></c></row>')), want: /beyond the last column/ },
  ])("refuses: $want", async ({ zip, want }) => {
    await expect(read(zip)).rejects.toThrow(want);
  });

  test("a changed byte gives the same rows or a user's error", async () => {
    const zip = zipOf(plain);
    await fc.assert(
      fc.asyncProperty(fc.nat(zip.length - 1), fc.integer({ min: 1, max: 255 }), async (at, bits) => {
        const changed = Buffer.from(zip);
        changed[at] ^= bits;
        const outcome = await read(changed).catch((error) => error);
        if (!(outcome instanceof UserError)) expect(outcome.rows).toEqual([[number(1)]]);
      }),
    );
  });
});

test("rows and strings may straddle chunks", async () => {
  const count = 30_000;
  const texts = Array.from({ length: count }, (_, at) => `µ${"é".repeat(at % 37)}&amp;_x0041_${at}`);
  const rows = texts.map(
    (text, at) =>
      `<row r="${at + 1}"><c r="A${at + 1}" t="s"><v>${at}</v></c><c t="inlineStr"><is><t>${text}</t></is></c></row>`,
  );
  const got = await readRows(rows.join(""), { strings: texts.map((text) => `<si><t>${text}</t></si>`).join("") });
  const want = texts.map((text) => text.replace("&amp;_x0041_", "&A"));
  expect(got.join("\n")).toBe(want.map((text) => `${text},${text}`).join("\n"));
});

test("reads what exceljs reads", async () => {
  const value = fc.oneof(
    fc.constant(null),
    fc.boolean(),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.date({ min: time("1901-01-01T00:00"), max: time("2200-01-01T00:00"), noInvalidDate: true }),
  );
  const grid = fc.array(fc.array(value, { maxLength: 30 }), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(grid, fc.boolean(), async (values, useSharedStrings) => {
      const written = new ExcelJS.Workbook();
      written.addWorksheet("Data").addRows(values);
      const zip = Buffer.from(await written.xlsx.writeBuffer({ useSharedStrings }));
      const want: unknown[][] = [];
      (await new ExcelJS.Workbook().xlsx.load(zip as never)).worksheets[0].eachRow((row) => {
        want.push(
          Array.from((row.values as unknown[]).slice(1), (cell) => {
            if (typeof cell === "boolean") return String(cell).toUpperCase();
            return typeof cell === "number" ? number(cell) : (cell ?? null);
          }),
        );
      });
      expect((await read(zip)).rows).toEqual(want);
    }),
    { numRuns: 25 },
  );
});

test("the fast path and the general one agree", async () => {
  const cell = fc.tuple(
    fc.constantFrom("", ' s="1"', ' s="9"', ' t="n" s="1"', ' s="0" t="b"', ' t="str"', ' t="e"'),
    fc.oneof(fc.double({ min: -1e7, max: 1e7 }), fc.nat(100), fc.constant("")),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(cell, { maxLength: 26 }), fc.constantFrom(14, 20, 46, "000"), async (cells, format) => {
      const xml = cells.map(
        ([kind, value], at) => `<c r="${String.fromCharCode(65 + at)}1"${kind}><v>${value}</v></c>`,
      );
      const row = `<row r="1">${xml.join("")}</row>`;
      expect(await readRows(row, { format })).toEqual(await readRows(row.replaceAll('"', "'"), { format }));
    }),
    { numRuns: 50 },
  );
});

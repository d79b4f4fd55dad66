import { createRequire } from "node:module";
import { expect, onTestFinished, test } from "vitest";
import { WorkbookProcess } from "../../jobs/formats/workbooks/process.ts";
import { expectCutsNoticed } from "../support/damage.ts";
import { inputOf } from "../support/grid.ts";
import { messagesOf, read, sketch } from "../support/read.ts";
import { zipOf } from "../support/zip.ts";

const { utils, write, CFB } = createRequire(import.meta.url)("@e965/xlsx");
const KINDS = ["biff8", "biff5", "xlsb", "ods", "xlml"];

function workbook(bookType: string, from1904 = false): Buffer {
  const date = (v: number) => ({ t: "n", v: from1904 ? v - 1462 : v, z: "yyyy-mm-dd hh:mm" });
  const rows = [
    ["Rig", "4"],
    [],
    ["when", "temp", "code", "ok"],
    ["", "mV"],
    [date(46204.5), 0.1, "007", true],
    [date(46205), -2.5, "008", false],
  ];
  const book = utils.book_new(utils.aoa_to_sheet(rows), "Data");
  utils.book_append_sheet(
    book,
    utils.aoa_to_sheet([
      ["n", "v"],
      [1, 2],
    ]),
    "More",
  );
  book.Workbook = { WBProps: { date1904: from1904 } };
  return Buffer.from(write(book, { bookType, type: "buffer" }));
}

const summary = ({ tables, findings }) => [
  tables.map((table) => [table.part, table.properties, sketch(table)]),
  findings,
];

test.each(KINDS)("%s gives what xlsx does", async (kind) => {
  const want = summary(await read(workbook("xlsx")));
  expect(want[0][0][2]).toBe(
    "when|temp{mV}|code|ok / 2026-07-01T12:00:00.000Z|0.1|007|true / 2026-07-02T00:00:00.000Z|-2.5|008|false",
  );
  expect(summary(await read(workbook(kind)))).toEqual(want);
});

test.each(["biff8", "xlsb"])("%s counts days from 1904 if it says so", async (kind) => {
  expect(summary(await read(workbook(kind, true)))).toEqual(summary(await read(workbook(kind))));
});

test.each(KINDS)("%s that is cut short never passes for whole", (kind) => expectCutsNoticed(workbook(kind), 8, 60));

const words = (...values: number[]) => Buffer.from(Uint16Array.from(values).buffer);
const record = (id: number, ...fields: Buffer[]) => Buffer.concat([words(id, Buffer.concat(fields).length), ...fields]);
const double = (value: number) => Buffer.from(Float64Array.of(value).buffer);
const label = (row: number, column: number, text: string) =>
  record(0x204, words(row, column, 0, text.length), Buffer.from(text, "latin1"));
const number = (row: number, column: number, value: number) => record(0x203, words(row, column, 0), double(value));

test.each([0x209, 0x409])("bare records, with text in their code page: BOF %d", async (bof) => {
  const cells = [label(0, 0, "\xd2\xee\xea"), label(0, 1, "v"), number(1, 0, 1.5), number(1, 1, 2)];
  const start = Buffer.concat([record(bof, words(0, 0x10, 0)), record(0x42, words(1251)), ...cells]);
  const whole = await read(Buffer.concat([start, record(0x0a)]));
  expect([whole.tables.map(sketch), whole.findings]).toEqual([["Ток|v / 1.5|2"], []]);
  expect(messagesOf(await read(start))).toMatch("may be cut short");
});

test("sheets are found where their stated place is wrong", async () => {
  const records = Buffer.from(CFB.find(CFB.read(workbook("biff8"), { type: "buffer" }), "/Workbook").content);
  let at = 0;
  while (records.readUInt16LE(at) !== 0x85) at += 4 + records.readUInt16LE(at + 2);
  records[at + 4] ^= 4;
  expect(summary(await read(records))).toEqual(summary(await read(workbook("biff8"))));
});

test.each([
  {
    why: "cells with no end tags",
    html: "<TABLE><TR><TH>n<TH>&micro;A &amp;lt;<TR><TD>1<TD><b>2</b>.5<TR><TD>2<TD>&#51;</TABLE>",
    want: "n|µA &lt; / 1|2.5 / 2|3",
  },
  {
    why: "a table within a table",
    html: "<html><table><tr><td><table><tr><td>n</td><td>v</td></tr><tr><td>1</td><td>7</td></tr></table></td></tr></table></html>",
    want: "n|v / 1|7",
  },
  {
    why: "cells that span rows",
    html: "<table><tr><td>run</td><td>v</td></tr><tr><td rowspan=2>A</td><td>1</td></tr><tr><td>2</td></tr></table>",
    want: "run|v / A|1 / A|2",
  },
  {
    why: "a stated encoding",
    html: Buffer.from(
      '<html><meta charset="windows-1251"><table><tr><td>\xd2</td><td>v</td><tr><td>1</td><td>2</td></table>',
      "latin1",
    ),
    want: "Т|v / 1|2",
  },
])("HTML: $why", async ({ html, want }) => {
  const { tables, findings } = await read(html);
  expect([tables.map(sketch), findings]).toEqual([[want], []]);
});

test("HTML: text above the table is its preamble, and a cut is noticed", async () => {
  const page =
    "<html><style>td{}</style><p>Serial: A7</p><!-- <td>x --><table><tr><td>n</td><td>v</td></tr><tr><td>1</td><td>25</td></tr></table></html>";
  expect((await read(page)).tables[0].properties).toEqual({ Serial: "A7" });
  await expectCutsNoticed(Buffer.from(page), 6, 100);
});

function compound(name: string): Buffer {
  const container = CFB.utils.cfb_new();
  CFB.utils.cfb_add(container, name, Buffer.alloc(10));
  return CFB.write(container, { type: "buffer" });
}

test.each([
  { file: () => compound("EncryptedPackage"), want: /encrypted/ },
  { file: () => compound("WordDocument"), want: /old Office document/ },
  {
    file: () => zipOf({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": "<a/>" }),
    want: /no spreadsheet/,
  },
  {
    file: () => zipOf({ "xl/workbook.bin": "x" }, { sizes: { "xl/workbook.bin": 2 ** 30 } }),
    want: /more than 500 MB/,
  },
  { file: () => '<?xml version="1.0"?><settings/>', want: /XML or RTF document/ },
  { file: () => '<suite name="s" tests="1"><case name="a"/></suite>', want: /XML or RTF/ },
])("refuses: $want", async ({ file, want }) => {
  await expect(read(file())).rejects.toThrow(want);
});

test.each([
  { limits: { heapMegabytes: 32, timeoutMs: 60_000 }, want: /more than 32 MB of memory/ },
  { limits: { heapMegabytes: 2048, timeoutMs: 300 }, want: /more than 0.3 s/ },
])("the process is ended: $want", async ({ limits, want }) => {
  const process = new WorkbookProcess(limits);
  onTestFinished(() => process.close());
  const cell =
    '<table:table-cell table:number-columns-repeated="9999" office:value-type="float" office:value="1"><text:p>1</text:p></table:table-cell>';
  const content = `<office:spreadsheet><table:table table:name="a"><table:table-row table:number-rows-repeated="999999">${cell}</table:table-row></table:table></office:spreadsheet>`;
  const { path } = inputOf(zipOf({ "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content }));
  await expect(process.read({ kind: "ods", path, encoding: undefined })).rejects.toThrow(want);
});

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import iconv from "iconv-lite";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { createJobRunner } from "../../jobs/run/runner.ts";
import { BatchBuilder } from "../../jobs/values/rows/batch-builder.ts";
import { columnOf, lines, read, sketch } from "../support/read.ts";
import { tries } from "../support/tries.ts";

const pooled = createJobRunner({ threads: 2 });
afterAll(() => pooled.close());

test("quoted text is read as csv-parse reads it", async () => {
  const cell = fc
    .string({ unit: fc.constantFrom("a", "é", "語", " ", ",", ";", '"', "\n", "\r\n", "1"), maxLength: 8 })
    .map((text) => `x${text}x`);
  const rows = fc.array(fc.tuple(cell, cell, fc.boolean()), { minLength: 1, maxLength: 60 });
  await fc.assert(
    fc.asyncProperty(
      rows,
      fc.constantFrom(",", ";", "\t"),
      fc.constantFrom("\n", "\r\n"),
      async (cells, delimiter, lineEnd) => {
        const spell = (text, always) => (always || /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
        const text = [["n", "a", "b"], ...cells.map(([a, b, always], at) => [at, spell(a, always), spell(b, always)])]
          .map((row) => row.join(delimiter))
          .join(lineEnd);
        const { tables } = await read(text);
        expect(tables.map(({ data }) => data)).toEqual([
          parse(text, { delimiter, from: 2, record_delimiter: lineEnd }),
        ]);
      },
    ),
    { numRuns: tries(300) },
  );
});

test("the fast path and the general reader give the same table", async () => {
  const spellings = [
    fc.integer().map(String),
    fc.double().map(String),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(String),
    fc.constantFrom("true", "FALSE"),
    fc.date({ min: new Date(0), max: new Date(2e8), noInvalidDate: true }).map((date) => date.toISOString()),
    fc.constantFrom("13/01/2026", "02/01/2026", "2026-01-02T03:04:05.678912"),
    fc.constantFrom('"1,234"', '"-12,345.5"', '"3,000,000,000"', "17"),
    fc.constantFrom('"two\nlines"', '"a,b\r\nc ""d"""', "word"),
    fc.constantFrom("ok", "Total", "1.50", "007", "12E3", "9.9E+37"),
  ];
  const column = fc.constantFrom(...spellings).chain((usual) => {
    const cell = fc.oneof(
      { weight: 30, arbitrary: usual },
      { weight: 3, arbitrary: fc.constantFrom('""', "NA") },
      { weight: 1, arbitrary: fc.oneof(...spellings) },
    );
    return fc.array(cell, { minLength: 70, maxLength: 70 });
  });
  await fc.assert(
    fc.asyncProperty(fc.array(column, { minLength: 1, maxLength: 4 }), async (columns) => {
      // Wide gaps have no fast path.
      const readWith = async (delimiter) => {
        const text = lines(71, (row) =>
          [
            row === 0 ? "n" : row,
            row === 0 ? "m" : 1,
            ...columns.map((cells, at) => (row === 0 ? `c${at}` : cells[row - 1])),
          ].join(delimiter),
        );
        const { tables, findings } = await read(text, { read: { delimiter, headerRow: 1 } });
        return { findings, tables: tables.map(({ columns, data }) => ({ columns, data })) };
      };
      const fast = await readWith(";");
      expect(fast).toEqual(await readWith("  "));
      expect(fast.tables[0].data).toHaveLength(70);
    }),
    { numRuns: tries(150) },
  );
});

test("so they do among many columns of integers", async () => {
  const stray = fc.constantFrom(
    "",
    " 5",
    '"6"',
    "-0",
    "007",
    "+1",
    "-999",
    "1.5",
    "NA",
    "OL",
    "123456789",
    "3000000000",
  );
  const cell = fc.oneof({ weight: 60, arbitrary: fc.integer({ min: -99_999, max: 99_999 }).map(String) }, stray);
  const rows = fc.array(fc.array(cell, { minLength: 7, maxLength: 7 }), { minLength: 40, maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(rows, async (cells) => {
      const readWith = async (delimiter) => {
        const filled = cells.map((row) => row.map((text) => text || '""').join(delimiter));
        const text = [[..."abcdefg"].join(delimiter), ...filled].join("\n");
        const { tables, findings } = await read(text, { read: { delimiter, headerRow: 1 } });
        return { findings, tables: tables.map(({ columns, data }) => ({ columns, data })) };
      };
      expect(await readWith(";")).toEqual(await readWith("  "));
    }),
    { numRuns: tries(60) },
  );
});

/** The table and the findings for rows of cells. Wide gaps have no fast path, so two spaces give the general reader's. */
async function readRows(rows, delimiter, lineEnd = "\n") {
  const text = [rows[0].map((_, at) => `c${at}`), ...rows].map((cells) => cells.join(delimiter) + lineEnd).join("");
  const { tables, findings } = await read(text, { read: { delimiter, headerRow: 1 } });
  return { findings, tables: tables.map(({ columns, rowCount, data }) => ({ columns, rowCount, data })) };
}

test("so they do for short numbers in every spelling", async () => {
  const digits = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."01599"), minLength, maxLength });
  const exponent = fc.tuple(fc.constantFrom("e", "E-", "e+", "e-0"), fc.nat(24)).map((parts) => parts.join(""));
  const column = fc.tuple(fc.nat(7), fc.boolean(), fc.boolean()).chain(([decimals, hasExponent, isQuoted]) => {
    const usual = fc
      .tuple(
        fc.constantFrom("", "-"),
        fc.oneof(fc.nat(9), fc.nat(1100), fc.nat(), fc.constant(999)),
        decimals === 0 ? fc.constant("") : digits(decimals, decimals + 1).map((text) => `.${text}`),
        hasExponent ? exponent : fc.constant(""),
      )
      .map((parts) => parts.join(""));
    const stray = fc.constantFrom("1.", "-0", "-0.0", "00.5", "1.234", "1.5e", "1.5e0001", "-9.99e2", "1.e2", "2.5x");
    const cell = fc.oneof({ weight: 40, arbitrary: usual }, stray).map((text) => (isQuoted ? `"${text}"` : text));
    return fc.array(cell, { minLength: 150, maxLength: 150 });
  });
  await fc.assert(
    fc.asyncProperty(fc.tuple(column, column, column), fc.constantFrom(".", ","), async (columns, mark) => {
      const rows = columns[0].map((_, row) => [row, ...columns.map((cells) => cells[row].replace(".", mark))]);
      const fast = await readRows(rows, ";");
      expect(fast).toEqual(await readRows(rows, "  "));
      expect(fast.tables[0].data).toHaveLength(150);
    }),
    { numRuns: tries(120) },
  );
});

test("so they do where the starts of rows are guessed wrong", async () => {
  // Ever shorter rows hide their line ends from the guess, and inch marks upset its count of quotes.
  const note = fc.oneof(
    { weight: 20, arbitrary: fc.constantFrom("ok", '"a;b"', '""') },
    fc.constantFrom('"two\nlines"', '"x\r\n\r\n""y"""', '5" disk', "007"),
  );
  const value = fc.oneof({ weight: 50, arbitrary: fc.constant("1.5") }, fc.constantFrom("N/A", "-9999", "OL", '""'));
  const pattern = fc.array(fc.tuple(note, value, fc.nat(3)), { minLength: 97, maxLength: 97 });
  await fc.assert(
    fc.asyncProperty(pattern, fc.constantFrom("\n", "\r\n", "\r"), async (cells, lineEnd) => {
      const rows = Array.from({ length: 1200 }, (_, row) => {
        const [text, reading, extra] = cells[row % cells.length];
        return [row, text, reading, "w".repeat(1 + extra + Math.floor((1200 - row) / 300) * 30)];
      });
      const fast = await readRows(rows, ";", lineEnd);
      expect(fast).toEqual(await readRows(rows, "  ", lineEnd));
      expect(fast.tables[0].rowCount).toBe(1200);
    }),
    { numRuns: tries(40) },
  );
});

test("a row that is too long for the fast path's copy is read like the others", async () => {
  const long = "x".repeat(5 << 20);
  const { tables } = await read(lines(3001, (row) => (row === 0 ? "n,note" : `${row},${row === 2000 ? long : "ok"}`)));
  expect(tables[0].rowCount).toBe(3000);
  expect(tables[0].data.slice(1998, 2001).map(([n, note]) => [n, note.length])).toEqual([
    ["1999", 2],
    ["2000", long.length],
    ["2001", 2],
  ]);
});

test("short rows, rows with no value and rows below blank lines are all kept, and the short ones are counted", async () => {
  const row = fc.record({
    value: fc.constantFrom("1.5", "-2", "NaN", "N/A", ""),
    isShort: fc.boolean(),
    blanks: fc.nat(2),
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { minLength: 30, maxLength: 30 }),
      fc.constantFrom("\n", "\r\n"),
      async (pattern, lineEnd) => {
        // Enough blank lines to fill the list of them, after which the fast path passes over them by itself.
        const rows = Array.from({ length: 3000 }, (_, at) => {
          const { value, isShort, blanks } = at < 50 ? { value: "3.5", blanks: 0 } : pattern[at % pattern.length];
          const isNumber = /\d/.test(value);
          const cells = [`SN${at}`, value, "PASS"].slice(0, isNumber && isShort ? 2 : 3);
          return { cells, blanks: isNumber && !isShort ? blanks : 0 };
        });
        const body = rows.map(({ cells, blanks }) => lineEnd.repeat(blanks) + cells.join() + lineEnd).join("");
        const text = `Serial,Value,Result${lineEnd}${body}`;
        const { tables, findings } = await read(text);
        expect(tables.map(({ data }) => data.map((cells) => cells.slice(1)))).toEqual([
          rows.map(({ cells: [serial, value, result = null] }) => [
            serial,
            /^(N\/A)?$/.test(value) ? null : value,
            result,
          ]),
        ]);
        const short = rows.filter(({ cells }) => cells.length === 2);
        const lineOf = ({ cells }) => text.split(lineEnd).indexOf(cells.join()) + 1;
        expect(findings.filter(({ message }) => /too few cells/.test(message))).toEqual(
          short.slice(0, 1).map((first) => ({
            line: lineOf(first),
            message: expect.stringContaining(`${short.length.toLocaleString("en-US")} rows`),
          })),
        );
      },
    ),
    { numRuns: tries(15) },
  );
});

// Ranges are cut by bytes. Few long rows fill them at a small part of what as many bytes of short rows would cost.
const LONG = 20_000;
const WORDS = "some words here ".repeat(18).trim();
const longFile = (lastRow, line = (at) => `${at},${at % 7},1.50,${WORDS}`) => `n,a,b,c\n${lines(LONG, line)}${lastRow}`;

test.each([
  ["a float", `${LONG},1.5,1,x\n`, "a", "FLOAT64", "0"],
  ["a long integer", `${LONG},9007199254740993,1,x\n`, "a", "INT64", "0"],
  ["a padded number", `${LONG},1,007,x\n`, "b", "STRING", "1.50"],
])("%s in the last row widens the column in every range", async (_, lastRow, name, dataType, first) => {
  const [table] = (await read(longFile(lastRow), {}, { runner: pooled })).tables;
  const column = columnOf(table, name);
  expect([column.dataType, column.cells.length, column.cells[0]]).toEqual([dataType, LONG + 1, first]);
});

test("a column that stops rising in the last row is not the INDEX", async () => {
  const [table] = (await read(longFile("5,1,1,x\n"), {}, { runner: pooled })).tables;
  expect([table.columns[0].name, table.data.at(-1).slice(0, 2)]).toEqual(["row", [String(LONG), "5"]]);
});

test("ranges that start within quoted cells, or among odd lines, change nothing", async () => {
  const line = (at) =>
    at % 1200 === 5 ? `\n# note\n${at},NA,2,x` : `${at},1,2,"${WORDS}\n${at},7,7\n${at},8,8\nend ""${at}"""`;
  const text = longFile("\nTotal,1,2\n", line);
  const [alone, shared] = [await read(text), await read(text, {}, { runner: pooled })];
  expect(alone.tables[0].rowCount).toBe(LONG);
  expect(JSON.stringify(shared) === JSON.stringify(alone)).toBe(true);
});

test("a bad row far down is reported with its line", async () => {
  await expect(read(longFile("1,2,3,4,5\n9,9,9,x\n"), {}, { runner: pooled })).rejects.toThrow(
    `file.csv:${LONG + 2}: `,
  );
  await expect(read(longFile("7,2,3,x\n"), { table: { index: "n" } }, { runner: pooled })).rejects.toThrow(
    `file.csv:${LONG + 2}, column "n": "7" is in the INDEX already, from line 9`,
  );
});

test.each([
  ["windows-1252", "°C"],
  ["windows-1252", "I (µA)"],
  ["windows-1252", "µL"],
  ["windows-1252", "Area mm²"],
  ["windows-1252", "Ø"],
  ["windows-1252", "Höjd"],
  ["windows-1252", "‰"],
  ["windows-1250", "Ciśnienie Wilgotność"],
  ["windows-1251", "Дата Ток"],
  ["shift_jis", "測定値 判定"],
  ["shift_jis", "T(℃)"],
  ["shift_jis", "ポートテスト"],
  ["windows-1252", "——"],
  ["gbk", "序号 电流(mA)"],
  ["big5", "時間 溫度 電壓"],
  ["euc-kr", "전압 전류"],
  ["utf-16le", "°C"],
  ["utf-16be", "°C"],
])("%s with only %s to show for it is read right, or a finding says how it was read", async (encoding, word) => {
  const rows = lines(9_000, (at) => `${at};ok`);
  for (const text of [`number;${word}\n${rows}`, `number;note\n${rows}9000;${word}`]) {
    const bytes = iconv.encode(text, encoding);
    const { tables, findings } = await read(bytes);
    const isTold = findings.some(({ message }) => message.includes("read.encoding"));
    expect(isTold || sketch(tables[0]).includes(word)).toBe(true);
    expect(sketch((await read(bytes, { read: { encoding } })).tables[0])).toContain(word);
  }
});

test("text in a code page gives what the same text in UTF-8 gives", async () => {
  const spellings = [
    fc.integer({ min: -99, max: 99 }).map(String),
    fc.constantFrom("23,5 °C", "7 °C", "8 Â°C"),
    fc.constantFrom("5 µA", "6 mA", "7µA"),
    fc.constantFrom("1\u00a0234", "–5", "12"),
    fc.constantFrom("3. Mär 2026", "4. Jan 2026", "5. MÃ¤r 2026"),
    fc.constantFrom("3. Mär 2026 10:00:01", '"3 févr. 2026"', "3. Mär 2026 ", "2026-01-02 10:00:00"),
    fc.constantFrom("Überlast", "Ãœberlast", "–", "<5 µg", "ok"),
    fc.constantFrom('"zwei\nZeilen für 5 €"', '"ä;""ö"""', "€".repeat(70), " Maß ", '"5" groß'),
    fc.string({ unit: fc.constantFrom("a", "é", "€", "ÿ", "\u00a0"), maxLength: 5 }),
  ];
  const column = fc.constantFrom(...spellings).chain((usual) => {
    const cell = fc.oneof({ weight: 15, arbitrary: usual }, { weight: 1, arbitrary: fc.oneof(...spellings) });
    return fc.array(cell, { minLength: 70, maxLength: 70 });
  });
  await fc.assert(
    fc.asyncProperty(
      fc.array(column, { minLength: 1, maxLength: 4 }),
      fc.constantFrom(";", "\t", "  "),
      fc.constantFrom([], ["überlast"]),
      async (columns, delimiter, nulls) => {
        const rowAt = (row) => [row, ...columns.map((cells) => cells[row])].join(delimiter);
        const header = ["Nº", ...columns.map((_, at) => `Größe ${at}`)].join(delimiter);
        const text = `Prüfstand: Süd\n\n${header}\n${lines(70, rowAt)}`;
        const readIn = async (encoding) => {
          const options = { encoding, delimiter, headerRow: 3, nulls, onBadRow: "reject" };
          const { tables, findings, rejects } = await read(iconv.encode(text, encoding), { read: options });
          return { findings, rejects, tables: tables.map(({ detected: _, ...table }) => table) };
        };
        expect(await readIn("windows-1252")).toEqual(await readIn("utf-8"));
      },
    ),
    { numRuns: tries(150) },
  );
});

test("a large file in a code page is read in ranges, and a byte that it lacks is told", async () => {
  const line = (at) => `${at},1,2,${at % 3 ? WORDS : `"Δοκιμή ${at}\n${WORDS} €"`}`;
  const text = longFile("1,2,3,4,Ω\n", line);
  const recipe = { read: { encoding: "windows-1253", onBadRow: "reject" } };
  const bytes = iconv.encode(text, "windows-1253");
  const [got, want] = [
    await read(bytes, recipe, { runner: pooled }),
    await read(text, { read: { onBadRow: "reject" } }),
  ];
  expect(JSON.stringify(got.tables[0].data) === JSON.stringify(want.tables[0].data)).toBe(true);
  expect([got.rejects, want.rejects.length]).toEqual([want.rejects, 1]);
  const damaged = await read(Buffer.concat([bytes, Buffer.from("1,2,3,\xaa\n", "latin1")]), recipe, { runner: pooled });
  expect(damaged.tables[0].data.at(-1).at(-1)).toBe("\ufffd");
  expect(damaged.findings).toContainEqual({ message: expect.stringContaining("are not windows-1253 text") });
});

test("a log in a code page goes on from its bookmark, unless it must now be converted", async () => {
  const directory = mkdtempSync(join(tmpdir(), "tabledrop-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const log = iconv.encode(
    longFile("", (at) => `${at},1,2,Ω ${WORDS}`),
    "windows-1253",
  );
  const storeWith = async (added, prefix, bookmark) => {
    const content = Buffer.concat([log, Buffer.from(added, "latin1")]);
    const output = { kind: "segments", directory, prefix };
    const result = await read(content, { read: { encoding: "windows-1253" } }, { output, bookmark });
    return { bookmark: result.bookmark, ...result.tables[0] };
  };
  const { bookmark } = await storeWith("", "a", undefined);
  const [grown, damaged] = [
    await storeWith(`${LONG},1,2,\xd9\n`, "b", bookmark),
    await storeWith(`${LONG},1,2,\xaa\n`, "c", bookmark),
  ];
  expect([grown.keptRows, grown.rowCount, damaged.keptRows, damaged.rowCount]).toEqual([
    LONG,
    LONG + 1,
    undefined,
    LONG + 1,
  ]);
});

test.each([
  ["a last character cut in two", Buffer.from("a,b\n1,é\n2,é").subarray(0, -1)],
  ["a stray byte behind a byte order mark", Buffer.concat([Buffer.from("\ufeffa,b\n1,é\n2,"), Buffer.of(0xb5, 10)])],
])("UTF-8 with %s is still UTF-8", async (_, bytes) => {
  const { tables, findings } = await read(bytes);
  expect(tables[0].data.map((row) => row[1])).toEqual(["é", "\ufffd"]);
  expect(findings).toEqual([{ message: expect.stringContaining("not utf-8") }]);
});

test("LVM files joined end to end are one table, and a new unit is a new column", async () => {
  const end = "***End_of_Header***\n";
  const file = (unit: string, row: string) =>
    `LabVIEW Measurement\t\nX_Columns\tOne\n${end}\nChannels\t1\nY_Unit_Label\t${unit}\n${end}X_Value\ta\n${row}\n`;
  const { tables } = await read(file("V", "0\t1") + file("V", "1\t2") + file("mV", "2\t3"));
  expect(tables.map(sketch)).toEqual(["X_Value|a{V}|a (mV){mV} / 0|1|∅ / 1|2|∅ / 2|∅|3"]);
});

test.each([
  ["windows-1252", "Größe [µm]", "Prüfung läuft für 5 €"],
  ["windows-1252", "T [°C]", "ok"],
  ["shift_jis", "温度の測定値", "これは正常です、問題ありません"],
  ["windows-1251", "Температура образца", "Испытание завершено успешно"],
  ["utf-16le", "Ω", "語"],
])("text in %s is decoded (%s)", async (encoding, name, cell) => {
  const bytes = iconv.encode(`n;${name};note\n1;2,5;${cell}\n2;3,5;${cell}\n`, encoding, { addBOM: true });
  for (const content of [bytes, gzipSync(bytes)]) {
    const [table] = (await read(content)).tables;
    expect([table.columns[1].name, table.data[1]]).toEqual([name, ["2", "3.5", cell]]);
  }
});

describe("a large gzip file gives what its content gives", () => {
  const text = Buffer.from(longFile("", (at) => `${at},${at % 7},${Math.sin(at)},${WORDS}`));
  const stored = (bytes) => gzipSync(bytes, { level: 0 });
  const tail = (last) => Buffer.concat([text, last]);
  const records = lines(LONG, (at) => `{"n":${at},"note":"${WORDS}"}`);

  test.each([
    { why: "plain rows", members: [text] },
    { why: "a last cell that widens a column", members: [tail(Buffer.from(`${LONG},1.5,1,x\n`))] },
    { why: "a late byte that is not UTF-8", members: [tail(Buffer.from(`${LONG},1,1,Prüfung läuft\n`, "latin1"))] },
    { why: "a last member that states a smaller size", members: [text.subarray(0, 2 << 20), text.subarray(2 << 20)] },
    { why: "an empty last member", members: [text, Buffer.alloc(0)] },
    { why: "JSON Lines", members: [Buffer.from(records)] },
  ])("$why", async ({ members }) => {
    const [packed, plain] = [Buffer.concat(members.map(stored)), Buffer.concat(members)];
    const [got, want] = [await read(packed, {}, { runner: pooled }), await read(plain, {}, { runner: pooled })];
    expect(got.tables[0].rowCount).toBeGreaterThanOrEqual(LONG);
    expect(JSON.stringify(got) === JSON.stringify(want)).toBe(true);
  });

  test.each([
    { why: "cut short", damage: (bytes) => bytes.subarray(0, -100) },
    { why: "with a wrong checksum", damage: (bytes) => bytes.fill(0, bytes.length - 8, bytes.length - 4) },
  ])("and is refused if it is $why", async ({ damage }) => {
    await expect(read(damage(stored(text)), {}, { runner: pooled })).rejects.toThrow("damaged or cut short");
  });
});

test("the first byte that is not UTF-8 may come last", async () => {
  const bytes = iconv.encode(longFile(`${LONG},1,1,Prüfung läuft\n`), "windows-1252");
  expect((await read(bytes, {}, { runner: pooled })).tables[0].data.at(-1).at(-1)).toBe("Prüfung läuft");
});

test.each([
  ["an old workbook", Buffer.from("d0cf11e0a1b11ae100000000", "hex"), "workbook is damaged"],
  ["a PDF", "%PDF-1.7\n1 0 obj\n", "PDF"],
  [
    "a picture",
    Buffer.from("89504e470d0a1a0a0000000d494844520000000100000001080600000000000000000000000149444154", "hex"),
    "PNG",
  ],
  ["a web page", "<html><p>1</p></html>", "HTML"],
  ["nothing", "\n\n", "holds no table"],
  ["half a gzip", gzipSync(lines(5000, String)).subarray(0, 500), "cut short"],
])("%s is refused with its cause", async (_, content, cause) => {
  await expect(read(content, {}, { name: "file.xls" })).rejects.toThrow(cause);
});

test("a gzip bomb and an endless line are refused with their causes", { tags: ["slow"] }, async () => {
  const bomb = Buffer.concat(Array(300).fill(gzipSync(Buffer.alloc(1 << 20, "1"), { level: 9 })));
  await expect(read(bomb, {}, { name: "file.xls" })).rejects.toThrow("unpacks to more than");
  await expect(read("x".repeat(65 << 20), {}, { name: "file.xls" })).rejects.toThrow("more than 64 MB");
});

test("LVM with a start and a step gets a time column, which each segment starts anew", async () => {
  const segment = (start, rows) =>
    `Channels\t1\nY_Unit_Label\tV\nX0\t${start}\nDelta_X\t0,1\n***End_of_Header***\nX_Value\tU\tComment\n${rows}\n`;
  const head =
    "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\tNo\nOperator\tAnn\n***End_of_Header***\n\n";
  const [table] = (await read(head + segment("0,2", "\t1,500\n\t2,500\tnote\n") + segment("5", "\t3,500\n"))).tables;
  expect(sketch(table)).toBe("X_Value{s}|U{V}|Comment / 0.2|1.5|∅ / 0.3|2.5|note / 5|3.5|∅");
  expect([table.columns[1].properties.generated, table.properties.Operator]).toEqual(["true", "Ann"]);
});

test("an aborted job stops, and the others go on", async () => {
  const text = longFile("");
  const other = read(text, {}, { runner: pooled });
  const stop = new AbortController();
  const runner = { run: (request) => pooled.run(request, { signal: stop.signal }) };
  const aborted = read(text, {}, { runner });
  setTimeout(() => stop.abort(new Error("enough")), 5);
  await expect(aborted).rejects.toThrow("enough");
  expect((await other).tables[0].rowCount).toBe(LONG);
});

test.each([
  ["like records", (at) => JSON.stringify(at % 3 ? { n: at, v: at / 4, s: WORDS } : { s: `other ${WORDS}`, n: at })],
  ["a late key", (at) => JSON.stringify({ n: at, s: WORDS, ...(at > 12_000 && { late: { x: at } }) })],
  ["a late word", (at) => JSON.stringify({ n: at, s: WORDS, v: at === 13_200 ? "OPEN" : 1 })],
  ["records over several lines", (at) => JSON.stringify({ n: at, s: WORDS, v: [1, 2] }, null, at < 2 ? 0 : 1)],
])("JSON Lines in ranges give what one thread gives: %s", async (_, line) => {
  const text = lines(LONG, line);
  const [alone, shared] = [await read(text), await read(text, {}, { runner: pooled })];
  expect(alone.tables[0].rowCount).toBe(LONG);
  expect(JSON.stringify(shared) === JSON.stringify(alone)).toBe(true);
  await expect(read(`${text}{"n":oops}\n`, {}, { runner: pooled })).rejects.toThrow(
    `file.csv:${text.split("\n").length}`,
  );
});

test("two columns of times do not lend each other the numbers that tell a day from a year", async () => {
  const steady = await read(`a,b\n${lines(100, (at) => `26/03/14,${17 + Math.floor(at / 24)}.07.26`)}`);
  const moving = await read(`a,b\n${lines(600, (at) => `${14 + Math.floor(at / 400)}/03/26,2026-07-17T08:01:00`)}`);
  expect([steady, moving].map(({ tables }) => columnOf(tables[0], "a").dataType)).toEqual(["STRING", "TIMESTAMP"]);
});

test("a bad row has its own line number below thousands of blank lines", async () => {
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const rows = lines(80_000, (at) => `${at},${(Math.sin(at * seed) * 999).toFixed((at * seed) % 4)}\r\n\r`);
    const { rejects } = await read(
      `i,v\r\n${rows}80000,1.5,7,8\r\n80001,2.5\r\n`,
      { read: { onBadRow: "reject" } },
      { output: { kind: "preview", rows: 0 } },
    );
    expect(rejects.map(({ line }) => line)).toEqual([160_002]);
  }
});

test("a column of long integers may get the memory that an odd number of booleans had", () => {
  const builder = new BatchBuilder(1, 64, true, false);
  builder.rowCount = 63;
  builder.valuesOf(0, "BOOL");
  builder.clear();
  builder.numbers[0] = 5e9;
  builder.rowCount = 1;
  expect([...builder.valuesOf(0, "INT64").values]).toEqual([5_000_000_000n]);
});

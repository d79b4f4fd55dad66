import { expect, test } from "vitest";
import { read, sketch } from "../support/read.ts";

const table = { name: "all", append: true };

async function appendTo(first, second, recipe = { table }) {
  const [{ columns }] = (await read(first, recipe)).tables;
  return read(second, recipe, { name: "second.csv", targets: [{ tableId: "t1", name: "all", columns }] });
}

test("an appending table's columns leave room for later files", async () => {
  const recipe = { table: { ...table, propertyColumns: ["result", "Lot"] } };
  const { tables, findings } = await read("Result: PASS\nn,id\n0,9007199254740993\n1,1\n", recipe, {
    pathFields: { station: "A" },
  });
  expect(tables[0].columns.map(({ name, dataType, columnType }) => `${name} ${dataType} ${columnType}`)).toEqual([
    "row INT64 INDEX",
    "n FLOAT64 NULLABLE",
    "id INT64 NULLABLE",
    ...["station", "result", "Lot", "source_file"].map((name) => `${name} STRING NULLABLE`),
  ]);
  expect(tables[0].data[0]).toEqual(["0", "0", "9007199254740993", "A", "PASS", null, "file.csv"]);
  expect(findings).toEqual([{ message: expect.stringContaining('no property "Lot"') }]);
});

test("a later file is read with the table's types, by name", async () => {
  const [second] = (await appendTo("a,code,c\n0,x,1\n", "code,a\n1.50,0.5\n")).tables;
  expect([second.targetId, sketch(second)]).toEqual(["t1", "a|code|c|source_file / 0.5|1.50|∅|second.csv"]);
});

test.each([
  ["a new column", "a,b\n1,2\n", 'no column "b"'],
  ["leading zeros", "a\n007\n", '"007"'],
])("a file with %s fails, or starts a successor", async (_, second, message) => {
  await expect(appendTo("a\n1\n", second)).rejects.toThrow(message);
  const { tables } = await appendTo("a\n1\n", second, { table: { ...table, onNewColumns: "new-table" } });
  expect(tables).toMatchObject([{ succeeds: "t1", targetId: undefined }]);
});

test("a table that 0.1.0 began keeps its text columns as text, and goes on without derived ones", async () => {
  const column = (name, dataType, properties = {}) => ({ name, dataType, columnType: "NULLABLE", properties });
  const columns = [
    { ...column("row", "INT64", { generated: "true" }), columnType: "INDEX" },
    column("Date", "TIMESTAMP"),
    ...["Time", "ohms", "delay"].map((name) => column(name, "STRING")),
    column("source_file", "STRING", { generated: "true" }),
  ];
  const text = `Date,Time,ohms,delay\n${["1.50", "OL", "2"].map((ohms) => `2026-01-13,10:00:00,${ohms},5 ms\n`).join("")}`;
  const [second] = (await read(text, { table }, { targets: [{ tableId: "t1", name: "all", columns }] })).tables;
  expect([second.targetId, second.columns]).toEqual(["t1", columns]);
  expect(second.data.map((row) => row.slice(2, 5).join())).toEqual([
    "10:00:00,1.50,5 ms",
    "10:00:00,OL,5 ms",
    "10:00:00,2,5 ms",
  ]);
});

test("a header with no rows starts no appending table", async () => {
  expect((await read("a,b\n", { table })).tables).toEqual([]);
});

test("onDuplicate: skip drops copies within a file, but not other values", async () => {
  const recipe = { table: { ...table, index: "n", onDuplicate: "skip" } };
  expect((await read("n,v\n1,5\n2,6\n1,5\n", recipe)).tables[0].rowCount).toBe(2);
  await expect(read("n,v\n1,5\n2,6\n1,7\n", recipe)).rejects.toThrow("in the INDEX already");
});

test("a name is filled from the path, the preamble and the file's name", async () => {
  const recipe = { table: { name: "{station}-{serial}-{stem}" } };
  const options = { name: "in/run.7.csv.gz", pathFields: { station: "A" } };
  expect((await read("Serial: 17\na,b\n1,2\n", recipe, options)).tables[0].name).toBe("A-17-run.7");
  await expect(read("a,b\n1,2\n", recipe, options)).rejects.toThrow("{serial}");
});

test("a row rejected after the reader is kept as the file has it", async () => {
  const options = { onBadRow: "reject", columns: { s: { type: "STRING", size: 2 } } };
  const { rejects } = await read('v;s\n1,5;ab\n2,50; "abc"\n', { read: options });
  expect(rejects).toMatchObject([{ line: 3, text: '2,50; "abc"' }]);
});

test("an empty column does not turn a pivot's numbers into text", async () => {
  const steps = [{ pivot: { into: { q: ["q1", "q2"] } } }];
  const typeOf = async (text) => (await read(text, { steps })).tables[0].columns.at(-1).dataType;
  expect(await typeOf("k,q1,q2\nA,1.5,\n")).toBe("FLOAT64");
  expect(await typeOf(`k,q1,q2\n${"A,1.5,\n".repeat(30_000)}B,1,OPEN\n`)).toBe("STRING");
});

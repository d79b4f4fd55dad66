import { expect, test } from "vitest";
import { MAX_REJECTS } from "../../jobs/limits.ts";
import { lines, read } from "../support/read.ts";

const recipe = { table: { append: true, index: "n", onDuplicate: "skip" } };

test("a file that stands twice is stored once, however many rows it has", { tags: ["slow"] }, async () => {
  const count = MAX_REJECTS + 5;
  const rows = lines(count, (at) => `${at},1`);
  const { tables } = await read(`n,v\n${rows}${rows}`, recipe, { output: { kind: "preview", rows: 1 } });
  expect(tables[0].rowCount).toBe(count);
});

test("rows that differ only in where a comma stands are not copies", async () => {
  const content = 'n,a,b\n1,"x,y",z\n2,p,q\n1,x,"y,z"\n';
  await expect(read(content, recipe)).rejects.toThrow('"1" is in the INDEX already, from line 2');
});

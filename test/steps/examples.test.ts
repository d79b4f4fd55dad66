import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { afterAll, expect, test } from "vitest";
import { loadConfig } from "../../config/load.ts";
import { previewWith } from "../../service/runs/preview.ts";
import { serviceFor } from "../../service/service.ts";

const cwd = resolve("examples/routines");
const data = mkdtempSync(join(tmpdir(), "tabledrop-examples-"));
afterAll(() => rmSync(data, { recursive: true, force: true }));

async function tabledrop(...args: string[]) {
  const { stdout } = await execaNode(resolve("dist/cli/main.js"), [...args, "--data", data, "--json"], { cwd });
  return JSON.parse(stdout);
}

const config = await loadConfig({ config: join(cwd, "tabledrop.yaml"), data }, {});

/** The sql example goes through the command, its threads and its child process. The rest save those starts. */
function preview(routine: string, name: string) {
  if (routine === "sql") return tabledrop("preview", name, "--routine", routine);
  const own = config.routines.find((each) => each.name === routine);
  return previewWith(serviceFor(config), own, { path: join(cwd, name), name }, 0, {});
}

/** For each routine, its input, then the columns and rows that it gives. */
const PREVIEWS: Record<string, string[]> = {
  pivot: ["quarters.csv", "Product|Quarter|Quantity", "A|Q1|1", "A|Q2|2", "B|Q1|3", "B|Q2|4"],
  "table-to-stream": [
    "boards.csv",
    "ID|FIELD|VALUE",
    ...["SN1|volts|3.25", "SN1|state|pass", "SN2|volts|", "SN2|state|fail", "SN3|volts|3.5", "SN3|state|pass"],
  ],
  "stream-to-table": ["stream.csv", "serial|volts|cycles|firmware", "SN1|3.25||1.10", "SN2|3.3|40|"],
  "meta-pivot": [
    "prices.csv",
    "recordNo|fieldName|fieldType|valueBoolean|valueByte|valueDate|valueDecimal|valueInteger|valueLong|valueNumber|valueString",
    ...["1|part|string||||||||relay", "1|price|decimal||||76.70||||", "1|stock|integer|||||12|||"],
  ],
  "csv-join": ["events.csv", "csv", "north,open", "north,open", '"south, inner",open', "north,shut"],
  sql: ["boards.csv", "serial|millivolts", "SN1|3250", "SN3|3500"],
  "every-field": ["channels.csv", "time|ch1|ch2", "2026-03-04T12:00:00.000Z|3.5|5", "2026-03-04T12:00:01.000Z|1.5|"],
  profile: [
    "boards.csv",
    "name|count|nulls|distinct_values|most_common",
    ...["serial|3|0|3|SN1, SN2, SN3", "state|3|0|2|pass, fail", "volts|3|1|2|3.25, 3.5"],
  ],
  command: ["meter.kv", "step|ohms", "1|99.5", "2|100.25"],
};

test.each(Object.entries(PREVIEWS))("the example %s", async (routine, [file, ...want]) => {
  const [{ columns, data: rows }] = (await preview(routine, file)).tables;
  const names = columns.map(({ name }: { name: string }) => name);
  const first = names[0] === "row" ? 1 : 0;
  expect([names, ...rows].map((row) => row.slice(first).join("|"))).toEqual(want);
});

test("every example is run here", () => {
  expect(config.routines.map(({ name }) => name)).toEqual([...Object.keys(PREVIEWS), "stations"]);
});

test("the example stations puts many files in one table", async () => {
  await tabledrop("ingest", "stations", "--routine", "stations");
  const order = ["--order-by", "serial,step", "--columns", "station,serial,Result,source_file,step,volts"];
  expect((await tabledrop("query", "stations", ...order)).frame.data).toEqual([
    ["A", "SN1", "Passed", "A/SN1.csv", "1", "0"],
    ["A", "SN1", "Passed", "A/SN1.csv", "2", "5"],
    ["B", "SN2", "Failed", "B/SN2.csv", "1", "0.5"],
  ]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startServer } from "../../api/server.ts";
import { listDatasets, modifyDataset } from "../../service/datasets/datasets.ts";
import { retryRun } from "../../service/runs/retry.ts";
import { undoRun } from "../../service/runs/undo.ts";
import { exportTable } from "../../service/tables/export.ts";
import { queryPage } from "../../service/tables/query.ts";
import { datasetGroups } from "../../storage/catalog/datasets.ts";
import { formatRow } from "../../table/format.ts";
import { Grouping } from "../../table/union/grouping.ts";
import { areAlike, familyOf } from "../../table/union/kind.ts";
import { contents, drop, dropAtOnce, selected, sizes } from "../support/datasets.ts";
import { station } from "../support/station.ts";
import { tries } from "../support/tries.ts";
import { workbook } from "../support/workbook.ts";

const unit = (verdict, names, ...rows) => `Operator: Ann\nResult: ${verdict}\n\n${names}\n${rows.join("\n")}\n`;

const LAB = {
  "final/SN9.csv": unit("PASS", "t,Vout,I (A)", "0.5,3.3,1.5", "1.5,3.4,2.5"),
  "final/SN10.csv": unit("FAIL", "t,Vout,I (mA)", "0.5,OPEN,3500"),
  "final/SN11.csv": unit("PASS", "t,Output,I (A),Temp", "0.5,3.5,4.5,21.5"),
  "oven-2026-03-01.csv": "t,Temp,Humidity\n0.5,80.5,10.5\n",
  "oven-2026-03-02.csv": "t,Temp,Humidity\n0.5,81,11\n",
  "scope_1.csv": "t,CH1\n0.5,0.25\n",
};

test("files group by kind, through a firmware change, and are named by their stem or folder", async () => {
  const lab = await station();
  await dropAtOnce(lab, LAB);
  expect(sizes(lab)).toEqual({ final: 3, oven: 2, scope: 1 });
  const sql = `SELECT Result, sum("I (A)"), max(Vout) FROM DATASETS.Final GROUP BY ALL ORDER BY ALL`;
  expect(await selected(lab, sql)).toEqual(["FAIL,3.5,", "PASS,8.5,3.4"]);
  await expect(queryPage(lab.service, "datasets.nothing", {})).rejects.toThrow('no dataset "nothing"');
});

test("the datasets of a workbook's sheets are named after them, or else after a column", async () => {
  const lab = await station();
  const sheet = (name) => [
    ["t", name],
    [0.5, 1.5],
  ];
  await lab.ingest("book1.xlsx", await workbook({ "Batch A": sheet("height"), Sheet2: sheet("mean") }));
  expect(sizes(lab)).toEqual({ book_batch_a: 1, book_mean: 1 });
});

test("files with no header belong together only if they are named alike", async () => {
  const lab = await station();
  const spectrum = (value) => `100.5\t${value}\n101.5\t2.5\n102.5\t3.5\n`;
  await drop(lab, { "raman1.txt": spectrum(1.5), "raman2.txt": spectrum(2.5), "xrd1.txt": spectrum(3.5) });
  expect(sizes(lab)).toEqual({ raman: 2, xrd: 1 });
});

test("any order of arrival, with undo and retry between, gives the same datasets", async () => {
  const outcome = async (lab) => {
    const datasets = listDatasets(lab.service);
    return [datasets, await Promise.all(datasets.map(({ name }) => contents(lab, `datasets.${name}`)))];
  };
  // What these become depends on the other files of their dataset.
  const texts = {
    ...LAB,
    "meter1.csv": "day;kWh;alarm\n03/04/2026;1,234;N/A\n",
    "meter2.csv": "day;kWh;alarm\n13/04/2026;1,250;N/A\n",
    "meter3.csv": "day;kWh;alarm\n05/04/2026;0,5;7\n",
  };
  const plain = await station();
  await drop(plain, texts);
  const want = await outcome(plain);
  const names = Object.keys(texts);
  const order = fc.shuffledSubarray(names, { minLength: names.length });
  const property = fc.asyncProperty(
    order,
    fc.array(fc.nat(names.length - 1), { minLength: names.length, maxLength: names.length }),
    async (files, picks) => {
      const lab = await station();
      const runs = [];
      const undone = new Set();
      for (const [at, name] of files.entries()) {
        runs.push(await lab.ingest(name, texts[name]));
        const run = runs[picks[at]];
        if (run && undone.delete(run)) await retryRun(lab.service, run.id);
        else if (run) await undoRun(lab.service, run.id).then(() => undone.add(run));
      }
      for (const run of undone) await retryRun(lab.service, run.id);
      expect(await outcome(lab)).toEqual(want);
    },
  );
  await fc.assert(property, { numRuns: tries(16) });
});

test("grouping finds every chain of alike kinds", () => {
  const kind = fc.record({
    names: fc.subarray([..."abcdefgh"], { minLength: 1 }),
    keys: fc.subarray([..."wxyz"]),
    stem: fc.subarray(["run"]),
  });
  const property = fc.property(fc.array(kind, { minLength: 1, maxLength: 10 }), (given) => {
    const kinds = given.map((each, id) => ({ id, routine: "r", folders: [], pinnedTo: null, ...each }));
    let groups = [];
    for (const a of kinds) {
      const isLinked = (group) => group.some((b) => areAlike(a, b, familyOf(a) === familyOf(b)));
      groups = [...groups.filter((group) => !isLinked(group)), [a, ...groups.filter(isLinked).flat()]];
    }
    const ids = (all) => all.map((group) => group.map(({ id }) => id).sort()).sort();
    const grouping = new Grouping(kinds);
    expect(ids(grouping.groups)).toEqual(ids(groups));
    const [first, ...others] = kinds;
    const own = groups.find((group) => group.includes(first));
    expect(ids([[first, ...new Grouping(others).around([first])]])).toEqual(ids([own]));
    if (grouping.remove(first)) expect(ids(grouping.groups)).toEqual(ids(new Grouping(others).groups));
  });
  fc.assert(property, { numRuns: 500 });
});

test("a routine of too many unlike tables is refused in SQL, and its datasets still answer", {
  tags: ["slow"],
}, async () => {
  const lab = await station();
  const cells = (cell) => Array.from({ length: 210 }, (_, at) => cell(at)).join();
  const textOf = (file) => `${cells((at) => `f${file}c${at}`)}\n${cells(() => 1)}\n${cells(() => 2)}\n`;
  await dropAtOnce(lab, Object.fromEntries(Array.from({ length: 100 }, (_, file) => [`${file}.csv`, textOf(file)])));
  const [{ name, routine }] = listDatasets(lab.service);
  await expect(selected(lab, `SELECT count(*) FROM routines.${routine}`)).rejects.toThrow("too many different columns");
  expect(await selected(lab, `SELECT count(*) FROM datasets.${name}`)).toEqual(["2"]);
});

test("the datasets that are kept in memory follow a change that is rolled back", async () => {
  const lab = await station();
  await lab.ingest("oven.csv", "t,temp\n1,20.5\n");
  const { catalog } = lab.service.store;
  const names = () => datasetGroups(catalog).map(({ name }) => name);
  const undone = () => {
    catalog.run("UPDATE tables SET kind_id = 'none'");
    expect(names()).toEqual([]);
    throw new Error("rolled back");
  };
  expect(() => catalog.write(undone)).toThrow("rolled back");
  expect(names()).toEqual(["oven"]);
});

test("a name, a merge and an alias hold for files that come later", async () => {
  const lab = await station();
  await dropAtOnce(lab, LAB);
  const change = (name, changes) => modifyDataset(lab.service, name, changes);
  change("final", { name: "eol", aliases: { Vout: "Output" } });
  change("oven", { merge: ["datasets.scope"] });
  await drop(lab, { "elsewhere/X1.csv": unit("PASS", "t,vout,I (A)", "0.5,9.5,1.5"), "scope_2.csv": "t,CH1\n1,2\n" });
  expect(sizes(lab)).toEqual({ eol: 4, oven: 4 });
  expect(await lab.rows("datasets.eol", ["Output"])).toEqual(["9.5", "3.3", "3.4", "", "3.5"]);
  expect(() => change("oven", { name: "EOL" })).toThrow("already");
  expect(() => change("eol", { aliases: { Vuot: "Output" } })).toThrow('has a column "Vuot"');
  expect(() => change("eol", { aliases: { Temp: "Output" } })).toThrow("have both");
  expect(change("eol", { aliases: { Vout: null } }).aliases).toEqual({});
});

test("pages go on among the files that the first one saw, or say that those have changed", async () => {
  const lab = await station();
  const [first] = await drop(lab, {
    "run5.csv": "n,v\n1,5\n2,5\n",
    "run6.csv": "n,v\n3,0.5\n",
    "run7.csv": "n,v\n4,7\n",
  });
  const page = async (continuationToken) => {
    const read = await queryPage(lab.service, "datasets.run", { columns: ["n"], take: 2, continuationToken });
    return [[0, 1].map((row) => formatRow(read.batches[0], row)).join(), read.continuationToken];
  };
  const [rows, token] = await page(undefined);
  await lab.ingest("run1.csv", "n,v\n0,1\n");
  expect([rows, await page(token)]).toEqual(["1,2", ["3,4", null]]);
  await undoRun(lab.service, first.id);
  await expect(page(token)).rejects.toThrow("since the first page");
});

test("exports and routes take a dataset, with filters on properties and decimation by file", async () => {
  const lab = await station();
  const curve = (peak) => Array.from({ length: 50 }, (_, t) => `${t}.5,${t === 20 ? peak : 1.5}`);
  await drop(lab, {
    "cell1.csv": unit("PASS", "t,v", ...curve(7)),
    "cell2.csv": unit("FAIL", "t,v", ...curve(99)),
    "cell3.csv": unit("PASS", "t,v", ...curve(8)),
  });
  const filters = [{ column: "Result", operation: "EQUALS", value: "PASS" }];
  const peaks = {
    columns: ["table_name", "v"],
    filters: [...filters, { column: "v", operation: "GREATER_THAN", value: "2" }],
  };
  const csv = '"table_name","v"\r\ncell1,7\r\ncell3,8\r\n';
  await exportTable(lab.service, "datasets.cell", join(lab.root, "out.csv"), peaks);
  expect(readFileSync(join(lab.root, "out.csv"), "utf8")).toBe(csv);

  lab.service.config.http.port = 0;
  const { url } = await startServer(lab.service);
  const send = (path, body, method = "POST") =>
    fetch(`${url}/api/v1/datasets${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  const [{ id }] = (await (await fetch(`${url}/api/v1/datasets`)).json()).datasets;
  expect(await (await send("/cell", { name: "cells" }, "PATCH")).json()).toMatchObject({ id, rowCount: 150 });
  expect(await (await send(`/${id}/export-data`, peaks)).text()).toBe(csv);
  expect((await (await send("/cells/query-data", peaks)).json()).totalRowCount).toBe(2);
  const decimation = { method: "MAX_MIN", intervals: 1, xColumn: "t", yColumns: ["v"] };
  const { frame } = await (
    await send("/cells/query-decimated-data", { columns: peaks.columns, filters, decimation })
  ).json();
  expect(frame.data.join(" ")).toBe("cell1,1.5 cell1,7 cell3,1.5 cell3,8");
  expect((await send("/cell/query-data", {})).status).toBe(404);
});

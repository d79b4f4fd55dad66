// @module-tag slow
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { teach } from "../../service/datasets/teach.ts";
import { csv, eventually } from "../support/station.ts";
import { formOf, served } from "./served.ts";

const ROW_COUNT = 1_000_000;
const TEXT = csv(1, ROW_COUNT);
const HELD_BACK_BYTES = 1_500_000;

/** Sends all but the end of a form, and waits until the job has written the rows of its first range. */
async function halfSent(parts, routine = {}) {
  const server = await (await served(routine)).start({ threads: 2 });
  const form = formOf(parts);
  const cut = TEXT.length - HELD_BACK_BYTES;
  const sending = server.begin("/api/v1/uploads", form.subarray(0, cut), { "content-length": form.length });
  await eventually(() => expect(server.stored("segments")).not.toEqual([]));
  const early = server.stored("segments");
  async function finish() {
    const [response] = await once(sending.end(form.subarray(cut)), "response");
    const { tables, error } = await json(response);
    const sql = "SELECT 1 FROM segments WHERE name = ?";
    return {
      table: tables?.[0],
      error,
      keptEarlyRows: server.place.service.store.catalog.get(sql, early[0]) !== undefined,
    };
  }
  return { server, sending, finish };
}

async function lastRow(server, { id, rowCount }) {
  const filters = [{ column: "n", operation: "EQUALS", value: String(rowCount) }];
  const { body } = await server.call("POST", `/nidataframe/v1/tables/${id}/query-data`, { filters });
  return body.frame.data[0].at(-1);
}

test.each([
  { why: "the file alone", parts: {}, name: "a", keptEarlyRows: true },
  { why: "a long part after the file", parts: { note: ["", "x".repeat(1e6)] }, name: "a", keptEarlyRows: true },
  { why: "another name after it", parts: { metadata: ["", '{"Name":"b.txt"}'] }, name: "b", keptEarlyRows: false },
])("an upload is read while it arrives: $why", async ({ parts, name, keptEarlyRows }) => {
  const { server, finish } = await halfSent({ file: ["a.csv", TEXT], ...parts });
  const answer = await finish();
  expect(answer).toMatchObject({ table: { name, rowCount: ROW_COUNT }, keptEarlyRows });
  expect(await lastRow(server, answer.table)).toBe(`a${ROW_COUNT}`);
});

test("an upload whose end is not UTF-8 is read again", async () => {
  const { server, finish } = await halfSent({
    file: ["a.csv", Buffer.from(`${TEXT}${ROW_COUNT + 1},25 °C\n`, "latin1")],
  });
  expect(await lastRow(server, (await finish()).table)).toBe("25 °C");
});

test("a bad line at the end of an upload is named", async () => {
  const { finish } = await halfSent({ file: ["a.csv", `${TEXT}${ROW_COUNT + 1},a,b\n`] }, { read: { headerRow: 1 } });
  expect((await finish()).error.message).toContain(`a.csv:${ROW_COUNT + 2}`);
});

test("the time that an upload takes does not count against its job", async () => {
  const { server, finish } = await halfSent({ file: ["a.csv", TEXT] }, { timeoutMs: 6_000 });
  await delay(6_000);
  expect(await finish()).toMatchObject({ table: { rowCount: ROW_COUNT }, keptEarlyRows: false });
  expect(server.events.filter(({ kind }) => kind === "trouble")).toEqual([]);
});

test("what is taught during an upload holds for it", async () => {
  const { server, finish } = await halfSent({ file: ["unit2.csv", TEXT] });
  const { runs } = (await server.load("unit1.csv", csv(1, 3))).body;
  await teach(server.place.service, { run: runs[0].id, options: { columns: { n: "FLOAT64" } } });
  const { table } = await finish();
  expect(table.columns.find(({ name }) => name === "n").dataType).toBe("FLOAT64");
});

test("an upload that is broken off leaves none of the rows that were read", async () => {
  const { server, sending } = await halfSent({ file: ["a.csv", TEXT] });
  sending.destroy();
  await eventually(() => expect([...server.stored("files"), ...server.stored("segments")]).toEqual([]));
  expect(server.runs()).toEqual([]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { retryRoutine } from "../../service/runs/retry.ts";
import { metricsOf } from "../../service/serving/metrics.ts";
import { addArrival, firstBeat, longestNormalSilence } from "../../worker/silence/rhythm.ts";
import { Silence } from "../../worker/silence/silence.ts";
import { csv, eventually, station } from "../support/station.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];
const times = (count, gap) => Array.from({ length: count }, () => gap);
const shift = times(96, 5 * MINUTE);

test.each([
  { why: "four arrivals are no habit", gaps: times(3, MINUTE), limit: undefined },
  { why: "three usual gaps", gaps: times(4, MINUTE), limit: 3 * MINUTE },
  { why: "a backlog being copied in", gaps: times(5_000, 5), limit: undefined },
  { why: "a few files at a time", gaps: times(5, [10, 10, HOUR - 20]).flat(), limit: 3 * HOUR },
  { why: "one outage teaches nothing", gaps: [...shift, 16 * HOUR, ...shift], limit: 15 * MINUTE },
  { why: "nights are normal", gaps: [...shift, 16 * HOUR, ...shift, 16 * HOUR, ...shift], limit: 24 * HOUR },
  { why: "old pauses are forgotten", gaps: [16 * HOUR, 16 * HOUR, ...times(400, HOUR)], limit: 3 * HOUR },
])("the longest normal silence: $why", ({ gaps, limit }) => {
  const rhythm = firstBeat(0);
  for (const gap of gaps) addArrival(rhythm, rhythm.lastAt + gap, 1000);
  expect(longestNormalSilence(rhythm)).toBe(limit);
});

/** A station on a clock of its own. */
async function clocked(routine = {}) {
  const lab = await station(routine);
  const { catalog } = lab.service.store;
  let now = Date.now() - 100 * HOUR;
  const open = () => new Silence(catalog, () => lab.service.config.routines, now);
  let silence = open();
  const told = [];
  const wait = (minutes) => {
    now += minutes * MINUTE;
    told.push(...silence.look(now).fellSilent.map(({ kind, name }) => `${kind} ${name}`));
  };
  return Object.assign(lab, {
    told,
    wait,
    ages: () => silence.ages(now),
    restart: () => (silence = open()),
    /** Each minute, the files that `filesAt` gives. */
    async run(from, to, filesAt) {
      for (let minute = from; minute <= to; minute++) {
        for (const [name, content] of Object.entries(filesAt(minute))) {
          catalog.run("UPDATE runs SET queued_at = ? WHERE id = ?", now, (await lab.ingest(name, content)).id);
        }
        wait(1);
      }
    },
  });
}

test("a logger that stops is told of once, also across a restart and a re-read, and again after it came back", async () => {
  const lab = await clocked();
  const log = (minute) => ({ "log.csv": csv(1, minute) });
  await lab.run(1, 6, log);
  expect(lab.told).toEqual([]);
  lab.wait(3);
  for (const _ of times(3)) await retryRoutine(lab.service, "bench");
  lab.wait(10);
  lab.restart();
  lab.wait(10);
  expect(lab.told).toEqual(["source log.csv"]);
  expect(lab.ages()).toMatchObject(
    ["source", "dataset"].map((kind) => ({ kind, ageSeconds: 24 * 60, isOverdue: true })),
  );
  await lab.run(7, 8, log);
  expect(lab.ages()[0].isOverdue).toBe(false);
  lab.wait(3);
  expect(lab.told).toEqual(["source log.csv", "source log.csv"]);
});

test("of two loggers that begin a file each day, only the one that stops is told of", async () => {
  const lab = await clocked();
  const logs =
    (day, ...names) =>
    (minute) =>
      Object.fromEntries(names.map((name) => [`room${name}-${day}.csv`, csv(day * 100, day * 100 + minute, name)]));
  await lab.run(1, 6, logs(14, "1", "2"));
  await lab.run(1, 4, logs(15, "2", "1"));
  await lab.run(5, 9, logs(15, "1"));
  expect(lab.told).toEqual(["source room2-15.csv"]);
});

test.each([
  { why: "a file for each unit", name: (minute) => `unit${minute}.csv`, told: "dataset unit" },
  { why: "one name for all units", name: () => "result.csv", told: "source result.csv" },
])("a station with $why", async ({ name, told }) => {
  const lab = await clocked();
  await lab.run(1, 6, (minute) => ({ [name(minute)]: csv(1, 2, `unit ${minute} `) }));
  lab.wait(3);
  expect(lab.told).toEqual([told]);
});

test("a file that waits in the queue has arrived, and a restart is no silence", async () => {
  const lab = await clocked();
  await lab.run(1, 6, (minute) => ({ [`unit${minute}.csv`]: csv(1, 2) }));
  const { catalog } = lab.service.store;
  catalog.run("UPDATE runs SET finished_at = NULL WHERE id = 6");
  lab.wait(60);
  catalog.run("UPDATE runs SET finished_at = 1 WHERE id = 6");
  lab.restart();
  lab.wait(1);
  expect(lab.told).toEqual([]);
  lab.wait(2);
  expect(lab.told).toEqual(["dataset unit"]);
});

test("serve runs onSilence with JSON, and the metrics show it", async () => {
  const append = 'const fs = require("fs"); fs.appendFileSync("told", fs.readFileSync(0))';
  const lab = await (await station({ silentAfterMs: 100, onSilence: [process.execPath, "-e", append] })).serve();
  lab.save("oven.csv", csv(1, 2));
  const told = () => JSON.parse(readFileSync(join(lab.root, "told"), "utf8"));
  await eventually(() => expect(told()).toMatchObject({ kind: "dataset", name: "oven", routine: "bench" }));
  await lab.idle();
  expect(told().message).toContain('Nothing has come for the dataset "oven"');
  expect(await metricsOf(lab.service).text()).toContain(
    'arrival_overdue{routine="bench",kind="dataset",name="oven"} 1',
  );
});

import { mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import { ingest } from "../../service/runs/ingest.ts";
import { listRuns } from "../../service/runs/list.ts";
import { openService } from "../../service/service.ts";
import { serve } from "../../service/serving/serve.ts";
import { queryPage } from "../../service/tables/query.ts";
import { formatRow } from "../../table/format.ts";
import { isThorough } from "./tries.ts";

const QUICK = { writing: 150, stopped: 150, final: 60_000, after: 150, scan: 25 };

/** Waits until `check` stops throwing. */
export function eventually(check) {
  return vi.waitFor(check, { timeout: 30_000, interval: 10 });
}

/** `n,v` with the rows `from` to `to`. */
export function csv(from, to, v = "a") {
  return `n,v\n${Array.from({ length: to - from + 1 }, (_, at) => `${from + at},${v}${from + at}\n`).join("")}`;
}

/** A real folder with a config, an inbox and a store. It is removed when the test ends. */
export async function station(...routines) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tabledrop-")));
  const config = join(root, "tabledrop.yaml");
  const self = {
    root,
    config,
    service: undefined,
    events: [],
    path: (name) => join(root, "inbox", name),

    /** Starts anew, as after a restart, with these routines if any are given. */
    async reopen(...changed) {
      await self.service?.close();
      if (changed.length > 0) routines = changed;
      const full = (routines.length > 0 ? routines : [{}]).map((own) => ({
        name: "bench",
        watch: "inbox",
        settleMs: 15,
        ...own,
      }));
      writeFileSync(config, JSON.stringify({ routines: full }));
      self.service = await openService({ config });
      return self;
    },

    async serve(timing = {}, threads = 0) {
      const report = (event) => self.events.push(event);
      await serve(self.service, { report, threads, timing: (settle) => ({ settle, ...QUICK, ...timing }) }).scanned;
      return self;
    },

    /** Writes in place, as a station does. */
    write(name, content) {
      mkdirSync(dirname(self.path(name)), { recursive: true });
      writeFileSync(self.path(name), content);
    },

    /** Writes aside and renames, as an editor does. */
    save(name, content) {
      self.write(".aside", content);
      mkdirSync(dirname(self.path(name)), { recursive: true });
      renameSync(self.path(".aside"), self.path(name));
    },

    async ingest(name, content) {
      if (content !== undefined) self.write(name, content);
      // Starting threads for a large file, or for steps, takes several times as long as the job.
      return (await ingest(self.service, [self.path(name)], { threads: isThorough ? undefined : 0 })).runs[0];
    },

    runs: () => listRuns(self.service),
    tables: () => self.service.store.listTables(),
    stored: (folder) => readdirSync(join(root, "data", folder)),

    /** Each row as its cells joined by commas. */
    async rows(table, columns) {
      const { batches } = await queryPage(self.service, table, { columns, take: 10_000 });
      return batches.flatMap((batch) =>
        Array.from({ length: batch.rowCount }, (_, row) => formatRow(batch, row).join()),
      );
    },

    /** Waits for tables with these row counts, oldest first, and for the queue to empty. */
    holds: (...rowCounts) =>
      eventually(() => {
        expect(self.tables().map(({ rowCount }) => rowCount)).toEqual(rowCounts);
        expect(self.runs().filter(({ finishedAt }) => !finishedAt)).toEqual([]);
      }),

    /** Lets several scans go by, for a test that expects them to do nothing. */
    idle: () => delay(300),

    heard: (kind, text) =>
      eventually(() => expect(JSON.stringify(self.events.filter((event) => event.kind === kind))).toContain(text)),
  };
  onTestFinished(async () => {
    await self.service?.close();
    rmSync(root, { recursive: true, force: true });
  });
  mkdirSync(join(root, "inbox"));
  return self.reopen();
}

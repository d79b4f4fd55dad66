// Measures how short a version's life may be: a station overwrites one name, alone and beside a backlog.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Command } from "commander";
import { Store } from "../storage/store.ts";
import { Daemon, tabledrop, until } from "./processes.ts";

const { files, seconds } = new Command("npm run bench:capture --")
  .description("Counts the units that are caught when each lives only a moment, under default settings.")
  .option("--files <n>", "the size of the backlog", Number, 100_000)
  .option("--seconds <n>", "how long the stations write", Number, 10)
  .parse()
  .opts();

const LIVES_MS = [25, 50, 100];
const MOVE_ALL = `const fs = require("fs");
  for (const name of fs.readdirSync("old")) fs.renameSync("old/" + name, "inbox/" + name);`;

/** Gives how many units it wrote. */
async function overwrite(path: string, lifeMs: number): Promise<number> {
  let unit = 0;
  for (const end = performance.now() + seconds * 1000; performance.now() < end; unit++) {
    writeFileSync(path, `Serial: SN${unit}\nRig: 4\n\nstep,volts\n1,${unit}.5\n2,3.25\n`);
    await delay(lifeMs);
  }
  return unit;
}

async function measure(backlog: number): Promise<string> {
  const root = mkdtempSync(join(tmpdir(), "tabledrop-capture-"));
  for (const folder of ["old", "inbox"]) mkdirSync(join(root, folder));
  for (let file = 0; file < backlog; file++) writeFileSync(join(root, "old", `old${file}.csv`), `n,v\n${file},1.5\n`);
  const serve = new Daemon(tabledrop("serve", "--port", "0"), root);
  await serve.says('"ready"');
  const store = new Store(join(root, "data"));
  const countOf = (sql: string, ...values: unknown[]): number => store.catalog.all<{ n: number }>(sql, ...values)[0].n;
  try {
    const moving = once(spawn(process.execPath, ["-e", MOVE_ALL], { cwd: root }), "exit");
    const written = await Promise.all(LIVES_MS.map((life) => overwrite(join(root, "inbox", `every${life}.csv`), life)));
    await moving;
    const waiting = backlog - countOf("SELECT count(*) AS n FROM tables WHERE name LIKE 'old%'");
    const counts: string[] = [];
    for (const [at, life] of LIVES_MS.entries()) {
      const name = `every${life}`;
      const serials = "FROM tables WHERE name = ? AND properties ->> 'Serial'";
      await until(
        "the last unit",
        () => countOf(`SELECT count(*) AS n ${serials} = ?`, name, `SN${written[at] - 1}`) > 0,
        600_000,
      );
      counts.push(`${countOf(`SELECT count(*) AS n ${serials} NOTNULL`, name)} of ${written[at]}`);
    }
    return `| ${[backlog, waiting, ...counts].join(" | ")} |`;
  } finally {
    await serve.stop();
    store.close();
    rmSync(root, { recursive: true });
  }
}

console.log(`| Backlog | Still waiting at the end | ${LIVES_MS.map((life) => `Caught at ${life} ms`).join(" | ")} |`);
console.log(`|${"--:|".repeat(2 + LIVES_MS.length)}`);
for (const backlog of new Set([0, files])) console.log(await measure(backlog));

// Times SQL where starting it is most of the work: a question about 12 rows, and a `sql` step on many small files.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { inputFiles } from "./inputs.ts";
import { startService } from "./service.ts";
import { median, report, timeCommand } from "./timing.ts";

const cache = join(tmpdir(), "tabledrop-bench");
const FILE_COUNT = 500;
const RUNS = [1, 2, 3];
const QUESTION = "SELECT state, avg(volts) FROM small GROUP BY state";
const STEPS = {
  "no step": "",
  "a `sql` step": ', steps: [sql: "SELECT *, voltage * current AS power FROM input WHERE voltage > 0"]',
};

async function question(folder: string): Promise<void> {
  const rows = Array.from({ length: 12 }, (_, at) => `${at},${3 + at / 10},${at % 2 ? "on" : "off"}\n`);
  writeFileSync(join(folder, "small.csv"), `n,volts,state\n${rows.join("")}`);
  timeCommand(folder, "ingest", "small.csv");
  const seconds = Array.from({ length: 9 }, () => timeCommand(folder, "sql", QUESTION));
  report("`sql` on 12 rows, whole process (median of 9)", median(seconds));

  const service = await startService(folder);
  const ask = async (): Promise<number> => {
    const start = performance.now();
    const init = { method: "POST", headers: { "content-type": "application/json" } };
    const answer = await fetch(`${service.url}/api/v1/sql`, { ...init, body: JSON.stringify({ sql: QUESTION }) });
    if (JSON.parse(await answer.text()).totalRowCount !== 2) throw new Error("The query failed.");
    return (performance.now() - start) / 1000;
  };
  const asked: number[] = [];
  try {
    while (asked.length <= 40) asked.push(await ask());
  } finally {
    await service.stop();
  }
  report("The same through `serve`, the first time", asked[0]);
  report("The same through `serve`, back to back (median of 40)", median(asked.slice(1)));
}

async function step(folder: string): Promise<void> {
  const files = (await inputFiles(cache, "many", 1, 1)).slice(0, FILE_COUNT);
  mkdirSync(join(folder, "files"));
  for (const file of files) copyFileSync(file, join(folder, "files", basename(file)));
  for (const [at, [name, steps]] of Object.entries(STEPS).entries()) {
    writeFileSync(join(folder, "tabledrop.yaml"), `routines: [{ name: bench, upload: true${steps} }]`);
    const ingests = RUNS.map((run) => timeCommand(folder, "ingest", "files", "--data", `data-${at}-${run}`));
    report(`\`ingest\` of ${FILE_COUNT} small files with ${name}, whole process (best of 3)`, Math.min(...ingests));
    const service = await startService(join(folder, `served-${at}`), steps);
    const drops: number[] = [];
    try {
      for (const _ of [0, ...RUNS]) drops.push((await service.drop(files)).seconds);
    } finally {
      await service.stop();
    }
    report("The same into a warm `serve` (best of 3)", Math.min(...drops.slice(1)));
  }
}

const chosen = process.argv.slice(2);
mkdirSync(cache, { recursive: true });
console.log("| What | Milliseconds |\n|---|--:|");
for (const bench of [question, step].filter(({ name }) => chosen.length === 0 || chosen.includes(name))) {
  const folder = mkdtempSync(join(cache, "run-"));
  await bench(folder).finally(() => rmSync(folder, { recursive: true }));
}

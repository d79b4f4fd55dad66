import { readFileSync, writeFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { Daemon, runToEnd, tabledrop } from "../../bench/processes.ts";
import { station } from "./station.ts";

/** A station whose `serve` and workers are real processes. Without `redis`, `serve` does the jobs. */
export async function site(redis, ...routines) {
  const lab = await station(...routines);
  const configure = (settings) =>
    writeFileSync(lab.config, JSON.stringify({ ...JSON.parse(readFileSync(lab.config, "utf8")), ...settings }));
  configure({ redisUrl: redis?.url, http: { port: 0 } });
  const start = (...args) => {
    const daemon = new Daemon(tabledrop(...args), lab.root);
    onTestFinished(() => daemon.stop());
    return daemon;
  };
  const startServe = async () => {
    const serve = start("serve");
    const { url } = JSON.parse(await serve.says('"listening"'));
    return Object.assign(serve, { get: (path) => fetch(url + path) });
  };
  const startWorker = (...args) => start("worker", "--threads", "1", ...args);
  return Object.assign(lab, {
    configure,
    start,
    startServe,
    startWorker,
    command: (...args) => runToEnd(tabledrop(...args), lab.root),

    /** `doer` is the process that runs the jobs. */
    async startAll() {
      const worker = redis && startWorker();
      const serve = await startServe();
      if (redis) await serve.says("1 worker on Redis");
      return { serve, doer: worker ?? serve };
    },
  });
}

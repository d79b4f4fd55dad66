import type { Command } from "commander";
import type { Config } from "../../config/config.ts";
import { ConfigFiles } from "../../config/follow.ts";
import { optimiseSooner } from "../../runtime/engine.ts";
import { type Service, serviceFor } from "../../service/service.ts";
import { DEFAULT_STALL_MS, type WorkerOptions, work } from "../../service/serving/work.ts";
import { logConfigError, logConfigTaken, openLog, reportTo } from "../log.ts";
import { type CommonOptions, wholeBetween } from "../options.ts";
import { stopRequested } from "../signals.ts";

export function define(command: Command): void {
  command
    .description("Do the jobs that `serve` sends through Redis. Give it the same config, and the same data folder.")
    .option("--threads <n>", "threads for jobs (default: one for each core)", wholeBetween(1, 1024))
    .option(
      "--stall-ms <n>",
      "how long this worker may be silent before its jobs go to another",
      wholeBetween(500, 3_600_000),
      DEFAULT_STALL_MS,
    )
    .action(async () => {
      const options = command.optsWithGlobals<CommonOptions & WorkerOptions>();
      const stopping = stopRequested();
      optimiseSooner();
      const files = new ConfigFiles(options);
      const log = await openLog(options.json);
      const start = (config: Config): Service => {
        const started = serviceFor(config);
        work(started, { ...options, report: reportTo(log) });
        return started;
      };
      let service = start(await files.load());
      for await (const next of files.changes(stopping)) {
        const { dataDir, redisUrl } = service.config;
        if (next instanceof Error) logConfigError(log, next.message);
        else if (next.redisUrl === undefined) logConfigError(log, "It names no Redis, which a worker needs.");
        else if (next.dataDir !== dataDir) logConfigError(log, "dataDir has changed. Restart serve and its workers.");
        else {
          if (next.redisUrl === redisUrl) service.config = next;
          else service = await service.close().then(() => start(next));
          logConfigTaken(log, next);
        }
      }
      log("info", "Stopping.", { event: "stopping" });
      await service.close();
    });
}

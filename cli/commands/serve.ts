import { watchFile } from "node:fs";
import type { Command } from "commander";
import { openService } from "../../service/service.ts";
import { serve } from "../../service/serving/serve.ts";
import { type Log, openLog, reportTo } from "../log.ts";
import { type CommonOptions, wholeBetween } from "../options.ts";
import { stopRequested } from "../signals.ts";

/** Whoever edits the config, and drops a file to try it, would otherwise wonder why nothing is different. */
function followConfig(file: string, log: Log): void {
  log("info", `Using the config ${file}`, { event: "config", file });
  watchFile(file, { persistent: false, interval: 1000 }, () =>
    log("warn", `${file} has changed. Restart serve to use it.`, { event: "config-changed", file }),
  );
}

export function define(command: Command): void {
  command
    .description("Watch folders, and turn each file that arrives into tables. With no config: ./inbox into ./data.")
    .option("--watch <dir>", "the folder to watch")
    .option("--port <n>", "the HTTP port", wholeBetween(0, 65_535))
    .action(async () => {
      const options = command.optsWithGlobals<CommonOptions & { watch?: string; port?: number }>();
      const stopping = stopRequested();
      await using service = await openService(options);
      const log = await openLog(options.json);
      const { startServer } = await import("../../api/server.ts");
      await using server = await startServer(service, {
        onError: (error, route) =>
          log("error", `${route} failed: ${(error as Error).stack ?? error}`, { event: "request-failed", route }),
      });
      const { folders, scanned } = serve(service, { report: reportTo(log) });
      const { dataDir, file } = service.config;
      if (file !== undefined) followConfig(file, log);
      // A script that starts a station at any of these lines must find its folder watched.
      await Promise.race([scanned, stopping]);
      for (const folder of folders) log("info", `Drop files into ${folder}`, { event: "watching", folder });
      if (folders.length === 0) log("warn", "No routine watches a folder. Give one a `watch`, or use --watch.");
      log("info", `Listening on ${server.url}`, { event: "listening", url: server.url });
      log("info", `Tables are kept in ${dataDir}. \`tabledrop tables\` lists them.`, { event: "ready", dataDir });
      await stopping;
      log("info", "Stopping.", { event: "stopping" });
    });
}

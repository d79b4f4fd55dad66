import { once } from "node:events";
import type { Config } from "../config/config.ts";
import type { ConfigFiles } from "../config/follow.ts";
import { messageOf } from "../runtime/system-error.ts";
import { type Service, serviceFor } from "../service/service.ts";
import { checkChange, describeRevisions, holdBackRepeats, needsReopening } from "../service/serving/config-change.ts";
import { type Serving, serve } from "../service/serving/serve.ts";
import { noteConfigError } from "../service/serving/state.ts";
import { type Log, logConfigError, logConfigTaken, reportTo } from "./log.ts";

/** A store with its HTTP server, its watcher and its queue. */
interface Opened {
  service: Service;
  serving: Serving;
  url: string;
  close(): Promise<void>;
}

async function open(service: Service, log: Log): Promise<Opened> {
  const { startServer } = await import("../api/server.ts");
  const onError = (error: unknown, route: string): void =>
    log("error", `${route} failed: ${(error as Error).stack ?? error}`, { event: "request-failed", route });
  try {
    const server = await startServer(service, { onError });
    const serving = serve(service, { report: reportTo(log) });
    return { service, serving, url: server.url, close: () => server.close().finally(service.close) };
  } catch (error) {
    await service.close();
    throw error;
  }
}

function foldersOf({ routines }: Config): Set<string> {
  return new Set(routines.flatMap(({ watch }) => watch ?? []));
}

/** Serves until `stopping` aborts, under the last config that could be taken. */
export async function keepServing(files: ConfigFiles, log: Log, stopping: AbortSignal): Promise<void> {
  const stopped = stopping.aborted || once(stopping, "abort");
  const first = serviceFor(await files.load());
  const heldBack = await holdBackRepeats(first);
  let opened = await open(first, log);
  let announced: { folders: Set<string>; url?: string } = { folders: new Set() };

  const announce = async (): Promise<void> => {
    const { service, serving, url } = opened;
    const folders = foldersOf(service.config);
    // A script that starts a station at any of these lines must find its folder watched.
    await Promise.race([serving.scanned, stopped]);
    for (const folder of folders)
      if (!announced.folders.has(folder)) log("info", `Drop files into ${folder}`, { event: "watching", folder });
    if (folders.size === 0 && !heldBack)
      log("warn", "No routine watches a folder. Give one a `watch`, or use --watch.");
    if (url !== announced.url) log("info", `Listening on ${url}`, { event: "listening", url });
    announced = { folders, url };
  };

  /** Gives what is wrong with the config, if the old one stays. It rejects only if that cannot be served either. */
  const take = async (next: Config): Promise<unknown> => {
    const { service, serving } = opened;
    try {
      await checkChange(service, next);
      if (!needsReopening(service, next)) return await serving.reconfigure(next);
    } catch (error) {
      return error;
    }
    await opened.close();
    try {
      opened = await open(serviceFor(next), log);
      return undefined;
    } catch (error) {
      opened = await open(serviceFor(service.config), log);
      return error;
    }
  };

  try {
    const { dataDir, file } = first.config;
    if (file !== undefined) log("info", `Using the config ${file}`, { event: "config", file });
    noteConfigError(first, heldBack);
    if (heldBack) log("error", heldBack, { event: "config-error" });
    await announce();
    log("info", `Tables are kept in ${dataDir}. \`tabledrop tables\` lists them.`, { event: "ready", dataDir });
    for await (const next of files.changes(stopping)) {
      const before = opened.service.config;
      const error = next instanceof Error ? next : await take(next);
      noteConfigError(opened.service, error ? logConfigError(log, messageOf(error)) : undefined);
      if (opened.service.config !== before || opened.url !== announced.url) await announce();
      if (!error) logConfigTaken(log, opened.service.config, describeRevisions(before, opened.service.config));
    }
    log("info", "Stopping.", { event: "stopping" });
  } finally {
    await opened.close();
  }
}

import type { Routine } from "../../config/config.ts";
import { defaultRoutine } from "../../config/defaults.ts";
import { Gate } from "../../runtime/gate.ts";
import { newId } from "../../storage/catalog/catalog.ts";
import type { UploadDetails } from "../../storage/catalog/files.ts";
import { SMALL_FILE_BYTES } from "../../storage/catalog/queue.ts";
import { latestRunOf, type Run, type RunRow, runOf } from "../../storage/catalog/runs.ts";
import { claimFileId, recordUpload, type UploadedSource } from "../../storage/catalog/uploads.ts";
import { syncFolder } from "../../storage/disk/sync-folder.ts";
import type { FileCopy } from "../../storage/stored-files.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { Table } from "../../table/stored.ts";
import { takesName } from "../../worker/match.ts";
import { type Preview, type PreviewOptions, previewWith } from "../runs/preview.ts";
import { dispatchSoon, servedRuns } from "../runs/served.ts";
import type { Service } from "../service.ts";
import { servingOf } from "../serving/state.ts";
import { discardIncoming, type Incoming } from "./incoming.ts";
import { routinesForUpload, startJob } from "./upload-routines.ts";

export interface Upload extends UploadDetails {
  name: string;
  /** Default: a new one. */
  id?: string;
}

export interface Uploaded {
  fileId: string;
  /** The same name and bytes had been uploaded before, so no rows are added, and `runs` are the earlier ones. */
  isRepeat: boolean;
  /** As they were queued. */
  runs: Run[];
  /** Waits for the runs to end. */
  outcome(signal?: AbortSignal): Promise<{ runs: Run[]; tables: Table[] }>;
}

const previewing = new Gate(2);
/** The uploads whose files were created or renamed since their folder was last synced. One sync serves them all. */
const unsyncedNames = new WeakMap<Service, Set<FileCopy>>();

/** Makes an upload durable and queues its runs, in one commit. If that fails, the copy is discarded. */
export async function storeUpload(service: Service, incoming: Incoming, upload: Upload): Promise<Uploaded> {
  const { store } = service;
  const { catalog } = store;
  const { copy, size, checksum } = incoming;
  const { name, id = newId() } = upload;
  const routines = routinesForUpload(service, name);
  const scheduler = servingOf(service)?.scheduler;
  const unsynced = unsyncedNames.get(service) ?? new Set();
  unsyncedNames.set(service, unsynced);
  const isLarge = size > SMALL_FILE_BYTES;
  let sources: UploadedSource[];
  try {
    // A job may have begun under the name that came with the bytes.
    if (incoming.name !== name) scheduler?.dropHeadStart(copy.path);
    copy.takeExtensionOf(name);
    unsynced.add(copy);
    if (isLarge) startJob(service, { path: copy.path, name });
    await copy.file.finish();
    const file = { id, name, storedName: copy.storedName, size, checksum };
    const routineNames = routines.map((routine) => routine.name);
    sources = await store.commit(() => {
      if (unsynced.has(copy)) {
        syncFolder(store.filesDirectory);
        unsynced.clear();
      }
      if (upload.id !== undefined) claimFileId(catalog, id);
      return recordUpload(catalog, file, upload, routineNames);
    });
  } catch (error) {
    unsynced.delete(copy);
    await discardIncoming(service, incoming);
    throw error;
  }
  copy.keep();
  if (isLarge) scheduler?.dispatch();
  else dispatchSoon(service);
  scheduler?.dropHeadStart(copy.path);
  const sourceIds = sources.map((source) => source.id);
  const isRepeat = sources.length > 0 && sources.every((source) => source.isRepeat);
  const outcome: Uploaded["outcome"] = async (signal) => {
    const runs = await servedRuns(service, sourceIds, signal);
    const tableIds = new Set(runs.flatMap((run) => run.tableIds));
    return { runs, tables: [...tableIds].flatMap((tableId) => store.getTable(tableId) ?? []) };
  };
  return {
    fileId: id,
    isRepeat,
    runs: sourceIds.map((sourceId) => runOf(latestRunOf(catalog, sourceId) as RunRow)),
    outcome,
  };
}

/** What was uploaded never reaches a program whose routine has not asked for uploads. */
function routineForPreview(service: Service, name: string, chosen: string | undefined): Routine {
  const allowed = service.config.routines.filter(({ upload, recipe }) => upload || !recipe.command);
  if (chosen === undefined) {
    const takers = [...routinesForUpload(service, name), ...allowed.filter((routine) => takesName(routine, name))];
    return takers.find(({ run }) => !run) ?? defaultRoutine("");
  }
  const routine = allowed.find((each) => each.name === chosen);
  if (routine) return routine;
  throw new UserError({
    kind: "not-found",
    problem: `There is no routine ${quote(chosen)} that can preview an upload`,
  });
}

/** Shows what an upload would become, and discards it. */
export async function previewUpload(
  service: Service,
  incoming: Incoming,
  name: string,
  options: PreviewOptions,
): Promise<Preview> {
  await using copy = incoming.copy;
  const routine = routineForPreview(service, name, options.routine);
  copy.takeExtensionOf(name);
  // One thread, so that it holds up neither other requests nor the ingest.
  const preview = (): Promise<Preview> => previewWith(service, routine, { path: copy.path, name }, 1, options);
  return await previewing.pass(preview, options.signal);
}

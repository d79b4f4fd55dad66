// The queue outlives the Activity view, so that uploads go on while the user looks at a table.
import { isIgnoredFile, isIgnoredFolder } from "../../table/ignored-names.ts";
import { uploadFile } from "../http/upload.ts";
import { go, href } from "../kit/route.ts";
import { createStore } from "../kit/store.ts";

const AT_ONCE = 2;

export interface Upload {
  id: number;
  /** With its folders, if a folder was dropped. */
  name: string;
  open(): Promise<File>;
  /** One that is `ignored` is of a kind that a watched folder leaves out. A `repeat` was stored before. */
  state: "waiting" | "sending" | "failed" | "ignored" | "repeat";
  /** How much has been sent, from 0 to 1. */
  fraction?: number;
  error?: string;
  /** Of a repeat: the run that it had then. */
  runId?: string;
  controller: AbortController;
}

/** An upload leaves this list once it has a new run, which the list of runs shows. */
export const uploads = createStore<Upload[]>([]);
let lastId = 0;

const isOpen = ({ state }: Upload): boolean => state === "waiting" || state === "sending";

function change(id: number, changes: Partial<Upload>): void {
  uploads.set(uploads.get().map((upload) => (upload.id === id ? { ...upload, ...changes } : upload)));
}

/** Takes uploads off the list, and stops any that are under way. */
export function dismiss(gone: readonly Upload[]): void {
  const ids = new Set(gone.map(({ id }) => id));
  uploads.set(uploads.get().filter(({ id }) => !ids.has(id)));
  for (const { controller } of gone) controller.abort();
}

async function start(upload: Upload): Promise<void> {
  const { id, name, open, controller } = upload;
  change(id, { state: "sending", fraction: 0 });
  try {
    const { isRepeat, runs } = await uploadFile(
      await open(),
      name,
      (fraction) => change(id, { fraction }),
      controller.signal,
    );
    if (isRepeat && runs[0]?.finishedAt) change(id, { state: "repeat", runId: runs[0].id });
    else dismiss([upload]);
  } catch (error) {
    change(id, { state: "failed", error: (error as Error).message });
  }
  startNext();
}

function startNext(): void {
  for (const upload of uploads.get().filter(isOpen).slice(0, AT_ONCE)) if (upload.state === "waiting") start(upload);
}

/** Files that come among others are sifted as in a watched folder. One that was picked by itself is wanted. */
function enqueue(files: readonly Pick<Upload, "name" | "open">[], isSifted: boolean): void {
  const added = files.map(({ name, open }): Upload => {
    const state = isSifted && isIgnoredFile(name.slice(name.lastIndexOf("/") + 1)) ? "ignored" : "waiting";
    return { name, open, state, id: ++lastId, controller: new AbortController() };
  });
  uploads.set([...uploads.get(), ...added]);
  startNext();
}

/** A search, a tab or a later page would hide the new runs. */
function showNewest(): void {
  go(href([]));
}

/** Sends uploads that had failed, or were left out. */
export function sendAgain(earlier: readonly Upload[]): void {
  dismiss(earlier);
  enqueue(earlier, false);
  showNewest();
}

export function uploadFiles(files: File[], isSifted: boolean = files.length > 1): void {
  enqueue(
    files.map((file) => ({ name: file.name, open: async () => file })),
    isSifted,
  );
  showNewest();
}

async function uploadFolder(folder: FileSystemDirectoryEntry): Promise<void> {
  const reader = folder.createReader();
  const read = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let entries = await read(); entries.length > 0; entries = await read()) {
    const files = entries.filter(({ isFile }) => isFile) as FileSystemFileEntry[];
    enqueue(
      files.map((file) => ({
        name: file.fullPath.slice(1),
        open: () => new Promise((...settle) => file.file(...settle)),
      })),
      true,
    );
    for (const inner of entries)
      if (inner.isDirectory && !isIgnoredFolder(inner.name)) await uploadFolder(inner as FileSystemDirectoryEntry);
  }
}

export function uploadDropped({ items }: DataTransfer): void {
  for (const item of items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) {
      const fail = (error: Error): void => enqueue([{ name: entry.name, open: () => Promise.reject(error) }], false);
      uploadFolder(entry as FileSystemDirectoryEntry).catch(fail);
    } else if (file) uploadFiles([file], items.length > 1);
  }
  showNewest();
}

addEventListener("beforeunload", (event) => {
  if (uploads.get().some(isOpen)) event.preventDefault();
});

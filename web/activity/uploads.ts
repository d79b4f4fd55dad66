// The queue outlives the Activity view, so that uploads go on while the user looks at a table.
import { uploadFile } from "../http/upload.ts";
import { createStore } from "../kit/store.ts";

const AT_ONCE = 2;

export interface Upload {
  id: number;
  /** With its folders, if a folder was dropped. */
  name: string;
  open(): Promise<File>;
  /** How much has been sent, from 0 to 1. Undefined while it waits for earlier uploads. */
  fraction?: number;
  error?: string;
  controller: AbortController;
}

/** Those that are waiting, under way or have failed. */
export const uploads = createStore<Upload[]>([]);
let lastId = 0;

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
  change(id, { fraction: 0 });
  try {
    await uploadFile(await open(), name, (fraction) => change(id, { fraction }), controller.signal);
    dismiss([upload]);
  } catch (error) {
    change(id, { error: (error as Error).message });
  }
  startNext();
}

function startNext(): void {
  const open = uploads.get().filter(({ error }) => error === undefined);
  for (const upload of open.slice(0, AT_ONCE)) if (upload.fraction === undefined) start(upload);
}

function enqueue(files: Pick<Upload, "name" | "open">[]): void {
  uploads.set([
    ...uploads.get(),
    ...files.map((file) => ({ ...file, id: ++lastId, controller: new AbortController() })),
  ]);
  startNext();
}

export function uploadFiles(files: File[]): void {
  enqueue(files.map((file) => ({ name: file.name, open: async () => file })));
}

/** Hidden files, such as .DS_Store, stay out, as they do in a watched folder. */
async function uploadFolder(folder: FileSystemDirectoryEntry): Promise<void> {
  const reader = folder.createReader();
  const read = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let entries = await read(); entries.length > 0; entries = await read()) {
    const shown = entries.filter(({ name }) => !name.startsWith("."));
    const files = shown.filter(({ isFile }) => isFile) as FileSystemFileEntry[];
    enqueue(
      files.map((file) => ({
        name: file.fullPath.slice(1),
        open: () => new Promise((...settle) => file.file(...settle)),
      })),
    );
    for (const inner of shown) if (inner.isDirectory) await uploadFolder(inner as FileSystemDirectoryEntry);
  }
}

export function uploadDropped({ items }: DataTransfer): void {
  for (const item of items) {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (entry?.isDirectory) {
      const fail = (error: Error): void => enqueue([{ name: entry.name, open: () => Promise.reject(error) }]);
      uploadFolder(entry as FileSystemDirectoryEntry).catch(fail);
    } else if (file) uploadFiles([file]);
  }
}

addEventListener("beforeunload", (event) => {
  if (uploads.get().some(({ error }) => error === undefined)) event.preventDefault();
});

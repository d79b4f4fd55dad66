import { open } from "node:fs/promises";
import type { OpenFormat } from "../format.ts";
import { FileReader } from "./file-reader.ts";
import { groupPart } from "./group.ts";
import { readSegments } from "./segments.ts";

/** Opens a file that begins with `TDSm`, as one part per group that has channels. `TDSh` gets an error that names it. */
export const openTdms: OpenFormat = async ({ path, size, growing, encoding }) => {
  const handle = await open(path);
  try {
    const file = new FileReader(handle.fd, size, encoding);
    const { objects, findings } = readSegments(file, growing);
    const groups = [...objects.groups.values()].filter(({ channels }) => channels.size > 0);
    const parts = groups.map((group) => groupPart(file, group, objects.properties));
    return { parts, findings, close: () => handle.close() };
  } catch (error) {
    await handle.close();
    throw error;
  }
};

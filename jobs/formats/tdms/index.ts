import type { OpenFormat } from "../format.ts";
import { FileReader } from "./file-reader.ts";
import { groupPart } from "./group.ts";
import { readSegments } from "./segments.ts";

/** Opens a file that begins with `TDSm`, as one part per group that has channels. `TDSh` gets an error that names it. */
export const openTdms: OpenFormat = async (input) => {
  const file = new FileReader(input);
  try {
    const { objects, findings } = readSegments(file, input.growing);
    const groups = [...objects.groups.values()].filter(({ channels }) => channels.size > 0);
    const parts = groups.map((group) => groupPart(file, group, objects.properties));
    return { parts, findings, close: async () => file.close() };
  } catch (error) {
    file.close();
    throw error;
  }
};

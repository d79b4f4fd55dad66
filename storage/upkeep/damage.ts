import { fstatSync } from "node:fs";
import { codeOf } from "../../runtime/system-error.ts";
import { counted, type Fault, quote } from "../../table/errors.ts";
import type { Segment } from "../../table/stored.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { rebuildingRun, tablesIn } from "../catalog/inventory.ts";
import { digest } from "../disk/digest.ts";
import { openFile } from "../disk/open-file.ts";

/** How a file differs from what the catalog recorded, as the end of a sentence. An I/O error is thrown. */
export async function damageOf(
  path: string,
  { bytes, checksum }: Pick<Segment, "bytes" | "checksum">,
  signal?: AbortSignal,
): Promise<string | undefined> {
  try {
    using file = openFile(path);
    const { size } = fstatSync(file.descriptor);
    if (size !== bytes) return `has ${counted(size, "byte")}, not ${bytes.toLocaleString("en-US")}`;
    const checksums = await digest(file.descriptor, size, { signal });
    return checksums.get(size) === checksum ? undefined : "has a wrong checksum";
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "is missing";
    throw error;
  }
}

/** Names the table that a damaged segment belongs to, and how to get its rows back. */
export function segmentFault(catalog: Catalog, name: string, damage: string): Fault {
  const [table, ...others] = tablesIn(catalog, name);
  const rest = others.length > 0 ? `and ${counted(others.length, "other table")} ` : "";
  const run = rebuildingRun(catalog, name);
  return {
    file: `segments/${name}`,
    problem: `A segment ${table ? `of the table ${quote(table.name)} (id ${table.id}) ` : ""}${rest}${damage}`,
    fix: run ? `\`tabledrop retry ${run.id}\` rebuilds it.` : "Put this file from a backup in its place.",
  };
}

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createJobRunner } from "../../jobs/run/runner.ts";

const inThisThread = createJobRunner({ threads: 0 });

/** Runs the job on a file with this content, and returns all its rows. */
export async function read(
  content,
  recipe = {},
  { runner = inThisThread, name = "file.csv", growing = false, ...rest } = {},
) {
  const folder = mkdtempSync(join(tmpdir(), "tabledrop-"));
  try {
    const path = join(folder, "stored");
    writeFileSync(path, content);
    const output = { kind: "preview", rows: Infinity };
    return await runner.run({
      file: { path, name, growing },
      recipe,
      output,
      scratchDirectory: join(folder, "scratch"),
      ...rest,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A table as text, without row numbers: `name{unit}` and then the rows, with `|` between cells and `/` between rows. */
export function fullSketch({ columns, data }) {
  const own = [...columns.keys()].filter((at) => !(columns[at].properties.generated && columns[at].name === "row"));
  const names = own.map(
    (at) => columns[at].name + (columns[at].properties.unit ? `{${columns[at].properties.unit}}` : ""),
  );
  return [names, ...data.map((row) => own.map((at) => row[at] ?? "∅"))].map((cells) => cells.join("|")).join(" / ");
}

/** The same of the file's own cells: derived columns are left out, and odd cells are back in their columns. */
export function sketch({ columns, data }) {
  const kept = [...columns.keys()].filter(
    (at) => !columns[at].properties.textOf && !columns[at].properties.derivedFrom,
  );
  const texts = kept.map((at) => columns.findIndex(({ properties }) => properties.textOf === columns[at].name));
  return fullSketch({
    columns: kept.map((at) => columns[at]),
    data: data.map((row) => kept.map((at, place) => row[at] ?? row[texts[place]])),
  });
}

export function columnOf({ columns, data }, name) {
  const at = columns.findIndex((column) => column.name === name);
  return { ...columns[at], cells: data.map((row) => row[at]) };
}

export function lines(count, line) {
  return Array.from({ length: count }, (_, at) => `${line(at)}\n`).join("");
}

/** The named columns of a table, as `sketch` gives rows. */
export function cellsOf(table, names: string) {
  const columns = names.split(" ").map((name) => columnOf(table, name).cells);
  return table.data.map((_, row) => columns.map((cells) => cells[row] ?? "∅").join("|"));
}

export function messagesOf({ findings }) {
  return findings.map(({ message }) => message).join("\n");
}

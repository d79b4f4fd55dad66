import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadConfig } from "../../config/load.ts";
import { inputOf } from "../support/grid.ts";
import { having } from "../support/needs.ts";
import { read, sketch } from "../support/read.ts";

const CONFIG = "examples/converters/tabledrop.yaml";

test.each([
  ["\x89HDF\r\n\x1a\n", "is HDF5"],
  [`${" ".repeat(512)}\x89HDF\r\n\x1a\n`, "is HDF5"],
  ["MATLAB 5.0 MAT-file, Platform: PCWIN64".padEnd(124), "is a MATLAB MAT-file"],
  [`${"MATLAB 7.3 MAT-file".padEnd(512)}\x89HDF\r\n\x1a\n`, "is a MATLAB MAT-file"],
  ["MDF     4.10    CANape", "is an ASAM MDF"],
])("%j is refused by name", async (start, want) => {
  await expect(read(Buffer.from(`${start}\0\x01IM`, "latin1"))).rejects.toThrow(new RegExp(`${want}.*\n.*command`));
});

const { path } = inputOf("");
const write = `import h5py, sys
with h5py.File(sys.argv[1], "w") as file: file["run/t"], file["run/v"] = [0, 1], [0.1, 3.3]`;
// Debian's h5py is for its own Python, which need not be the first on the PATH.
const python = ["python3", "/usr/bin/python3"].find((name) => spawnSync(name, ["-c", write, path]).status === 0);
const hasH5py = having("python3 with h5py", python !== undefined);

test.runIf(hasH5py)("the docs' command converts HDF5", async () => {
  expect(readFileSync("docs/formats/converters.md", "utf8")).toContain(readFileSync(CONFIG, "utf8"));
  const [{ recipe }] = (await loadConfig({ config: CONFIG }, {})).routines;
  const command = { ...recipe.command, argv: recipe.command.argv.with(0, python) };
  await expect(read(readFileSync(path))).rejects.toThrow("is HDF5");
  expect((await read(readFileSync(path), { command })).tables.map(sketch)).toEqual(["run/t|run/v / 0|0.1 / 1|3.3"]);
});

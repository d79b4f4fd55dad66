import { chmodSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { previewWith } from "../../service/runs/preview.ts";
import { backUpStore } from "../../service/store/backup.ts";
import { Store } from "../../storage/store.ts";
import { csv, station } from "../support/station.ts";

const onPosix = test.skipIf(process.platform === "win32");
const modeOf = (path: string) => statSync(path).mode & 0o777;
/** The entries of a folder that another account could open. */
const openIn = (folder: string) => readdirSync(folder).filter((name) => modeOf(join(folder, name)) & 0o077);

function opened(folder: string, options = {}) {
  const store = new Store(folder, options);
  onTestFinished(() => store.close());
  return store;
}

onPosix.each([false, true])("a new store and its backup are closed; the folder was there: %s", async (wasThere) => {
  const lab = await station();
  const folders = ["data", "copy"].map((name) => join(lab.root, name));
  for (const folder of wasThere ? folders : []) {
    mkdirSync(folder);
    chmodSync(folder, 0o755);
  }
  await lab.ingest("a.csv", csv(1, 2));
  await backUpStore(lab.service, folders[1]);
  expect(readdirSync(folders[0])).toEqual(expect.arrayContaining(["catalog.sqlite-wal", "files", "processes"]));
  expect(folders.map(openIn)).toEqual([[], []]);
  expect(folders.map(modeOf)).toEqual(wasThere ? [0o755, 0o755] : [0o700, 0o700]);
});

onPosix("temporary files are closed where there is no store yet, and parent folders are not", async () => {
  const { root } = await station();
  opened(join(root, "lab", "data"), { create: false }).staging();
  expect([modeOf(join(root, "lab")), modeOf(join(root, "lab", "data"))]).toEqual([modeOf(join(root, "inbox")), 0o700]);
});

onPosix("a store that exists keeps its modes", async () => {
  const lab = await station();
  await lab.ingest("a.csv", csv(1, 2));
  const paths = ["", "files", "segments", "processes", "catalog.sqlite"].map((name) => join(lab.root, "data", name));
  for (const path of paths) chmodSync(path, 0o770);
  await (await lab.reopen()).ingest("b.csv", csv(1, 2));
  expect(paths.map(modeOf)).toEqual(paths.map(() => 0o770));
});

onPosix("a preview's temporary folder is closed", async () => {
  const script =
    "console.log('mode\\n' + fs.readdirSync(process.argv[1]).map((name) => fs.statSync(path.join(process.argv[1], name)).mode & 0o777))";
  const lab = await station();
  const temporary = join(lab.root, "tmp");
  mkdirSync(temporary);
  await lab.reopen({ command: [process.execPath, "-e", script, temporary, "{file}"] });
  lab.write("a.csv", csv(1, 2));
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  const file = { path: lab.path("a.csv"), name: "a.csv" };
  const { tables } = await previewWith(lab.service, lab.service.config.routines[0], file, 0, {});
  expect([tables[0].data[0].at(-1), readdirSync(temporary)]).toEqual([String(0o700), []]);
});

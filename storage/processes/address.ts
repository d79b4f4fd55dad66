// Where the store's HTTP API listens, for a routine's `run` program, whichever process starts it.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { orNothing } from "../../runtime/system-error.ts";
import type { Store } from "../store.ts";
import { namesIn } from "./presence.ts";

const NAME = "address";

/** Writes the URL into this process's folder, which goes when the process does. Gives the function that removes it. */
export function announceAddress({ presence }: Store, url: string): () => void {
  const path = join(presence.enter(), NAME);
  writeFileSync(path, url);
  return () => rmSync(path, { force: true });
}

export function addressOf({ presence }: Store): string | undefined {
  const processes = dirname(presence.enter());
  for (const owner of namesIn(processes)) {
    // A process that does not listen has no such file.
    const url = orNothing(() => readFileSync(join(processes, owner, NAME), "utf8"));
    if (url && presence.isAlive(owner)) return url;
  }
  return undefined;
}

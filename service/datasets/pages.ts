// A dataset's INDEX counts its rows, so a page can go on only among the tables that the first page saw.
import { createHash } from "node:crypto";
import type { Member } from "../../storage/catalog/members.ts";
import { UserError } from "../../table/errors.ts";

/** Says which tables there are, and how many rows each has. */
export function stampOf(members: readonly Member[]): string {
  const sorted = members.toSorted((a, b) => a.seq - b.seq);
  const sizes = sorted.map(({ seq, row_count }) => `${seq}:${row_count}`).join();
  return `${sorted[sorted.length - 1].seq}.${createHash("sha256").update(sizes).digest("hex").slice(0, 12)}`;
}

/** A dataset's token is a stamp, and then a table's token. */
export function splitToken(token: string | null | undefined): { stamp?: string; lastSeq?: number; rest?: string } {
  const [, stamp, lastSeq, rest] = /^((\d+)\.\w+)\.(.*)$/.exec(token ?? "") ?? [];
  return stamp === undefined ? { rest: token ?? undefined } : { stamp, lastSeq: Number(lastSeq), rest };
}

export function checkStamp(expected: string | undefined, members: readonly Member[]): void {
  if (expected === undefined || expected === stampOf(members)) return;
  throw new UserError({
    kind: "conflict",
    problem: "A file of the dataset has grown, changed or gone since the first page",
    fix: "Start again, or export the dataset, which reads it as it is at one moment.",
  });
}

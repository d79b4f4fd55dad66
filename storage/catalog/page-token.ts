import { UserError } from "../../table/errors.ts";

/** A row's place in an order. `seq` breaks ties. */
export type Place = { key: string | number; seq: number };

export function tokenOf({ key, seq }: Place, order: string): string {
  return Buffer.from(JSON.stringify([order, key, seq])).toString("base64url");
}

export function placeOf(token: string, order: string): Place {
  try {
    const [given, key, seq] = JSON.parse(Buffer.from(token, "base64url").toString());
    if (given === order && ["string", "number"].includes(typeof key) && Number.isInteger(seq)) return { key, seq };
  } catch {}
  throw new UserError({
    problem: "The continuation token does not belong to this query",
    fix: "Pass the token of the page before unchanged, with the same order.",
  });
}

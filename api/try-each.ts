import { changeEach } from "../service/table-edits.ts";
import { type ErrorBody, httpErrorOf, partialFailure } from "./frame/errors.ts";

/** Sorts the items by how their change went. `error` is absent if none failed. */
export async function tryEach<Item>(
  resourceType: string,
  items: readonly Item[],
  idOf: (item: Item) => string,
  change: (item: Item) => Promise<void>,
): Promise<{ done: string[]; failed: Item[]; error?: ErrorBody }> {
  const outcomes = await changeEach(items, change);
  const errors = outcomes.flatMap((outcome, at) => {
    if (outcome.status === "fulfilled") return [];
    const { status, body } = httpErrorOf(outcome.reason);
    if (status >= 500) throw outcome.reason;
    return { ...body, resourceType, resourceId: idOf(items[at]) };
  });
  const those = (status: string): Item[] => items.filter((_, at) => outcomes[at].status === status);
  const error = errors.length > 0 ? partialFailure(errors) : undefined;
  return { done: those("fulfilled").map(idOf), failed: those("rejected"), error };
}

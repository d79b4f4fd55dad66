import { z } from "zod";
import { errorSchema } from "./errors.ts";
import type { App } from "./routes.ts";
import { nothing } from "./schemas.ts";
import { tryEach } from "./try-each.ts";

const MOST_IDS = 10_000;
const ids = z.array(z.string());

interface Deletion {
  summary: string;
  remove(id: string): void | Promise<void>;
}

/** Adds a DELETE of one thing. `url` ends in `:id`. */
export function deleteOne(app: App, url: string, { summary, remove }: Deletion): void {
  const schema = { summary, params: z.object({ id: z.string() }), response: { 204: nothing } };
  app.delete(url, { schema }, async ({ params }, reply) => {
    await remove(params.id);
    return reply.code(204).send();
  });
}

interface ListDeletion extends Deletion {
  resourceType: string;
  /** If some deletions fail: the answer's keys for the ids that were deleted, and for the others. */
  listedAs?: [done: string, failed: string];
}

/** Adds a POST of `{ids}`, each of which is deleted or fails alone. */
export function deleteMany(app: App, url: string, deletion: ListDeletion): void {
  const { summary, remove, resourceType, listedAs = [] } = deletion;
  const lists = <List>(...values: List[]) => Object.fromEntries(listedAs.map((key, at) => [key, values[at]]));
  const response = { 204: nothing, 200: z.object({ ...lists(ids, ids), error: errorSchema }) };
  const schema = { summary, body: z.object({ ids: ids.max(MOST_IDS) }), response };
  app.post(url, { schema }, async ({ body }, reply) => {
    const { done, failed, error } = await tryEach(resourceType, [...new Set(body.ids)], String, async (id) =>
      remove(id),
    );
    return error ? { ...lists(done, failed), error } : reply.code(204).send();
  });
}

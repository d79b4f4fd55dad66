import { liveEvents } from "../../service/serving/live.ts";
import { sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { type LiveEvent, liveEvent } from "./schemas.ts";

/** Proxies close a connection that says nothing. */
const LONGEST_SILENCE_MS = 15_000;
const HEADERS = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };

async function* messages(polls: AsyncIterable<LiveEvent[]>): AsyncGenerator<string> {
  let spoke = performance.now();
  for await (const events of polls) {
    if (events.length === 0 && performance.now() - spoke < LONGEST_SILENCE_MS) continue;
    yield events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") || ":\n\n";
    spoke = performance.now();
  }
}

export const eventRoutes: RouteGroup = (app, service) => {
  const response = {
    200: { description: "Each message's data.", content: { "text/event-stream": { schema: liveEvent } } },
  };
  app.get(
    "/api/v1/events",
    {
      schema: { summary: "Hear of each change to a run or a table, as server-sent events" },
      config: { documented: { response } },
    },
    (_, reply) => sendChunks(reply, HEADERS, messages(liveEvents(service, signalOf(reply)))),
  );
};

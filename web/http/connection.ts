// Whether the server answers. One watch serves every view, so that they all show an outage, and all recover from it.
import { createStore } from "../kit/store.ts";

/** A server that has answered nothing for this long is asked for its health. */
const QUIET_MS = 2000;
/** A request cannot tell a hung server from a slow query, but a running server answers that question at once. */
const PATIENCE_MS = 6000;

/** `down` refuses connections. `silent` takes them and says nothing. `failing` answers that it cannot work. */
export type Trouble = "down" | "silent" | "failing";

/** `since` is when the server last answered. */
export const outage = createStore<{ trouble: Trouble; since: string } | undefined>(undefined);
/** Counts the outages that have ended. */
export const recoveries = createStore(0);

let answeredAt = Date.now();

/** Relative to the page, which a proxy may serve under a path. */
export function urlOf(path: string): string {
  return `.${path}`;
}

export function noteAnswer(): void {
  answeredAt = Date.now();
}

export function noteTrouble(trouble: Trouble): void {
  const known = outage.get();
  if (known?.trouble !== trouble) outage.set({ trouble, since: known?.since ?? new Date(answeredAt).toISOString() });
}

async function probe(): Promise<Trouble | undefined> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  try {
    // A proxy in front of a stopped server answers with a page of its own, which is no JSON.
    const { status } = await (await fetch(urlOf("/healthz"), { signal, cache: "no-store" })).json();
    return status === "failing" ? "failing" : undefined;
  } catch {
    return signal.aborted ? "silent" : "down";
  }
}

async function check(): Promise<void> {
  const askedAt = Date.now();
  if (document.hidden || (!outage.get() && askedAt - answeredAt < QUIET_MS)) return;
  const trouble = await probe();
  // The question may have waited in the browser, behind requests that were answered meanwhile.
  if (trouble === "silent" && answeredAt > askedAt) return;
  if (trouble) return noteTrouble(trouble);
  noteAnswer();
  if (!outage.get()) return;
  outage.set(undefined);
  recoveries.set(recoveries.get() + 1);
}

/** Goes on for as long as the page is open. */
export function watchConnection(): void {
  setTimeout(() => check().then(watchConnection), QUIET_MS / 2);
}

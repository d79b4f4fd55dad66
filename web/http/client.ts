import { createStore } from "../kit/store.ts";
import { noteAnswer, noteTrouble, urlOf } from "./connection.ts";
import { apiKey, dropKey, keepKey, keyHeader } from "./key.ts";

const ACCESS = "/api/v1/access";
const ASK_AGAIN_MS = 2000;
export const UNREACHABLE = "The server cannot be reached. Check that Tabledrop is running.";
/** What a proxy answers in place of a server that is away. */
const GATEWAY_STATUSES = [502, 503, 504];

export class ApiError extends Error {
  readonly status: number;
  /** Where the mistake is, if the answer says so. */
  readonly place?: { line: number; character: number };

  constructor(status: number, message: string, place?: ApiError["place"]) {
    super(message);
    this.status = status;
    this.place = place;
  }
}

/** The server gave no answer. Whatever fails so is loaded again when the server is back. */
export class Unreachable extends Error {
  constructor() {
    super(UNREACHABLE);
    noteTrouble("down");
  }
}

/** False under a key that only reads, and until the server has said what a saved key may do. */
export const mayChange = createStore(apiKey.get() === null);

/** Asks what the saved key may do, until the server answers. */
export async function learnAccess(): Promise<void> {
  if (apiKey.get() === null) return;
  try {
    mayChange.set((await get<{ mayChange: boolean }>(ACCESS)).mayChange);
  } catch {
    setTimeout(learnAccess, ASK_AGAIN_MS);
  }
}

/** Keeps the key if the server takes it: for this tab, or until it is forgotten. */
export async function tryKey(key: string, isRemembered: boolean): Promise<void> {
  const answer = await reached(fetch(urlOf(ACCESS), { headers: keyHeader(key) }));
  if (answer.status === 401) throw new Error("The server does not accept that key.");
  if (!answer.ok) throw refusal(answer.status, await answer.text());
  mayChange.set((await answer.json()).mayChange);
  keepKey(key, isRemembered);
}

/** A connection can also break in the middle of an answer. */
async function reached<Result>(transfer: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  try {
    const result = await transfer;
    noteAnswer();
    return result;
  } catch (error) {
    throw signal?.aborted ? error : new Unreachable();
  }
}

/** The error that an answer stands for. A 401 also brings up the prompt for the key. */
export function refusal(status: number, body: string): Error {
  if (status === 401) dropKey();
  try {
    const { message, place } = JSON.parse(body).error;
    return new ApiError(status, message, place);
  } catch {
    if (GATEWAY_STATUSES.includes(status)) return new Unreachable();
    return new ApiError(status, `The server answered with status ${status}.`);
  }
}

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { ...keyHeader(), ...(body !== undefined && { "content-type": "application/json" }) };
  const response = await reached(fetch(urlOf(path), { method, headers, body: JSON.stringify(body), signal }), signal);
  if (!response.ok) throw refusal(response.status, await reached(response.text(), signal));
  return response;
}

export async function get<Answer>(path: string, signal?: AbortSignal): Promise<Answer> {
  return JSON.parse(await reached((await send("GET", path, undefined, signal)).text(), signal));
}

export async function post<Answer>(path: string, body: unknown, signal?: AbortSignal): Promise<Answer> {
  return JSON.parse(await reached((await send("POST", path, body, signal)).text(), signal));
}

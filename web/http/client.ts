import { createStore } from "../kit/store.ts";

const SAVED_KEY = "tabledrop.key";
const ACCESS = "/api/v1/access";
const ASK_AGAIN_MS = 2000;
export const UNREACHABLE = "The server cannot be reached. Check that Tabledrop is running.";

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const apiKey = createStore(sessionStorage.getItem(SAVED_KEY) ?? localStorage.getItem(SAVED_KEY));
export const needsKey = createStore(false);
/** False under a key that only reads, and until the server has said what a saved key may do. */
export const mayChange = createStore(apiKey.get() === null);

export function forgetKey(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(SAVED_KEY);
  apiKey.set(null);
  needsKey.set(true);
}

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
  const answer = /^[ -ÿ]*$/.test(key) ? await reach(ACCESS, { headers: keyHeader(key) }) : undefined;
  if (!answer || answer.status === 401) throw new Error("The server does not accept that key.");
  if (!answer.ok) throw refusal(answer.status, await answer.text());
  mayChange.set((await answer.json()).mayChange);
  (isRemembered ? localStorage : sessionStorage).setItem(SAVED_KEY, key);
  apiKey.set(key);
  needsKey.set(false);
}

export function keyHeader(key: string | null = apiKey.get()): Record<string, string> {
  return key === null ? {} : { "x-ni-api-key": key };
}

/** Relative to the page, which a proxy may serve under a path. */
export function urlOf(path: string): string {
  return `.${path}`;
}

async function reach(path: string, init: RequestInit): Promise<Response> {
  try {
    return await fetch(urlOf(path), init);
  } catch (error) {
    throw init.signal?.aborted ? error : new Error(UNREACHABLE);
  }
}

/** The error that an answer stands for. A 401 also brings up the prompt for the key. */
export function refusal(status: number, body: string): ApiError {
  if (status === 401) forgetKey();
  try {
    return new ApiError(status, JSON.parse(body).error.message);
  } catch {
    return new ApiError(status, `The server answered with status ${status}.`);
  }
}

export async function send(method: string, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  const headers = { ...keyHeader(), ...(body !== undefined && { "content-type": "application/json" }) };
  const response = await reach(path, { method, headers, body: JSON.stringify(body), signal });
  if (!response.ok) throw refusal(response.status, await response.text());
  return response;
}

export async function get<Answer>(path: string, signal?: AbortSignal): Promise<Answer> {
  return (await send("GET", path, undefined, signal)).json();
}

export async function post<Answer>(path: string, body: unknown, signal?: AbortSignal): Promise<Answer> {
  return (await send("POST", path, body, signal)).json();
}

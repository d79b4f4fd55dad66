// The API key, as this browser keeps it: for one tab, or until it is forgotten.
import { createStore } from "../kit/store.ts";

const SAVED_KEY = "tabledrop.key";
/** When the key was last forgotten. A tab's own copy of the key holds only while this is what it was then. */
const FORGOTTEN_AT = "tabledrop.keyForgottenAt";

function savedKey(): string | null {
  if (sessionStorage.getItem(FORGOTTEN_AT) !== localStorage.getItem(FORGOTTEN_AT)) sessionStorage.removeItem(SAVED_KEY);
  return sessionStorage.getItem(SAVED_KEY) ?? localStorage.getItem(SAVED_KEY);
}

export const apiKey = createStore(savedKey());
export const needsKey = createStore(false);

export function keepKey(key: string, isRemembered: boolean): void {
  const forgottenAt = localStorage.getItem(FORGOTTEN_AT);
  if (forgottenAt === null) sessionStorage.removeItem(FORGOTTEN_AT);
  else sessionStorage.setItem(FORGOTTEN_AT, forgottenAt);
  (isRemembered ? localStorage : sessionStorage).setItem(SAVED_KEY, key);
  apiKey.set(key);
  needsKey.set(false);
}

/** Locks this tab, whose key the server has refused. Another tab may have a newer one. */
export function dropKey(): void {
  for (const storage of [sessionStorage, localStorage])
    if (storage.getItem(SAVED_KEY) === apiKey.get()) storage.removeItem(SAVED_KEY);
  apiKey.set(null);
  needsKey.set(true);
}

/** Locks every tab of this browser. */
export function forgetKey(): void {
  localStorage.removeItem(SAVED_KEY);
  localStorage.setItem(FORGOTTEN_AT, String(Date.now()));
  dropKey();
}

/** A header holds bytes, so a key with `€` goes as UTF-8, as curl sends it. */
export function keyHeader(key: string | null = apiKey.get()): Record<string, string> {
  return key === null ? {} : { "x-ni-api-key": String.fromCharCode(...new TextEncoder().encode(key)) };
}

// A page that Back brings out of the browser's cache has missed the events of the time between.
for (const type of ["storage", "pageshow"])
  addEventListener(type, () => apiKey.get() !== null && savedKey() === null && dropKey());

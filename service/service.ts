import type { Config, ConfigOverrides } from "../config/config.ts";
import { loadConfig } from "../config/load.ts";
import { Store, type StoreOptions } from "../storage/store.ts";

/** A config and its store. Every function in this folder takes one. */
export interface Service extends AsyncDisposable {
  /** `serve` and workers replace it when its file changes, so read it where it is needed. */
  config: Config;
  readonly store: Store;
  /** Registers something to stop before the store closes. The last one registered stops first. */
  onClose(stop: () => void | Promise<void>): void;
  close(): Promise<void>;
}

/** The store opens at first use, so that a command that needs none, such as a preview, creates nothing. */
export function serviceFor(config: Config, options: StoreOptions = {}): Service {
  const stops: (() => void | Promise<void>)[] = [];
  let store: Store | undefined;
  let closing: Promise<void> | undefined;
  const stopAll = async (): Promise<void> => {
    try {
      for (let stop = stops.pop(); stop; stop = stops.pop()) await stop();
    } finally {
      store?.close();
    }
  };
  const close = (): Promise<void> => (closing ??= stopAll());
  return {
    config,
    get store(): Store {
      store ??= new Store(config.dataDir, options);
      return store;
    },
    onClose: (stop) => void stops.push(stop),
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** Loads the config that the command line names. A command that only reads passes `{ create: false }`. */
export async function openService(overrides: ConfigOverrides = {}, options: StoreOptions = {}): Promise<Service> {
  return serviceFor(await loadConfig(overrides), options);
}

import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { connect } from "../../runtime/remote.ts";
import { Store } from "../../storage/store.ts";
import type { Recorder } from "./recorder.ts";
import { Scanner } from "./scanner.ts";
import type { WatchSetup } from "./timing.ts";

const { dataDir, routines, timings }: WatchSetup = workerData;
const store = new Store(dataDir);
const recorder = connect<Recorder>(parentPort as MessagePort, {
  ready: () => {},
  start: () => scanner.start(),
  close: () => scanner.close().finally(() => store.close()),
});
const scanner: Scanner = new Scanner(store, routines, recorder, (settle) => timings[settle]);

import { setMaxListeners } from "node:events";
import { messageOf } from "../../runtime/system-error.ts";
import { quote } from "../../table/errors.ts";
import { roughDuration } from "../../table/rough-duration.ts";
import type { Age, Report } from "../../worker/events.ts";
import { notify } from "../../worker/notify.ts";
import { repeat } from "../../worker/repeat.ts";
import { Silence } from "../../worker/silence/silence.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";

/** The catalog keeps only its latest changes, which last about half a second in a flood of files. */
const POLL_MS = 250;
/** With thousands of files or kinds to follow, looking takes no more than about this fraction of the time. */
const TIME_FRACTION = 0.01;
const LONGEST_POLL_MS = 10_000;

function subjectOf({ kind, name, routine }: Age): string {
  return `the ${kind === "source" ? "file" : "dataset"} ${quote(name)} of the routine ${quote(routine)}`;
}

function describeSilence(age: Age): string {
  const usual = age.usualGapSeconds ? ` The usual gap is ${roughDuration(age.usualGapSeconds)}.` : "";
  return `Nothing has come for ${subjectOf(age)} in ${roughDuration(age.ageSeconds)}.${usual}`;
}

const silenceOf = perService(
  (service) => new Silence(service.store.catalog, () => service.config.routines, Date.now()),
);

export function listArrivals(service: Service): Age[] {
  return silenceOf(service).ages(Date.now());
}

/** Tells the log and the routine's `onSilence` of each silence, until `signal` aborts. */
export async function watchForSilence(service: Service, report: Report, signal: AbortSignal): Promise<void> {
  const silence = silenceOf(service);
  setMaxListeners(0, signal);
  const tell = async (silent: Age): Promise<void> => {
    const message = describeSilence(silent);
    report({ kind: "silence", silent, message });
    const command = service.config.routines.find(({ name }) => name === silent.routine)?.onSilence;
    const alarm = { option: "onSilence", about: subjectOf(silent), input: { ...silent, message } };
    const failure = command && (await notify(command, alarm, signal));
    if (failure) report({ kind: "trouble", message: failure });
  };
  let lastTrouble = "";
  const look = async (): Promise<number> => {
    const started = performance.now();
    try {
      const { fellSilent, cameBack } = silence.look(Date.now());
      for (const age of cameBack) report({ kind: "notice", message: `The silence of ${subjectOf(age)} has ended.` });
      for (const age of fellSilent) void tell(age);
    } catch (error) {
      const message = `Looking for silence failed: ${messageOf(error)}`;
      if (message !== lastTrouble) report({ kind: "trouble", message });
      lastTrouble = message;
    }
    return Math.min(LONGEST_POLL_MS, Math.max(POLL_MS, (performance.now() - started) / TIME_FRACTION));
  };
  await repeat(look, POLL_MS, signal);
  silence.save(Date.now());
}

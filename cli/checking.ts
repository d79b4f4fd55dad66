import type { Command } from "commander";
import type { Service } from "../service/service.ts";
import type { Checked, CheckOptions } from "../service/store/verify.ts";
import { counted, describeFault } from "../table/errors.ts";
import { print, printJson } from "./output.ts";
import { ProgressBar } from "./progress.ts";
import { reading } from "./reading.ts";

/** Runs a command that reads every file of the store. It prints the damage, then `summary`, and exits with 1 if any. */
export function checking(
  command: Command,
  check: (service: Service, options: CheckOptions) => Promise<Checked>,
  summary: (amount: string) => string,
): Promise<void> {
  return reading(command, async (service, signal, json) => {
    const bar = new ProgressBar();
    const checked = await check(service, { signal, onProgress: bar.update }).finally(() => bar.clear());
    const { segmentCount, fileCount, bytes, damage } = checked;
    if (damage.length > 0) process.exitCode = 1;
    if (json) return printJson(checked);
    for (const fault of damage) print(describeFault(fault).replaceAll("\n", "\n  "));
    const files = `${counted(segmentCount, "segment")} and ${counted(fileCount, "stored file")}`;
    const verdict = damage.length === 0 ? "Nothing is damaged." : `Found ${counted(damage.length, "fault")}.`;
    const megabytes = (bytes / 1e6).toLocaleString("en-US", { maximumSignificantDigits: 3 });
    print(`${summary(`the catalog, ${files} (${megabytes} MB)`)} ${verdict}`);
  });
}

import { Gate } from "../../../runtime/gate.ts";
import { type Outcome, resultOf } from "../../../runtime/outcome.ts";
import { Subprocess } from "../../../runtime/processes.ts";
import { restoreUserError, UserError } from "../../../table/errors.ts";
import type { PackedWorkbook, WorkbookTask } from "./sheets.ts";

export interface ProcessLimits {
  heapMegabytes: number;
  timeoutMs: number;
}

const LIMITS: ProcessLimits = { heapMegabytes: 2048, timeoutMs: 120_000 };
/** Starting the process takes far longer than reading a small workbook, so it waits this long for the next. */
const IDLE_MS = 5000;

/** Reads workbooks one at a time in a child process, and ends that if it takes too much memory or time. */
export class WorkbookProcess {
  private readonly limits: ProcessLimits;
  private readonly gate = new Gate(1);
  private child: Subprocess<Outcome<PackedWorkbook>[]> | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(limits: ProcessLimits = LIMITS) {
    this.limits = limits;
  }

  read(task: Omit<WorkbookTask, "timeoutMs">): Promise<PackedWorkbook> {
    return this.gate.pass(async () => {
      clearTimeout(this.idleTimer);
      const { timeoutMs } = this.limits;
      const child = this.child ?? this.start();
      const deadline = AbortSignal.timeout(timeoutMs);
      child.keepAlive(true);
      child.send([{ timeoutMs, ...task }]);
      const [outcome] = await child.receive(deadline).catch(async (error) => {
        await child.ended;
        // V8 aborts when its heap is full. Any other end, such as a kill from outside, is worth a retry.
        if (!deadline.aborted && !child.hasAborted) throw error;
        throw this.tooLarge(deadline.aborted);
      });
      child.keepAlive(false);
      this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      return resultOf(outcome, restoreUserError);
    });
  }

  close(): void {
    void this.child?.kill();
    this.child = undefined;
  }

  private start(): Subprocess<Outcome<PackedWorkbook>[]> {
    const child = new Subprocess<Outcome<PackedWorkbook>[]>("#workbook-process", this.limits.heapMegabytes);
    void child.ended.then(() => {
      if (this.child === child) this.child = undefined;
    });
    this.child = child;
    return child;
  }

  private tooLarge(isTimeUp: boolean): UserError {
    const { timeoutMs, heapMegabytes } = this.limits;
    const limit = isTimeUp ? `${timeoutMs / 1000} s` : `${heapMegabytes.toLocaleString("en-US")} MB of memory`;
    return new UserError({
      kind: "too-large",
      problem: `Reading the workbook took more than ${limit}, so it is too large for its format, or damaged`,
      fix: "Open it in Excel or LibreOffice, and save it as .xlsx or .csv.",
    });
  }
}

import { Gate } from "../../runtime/gate.ts";
import type { View } from "../../storage/catalog/views.ts";
import { placedIn } from "../../storage/query/sql/place.ts";
import { SQL_LIMITS } from "../../storage/query/sql/protocol.ts";
import type { Reference } from "../../storage/query/sql/references.ts";
import type { Relation } from "../../storage/query/sql/relations.ts";
import { SqlProcesses } from "../../storage/query/sql/run.ts";
import { counted, UserError } from "../../table/errors.ts";
import { checkWhole, type HeldRows } from "../../table/query.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { resolverFor } from "./relations.ts";
import { SHOW_TABLES, showTables } from "./show-tables.ts";

export const SQL_DEFAULTS = { take: 10_000, timeoutSeconds: 30 } as const;

export interface SqlOptions {
  /** How many rows to return; `totalRowCount` counts them all. Infinity asks for all, and fails past the limit. */
  take?: number;
  /** Counted from when the query starts, which may be after others have ended. */
  timeoutSeconds?: number;
  /** A view that is read as if it were saved. */
  draft?: View;
}

const running = new Gate(2);
const processesOf = perService(() => new SqlProcesses());

/** Runs one SELECT over the stored tables, within limits on time, memory and the size of the result. */
export async function querySql(
  service: Service,
  sql: string,
  { take = SQL_DEFAULTS.take, timeoutSeconds = SQL_DEFAULTS.timeoutSeconds, draft }: SqlOptions = {},
  signal?: AbortSignal,
): Promise<HeldRows> {
  if (take !== Number.POSITIVE_INFINITY) checkWhole("take", take);
  if (Math.max(sql.length, draft?.sql.length ?? 0) > SQL_LIMITS.characters) {
    throw new UserError({
      kind: "too-large",
      problem: `SQL may have ${counted(SQL_LIMITS.characters, "character")} at most`,
    });
  }
  if (SHOW_TABLES.test(sql)) return showTables(service, take);
  return running.pass(async () => {
    using _lease = service.store.lease();
    const { scratchDirectory, release } = service.store.staging();
    const timeLimit = new AbortController();
    const stop = AbortSignal.any(signal ? [signal, timeLimit.signal] : [timeLimit.signal]);
    const problem = `The query was stopped after ${counted(timeoutSeconds, "second")}`;
    const timeOut = (): void => timeLimit.abort(new UserError({ problem, fix: "Make it read fewer rows or columns." }));
    let timer = setTimeout(timeOut, timeoutSeconds * 1000);
    const relationsFor = resolverFor(service, scratchDirectory, draft);
    const resolve = async (references: Reference[]): Promise<Relation[]> => {
      const { relations, segments } = await relationsFor(references);
      // The first check of a huge table may take longer than any query of it, and is not the query's fault.
      clearTimeout(timer);
      await service.store.checks.require(segments, { signal: stop });
      timer = setTimeout(timeOut, timeoutSeconds * 1000);
      return relations;
    };
    try {
      return await processesOf(service).run({ sql, take, scratchDirectory }, resolve, stop);
    } catch (error) {
      throw error instanceof UserError ? new UserError(placedIn(draft?.sql ?? sql, error.fault)) : error;
    } finally {
      clearTimeout(timer);
      release();
    }
  }, signal);
}

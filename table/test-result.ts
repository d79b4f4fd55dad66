import type { Properties } from "./schema.ts";

export const STATUS_TYPES = [
  "PASSED",
  "FAILED",
  "ERRORED",
  "TERMINATED",
  "TIMED_OUT",
  "SKIPPED",
  "DONE",
  "RUNNING",
  "WAITING",
  "LOOPING",
  "CUSTOM",
] as const;

/** The fields of a test result that hold plain text. */
export const RESULT_TEXTS = ["programName", "serialNumber", "partNumber", "operator", "hostName", "systemId"] as const;

export interface Status {
  statusType: (typeof STATUS_TYPES)[number];
  statusName?: string;
}

/** One unit's test, in the form that the HTTP API gives. Times are ISO 8601 in UTC. */
export interface TestResult extends Partial<Record<(typeof RESULT_TEXTS)[number], string>> {
  id: string;
  programName: string;
  status: Status;
  startedAt: string;
  updatedAt: string;
  totalTimeInSeconds?: number;
  keywords: string[];
  properties: Properties;
  fileIds: string[];
  dataTableIds: string[];
  workspace: string;
}

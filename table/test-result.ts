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

/** What a test report says of one unit, from which its test result is made. */
export type TestedUnit = Pick<TestResult, "status" | "properties"> &
  Partial<Pick<TestResult, "startedAt" | "totalTimeInSeconds" | (typeof RESULT_TEXTS)[number]>>;

const SYNONYMS = new Map<string, Status["statusType"]>([
  ...STATUS_TYPES.map((type) => [type.replace("_", ""), type] as const),
  ...["PASS", "OK"].map((word) => [word, "PASSED"] as const),
  ...["FAIL", "NOK", "NOTOK", "NG"].map((word) => [word, "FAILED"] as const),
  ["ERROR", "ERRORED"],
  ["ABORTED", "TERMINATED"],
  ["TIMEOUT", "TIMED_OUT"],
]);

/** A word that is not known for certain, such as `1` or `Marginal`, is never taken for a pass or a failure. */
export function statusOf(statusName: string): Status {
  return { statusType: SYNONYMS.get(statusName.toUpperCase().replace(/[\s_-]/g, "")) ?? "CUSTOM", statusName };
}

import { z } from "zod";
import { parseValue } from "../../table/parse.ts";
import { STATUS_TYPES } from "../../table/test-result.ts";
import {
  label,
  labelOrNone,
  nameAmong,
  niName,
  optional,
  properties,
  propertyChanges,
  time,
} from "../common/schemas.ts";

const labels = z.array(label);
const status = z.object({ statusType: z.enum(STATUS_TYPES), statusName: optional(label) });

const givenTime = z.string().transform((text, context) => {
  try {
    return parseValue(text, "TIMESTAMP") as number;
  } catch {
    context.addIssue({ code: "custom", message: "expected a time such as 2026-03-04T12:00:00Z" });
    return z.NEVER;
  }
});

export const resultSchema = z
  .object({
    id: z.string(),
    programName: z.string(),
    status: z.object({ statusType: z.enum(STATUS_TYPES), statusName: z.string().optional() }),
    startedAt: time,
    updatedAt: time,
    serialNumber: z.string().optional(),
    partNumber: z.string().optional(),
    operator: z.string().optional(),
    hostName: z.string().optional(),
    systemId: z.string().optional(),
    totalTimeInSeconds: z.number().optional(),
    keywords: labels,
    properties,
    fileIds: labels,
    dataTableIds: labels,
    workspace: z.string(),
  })
  .meta({ id: "TestResult" });

export const resultChanges = z.object({
  programName: optional(label.min(1)),
  status: optional(status),
  startedAt: optional(givenTime),
  serialNumber: optional(label),
  partNumber: optional(label),
  operator: optional(label),
  hostName: optional(label),
  systemId: optional(label),
  totalTimeInSeconds: optional(z.number()),
  keywords: optional(labels),
  properties: optional(propertyChanges),
  fileIds: optional(labels),
  dataTableIds: optional(labels),
  workspace: optional(labelOrNone),
});

export const newResult = resultChanges.extend({ programName: label.min(1), status });

/** One of these fields, by NI's name for it. */
export function fieldAmong(fields: readonly string[]): z.ZodType<string> {
  const names = fields.map(niName);
  return nameAmong(names).transform((name) => fields[names.indexOf(name)]);
}

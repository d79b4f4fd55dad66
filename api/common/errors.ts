import type { FastifyError } from "fastify";
import { z } from "zod";
import { type FaultKind, UserError } from "../../table/errors.ts";

const detail = z.object({
  name: z.string(),
  message: z.string(),
  code: z.int().optional(),
  resourceType: z.string().optional(),
  resourceId: z.string().optional(),
});

export const errorSchema = detail
  .extend({
    innerErrors: z.array(detail).optional(),
    place: z
      .object({ line: z.int(), character: z.int() })
      .optional()
      .describe("Where in the SQL a mistake is, from 1."),
  })
  .meta({ id: "Error" });

export type ErrorBody = z.infer<typeof errorSchema>;

const STATUSES: Record<FaultKind, number> = {
  invalid: 400,
  "not-found": 404,
  conflict: 409,
  "too-large": 413,
  damaged: 500,
};

const NAMES: Record<number, string> = {
  401: "Unauthorized",
  403: "Forbidden",
  404: "NotFound",
  409: "Conflict",
  413: "TooLarge",
  415: "UnsupportedMediaType",
  429: "TooManyRequests",
  500: "InternalError",
  507: "InsufficientStorage",
};

/** A refusal that only HTTP knows, or one that has a code of NI's. Anything else is a `UserError`. */
export class HttpError extends Error {
  readonly status: number;
  readonly body: ErrorBody;

  constructor(status: number, message: string, details: Partial<ErrorBody> = {}) {
    super(message);
    this.status = status;
    this.body = { name: `Tabledrop.${NAMES[status] ?? "InvalidRequest"}`, message, ...details };
  }
}

export function bodyTooLarge(limit: number): HttpError {
  return new HttpError(413, `The body is larger than this route's limit of ${limit / 2 ** 20} MiB.`);
}

/** What the client is told about anything that was thrown. It learns nothing of a fault of the server's own. */
export function httpErrorOf(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof UserError) {
    const { kind = "invalid", line, character } = error.fault;
    return new HttpError(STATUSES[kind], error.message, line && character ? { place: { line, character } } : {});
  }
  const { code, statusCode = 500, message } = (error ?? {}) as FastifyError;
  if (statusCode === 415) {
    return new HttpError(415, "This route does not take that Content-Type. Send JSON as application/json.");
  }
  if (statusCode >= 400 && statusCode < 500) return new HttpError(statusCode, message);
  if (code === "ENOSPC" || code === "SQLITE_FULL") return new HttpError(507, "The server's disk is full.");
  return new HttpError(500, "The server failed. Its log says why.");
}

/** The `error` of an answer in which some items failed. */
export function partialFailure(innerErrors: ErrorBody[]): ErrorBody {
  return { name: "Tabledrop.OneOrMoreErrorsOccurred", message: "Some items failed. See innerErrors.", innerErrors };
}

import type { FastifySchemaCompiler } from "fastify";
import { z } from "zod";
import { clip } from "../../table/errors.ts";
import { HttpError } from "./errors.ts";

const MOST_LISTED_ISSUES = 5;
const LONGEST_PROPERTY_KEY = 256;
const LONGEST_PROPERTY_VALUE = 1000;

/** Clients send null for what they leave out. */
export function optional<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> & z.ZodOptional {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional() as never;
}

/** NI's name for a field: `PART_NUMBER` for `partNumber`. */
export function niName(field: string): string {
  return field.replace(/[A-Z]/g, "_$&").toUpperCase();
}

/** One of NI's names, such as `PART_NUMBER`. Its services also take `partNumber`, and its Grafana plugins send that. */
export function nameAmong<Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  const keyOf = (name: string): string => name.replaceAll("_", "").toUpperCase();
  const spelled = (given: unknown): unknown =>
    (typeof given === "string" && names.find((name) => keyOf(name) === keyOf(given))) || given;
  return z.preprocess(spelled, z.enum(names));
}

/** A name, or an id that belongs to another service. */
export const label = z.string().max(1000);

/** Clients send "" for one that they leave out. */
export const labelOrNone = label.transform((text) => text || undefined);

export const time = z.iso.datetime();

export const continuationToken = z.string().nullable().describe("Fetches the next page. Null on the last.");

export const linqFilter = z.object({
  filter: optional(z.string()).describe("In Dynamic LINQ."),
  substitutions: optional(z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]))),
});

/** In a query string: `true` or `false`, in any case. */
export const queryFlag = z.preprocess((given) => {
  const word = String(given).toLowerCase();
  return word === "true" || (word === "false" ? false : given);
}, z.boolean());

/** In a query string: a whole number from 0. */
export const queryCount = z.preprocess(
  (given) => (typeof given === "string" && /^-?\d+$/.test(given) ? Number(given) : given),
  z.int().min(0),
);

/** In a query string: a repeated key, each value as it was given. */
export const queryValues = z.preprocess((given) => [given].flat().filter((value) => value !== ""), z.array(z.string()));

/** In a query string: a repeated key, or values between commas. */
export const queryList = queryValues.transform((values) => values.flatMap((value) => value.split(",")));

function propertyProblem(key: string, value: unknown, allowsNull: boolean): string | undefined {
  if (key.length > LONGEST_PROPERTY_KEY) return `a key may have at most ${LONGEST_PROPERTY_KEY} characters`;
  if (typeof value !== "string") return value === null && allowsNull ? undefined : "expected a string";
  return value.length > LONGEST_PROPERTY_VALUE
    ? `a value may have at most ${LONGEST_PROPERTY_VALUE} characters`
    : undefined;
}

/** `z.record` would drop a key called `__proto__`. */
function propertyMap<Value>(allowsNull: boolean): z.ZodType<Record<string, Value>> {
  return z
    .custom<Record<string, Value>>((given) => typeof given === "object" && given !== null && !Array.isArray(given), {
      error: "expected an object of strings",
    })
    .superRefine((map, context) => {
      for (const [key, value] of Object.entries(map)) {
        const message = propertyProblem(key, value, allowsNull);
        if (message !== undefined) return context.addIssue({ code: "custom", message, path: [key] });
      }
    })
    .meta({ type: "object", additionalProperties: { type: allowsNull ? ["string", "null"] : "string" } });
}

export const properties = propertyMap<string>(false);

/** A null value deletes its key. */
export const propertyChanges = propertyMap<string | null>(true);

/** The answer of a route that answers 204. */
export const nothing = z.undefined().describe("Done.");

/** Checks one part of a request. A body that was left out counts as `{}`. */
export const validatorFor: FastifySchemaCompiler<z.ZodType> =
  ({ schema, httpPart }) =>
  (given) => {
    const { data, error } = schema.safeParse(given ?? {});
    if (!error) return { value: data };
    const lines = error.issues.slice(0, MOST_LISTED_ISSUES).map(({ path, message }) => {
      const place = path.length > 0 ? clip(z.core.toDotPath(path)) : `The ${httpPart}`;
      return `${place}: ${clip(message.replace("Invalid input: ", ""), 400)}.`;
    });
    return { error: new HttpError(400, lines.join("\n")) };
  };

import type { z } from "zod";
import { type Fault, quote } from "../table/errors.ts";
import { suggest } from "./suggest.ts";

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a map of keys",
  record: "a map of keys",
  null: "empty",
};

function isMap(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Whether a union's branch failed because the value has another shape altogether. */
function isOtherShape(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_union") return issue.errors.every(([first]) => isOtherShape(first));
  if (issue.code === "invalid_value") return typeof issue.input !== typeof issue.values[0];
  return issue.code === "invalid_type";
}

function expectation(issue: Issue): string[] {
  if (issue.code === "invalid_union") return issue.errors.flatMap(([first]) => expectation(first));
  if (issue.code === "invalid_value") return issue.values.map(String);
  return issue.code === "invalid_type" ? [KINDS[issue.expected] ?? issue.expected] : [];
}

function faultOf(issue: Issue): Fault {
  const { input } = issue;
  if (input === undefined && issue.code !== "custom") return { problem: "This key is missing", fix: "Add it." };
  if (issue.code === "invalid_value" && typeof input === "string") {
    return { problem: `${quote(input)} is not allowed`, fix: suggest(input, expectation(issue)) };
  }
  if (issue.code === "too_small") {
    return { problem: typeof input === "number" ? `It must be ${lowerBound(issue)}` : tooShort(Number(issue.minimum)) };
  }
  if (issue.code === "too_big") return { problem: `It must be at most ${issue.maximum.toLocaleString("en-US")}` };
  const expected = [...new Set(expectation(issue))];
  if (expected.length === 0) return { problem: /^[a-z]/.test(issue.message) ? `It ${issue.message}` : issue.message };
  // YAML reads `name: {stem}` as a map.
  const fix = isMap(input) && expected.includes("text") ? "Put text that begins with { in quotes." : undefined;
  return { problem: `It must be ${new Intl.ListFormat("en", { type: "disjunction" }).format(expected)}`, fix };
}

function lowerBound({ minimum, inclusive }: z.core.$ZodIssueTooSmall): string {
  return `${inclusive ? "at least" : "more than"} ${minimum}`;
}

function tooShort(minimum: number): string {
  return minimum === 1 ? "It must not be empty" : `It must have at least ${minimum} entries`;
}

/** Words zod's issue for the author of a config. Of a union's issues it takes the branch that has the value's shape. */
export function explain(issue: Issue): { key: PropertyKey[]; fault: Fault } {
  const branch = issue.code === "invalid_union" ? issue.errors.find(([first]) => !isOtherShape(first)) : undefined;
  if (!branch) return { key: issue.path, fault: faultOf(issue) };
  const { key, fault } = explain(branch[0]);
  return { key: [...issue.path, ...key], fault };
}

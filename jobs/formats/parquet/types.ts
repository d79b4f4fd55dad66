// What a Parquet value means, by its annotation, and its exact text.

import { isUtf8 } from "node:buffer";
import type { SchemaElement, SchemaTree } from "hyparquet";
import { isListLike, isMapLike } from "hyparquet/src/schema.js";
import { isInCalendar } from "../calendar.ts";
import { decimalText } from "../decimal-text.ts";

const NANOSECONDS = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const DAY_NANOSECONDS = 86_400_000_000_000n;

/** `tick` is the length of one step of the stored integer, in nanoseconds. */
export type Meaning =
  | { kind: "plain" | "unsigned" | "bytes" | "uuid" | "half" }
  | { kind: "decimal"; scale: number }
  | { kind: "time" | "clock"; tick: bigint };

export function meaningOf({ type, converted_type, logical_type: logical, scale = 0 }: SchemaElement): Meaning {
  const older: string = converted_type ?? "";
  if (type === "INT96") return { kind: "time", tick: 1n };
  if (logical?.type === "TIMESTAMP") return { kind: "time", tick: NANOSECONDS[logical.unit] };
  if (logical?.type === "TIME") return { kind: "clock", tick: NANOSECONDS[logical.unit] };
  if (logical?.type === "DATE" || older === "DATE") return { kind: "time", tick: DAY_NANOSECONDS };
  if (logical?.type === "DECIMAL") return { kind: "decimal", scale: logical.scale };
  if (older === "DECIMAL") return { kind: "decimal", scale };
  if (older.startsWith("TIME")) {
    const tick = older.endsWith("MILLIS") ? NANOSECONDS.MILLIS : NANOSECONDS.MICROS;
    return { kind: older.startsWith("TIMESTAMP") ? "time" : "clock", tick };
  }
  if (logical?.type === "INTEGER" ? !logical.isSigned && logical.bitWidth >= 32 : /^UINT_(?:32|64)$/.test(older))
    return { kind: "unsigned" };
  if (logical?.type === "UUID") return { kind: "uuid" };
  if (logical?.type === "FLOAT16") return { kind: "half" };
  return { kind: type?.endsWith("BYTE_ARRAY") ? "bytes" : "plain" };
}

export function hexOf(bytes: unknown): string {
  return Buffer.from(bytes as Uint8Array).toString("hex");
}

/** A decimal's digits, which bytes hold as a big-endian integer with a sign. */
export function unscaledOf(value: unknown): bigint {
  if (!(value instanceof Uint8Array)) return BigInt(value as number | bigint);
  return BigInt.asIntN(value.length * 8, BigInt(`0x0${hexOf(value)}`));
}

export function halfOf([low, high]: Uint8Array): number {
  const [exponent, fraction] = [(high >> 2) & 31, (((high & 3) << 8) | low) / 1024];
  const special = fraction === 0 ? Infinity : Number.NaN;
  const size = exponent === 31 ? special : (Math.sign(exponent) + fraction) * 2 ** (Math.max(1, exponent) - 15);
  return high & 0x80 ? -size : size;
}

/** The whole milliseconds of a time, and the nanoseconds that are left. */
export function splitTime(nanoseconds: bigint): [milliseconds: number, nanoseconds: number] {
  const rest = ((nanoseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
  return [Number((nanoseconds - rest) / 1_000_000n), Number(rest)];
}

function timeText(nanoseconds: bigint): string {
  const [milliseconds, rest] = splitTime(nanoseconds);
  if (!isInCalendar(milliseconds)) return `${decimalText(nanoseconds, 9)} s since 1970`;
  const finer = String(rest).padStart(6, "0").replace(/0+$/, "");
  return new Date(milliseconds).toISOString().replace("Z", `${finer}Z`);
}

/** A value as text. Bytes that are no text are hexadecimal. */
export function textOf(meaning: Meaning, value: unknown): string {
  switch (meaning.kind) {
    case "decimal":
      return decimalText(unscaledOf(value), meaning.scale);
    case "time":
      return timeText(BigInt(value as bigint) * meaning.tick);
    case "clock":
      return timeText(BigInt(value as bigint) * meaning.tick).replace(/^.*T|(?:\.000)?Z$/g, "");
    case "unsigned":
      return String(typeof value === "bigint" ? BigInt.asUintN(64, value) : (value as number) >>> 0);
    case "half":
      return String(halfOf(value as Uint8Array));
    case "uuid":
      return hexOf(value).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    default:
      if (value instanceof Uint8Array) return isUtf8(value) ? Buffer.from(value).toString() : hexOf(value);
      return typeof value === "object" ? decodedJson(value) : String(value);
  }
}

/** For what hyparquet has decoded by itself: variants and geometries. */
function decodedJson(value: unknown): string {
  return JSON.stringify(value, (_, item) =>
    typeof item === "bigint" || item instanceof Uint8Array ? textOf({ kind: "plain" }, item) : item,
  );
}

export function isStruct(node: SchemaTree): boolean {
  return node.children.length > 0 && !isListLike(node) && !isMapLike(node) && !node.element.logical_type;
}

function listJson(items: unknown, itemJson: (item: unknown) => string): string {
  return `[${Array.from(items as Iterable<unknown>, itemJson).join(",")}]`;
}

function objectJson(entries: [name: string, json: string][]): string {
  return `{${entries.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(",")}}`;
}

/** A list, a map or a value within them, as JSON with every digit. */
export function jsonOf(node: SchemaTree, value: unknown, isItem = false): string {
  if (value === null || value === undefined) return "null";
  if (!isItem && node.element.repetition_type === "REPEATED")
    return listJson(value, (item) => jsonOf(node, item, true));
  const [first] = node.children;
  if (isListLike(node)) {
    // In the older form of a list, the repeated field is the item itself.
    return listJson(value, (item) =>
      first.children.length > 0 ? jsonOf(first.children[0], item) : jsonOf(first, item, true),
    );
  }
  const fields = value as Record<string, unknown>;
  if (isMapLike(node))
    return objectJson(Object.keys(fields).map((key) => [key, jsonOf(first.children[1], fields[key])]));
  if (node.element.logical_type?.type === "VARIANT") return decodedJson(value);
  if (first)
    return objectJson(node.children.map((child) => [child.element.name, jsonOf(child, fields[child.element.name])]));
  const meaning = meaningOf(node.element);
  const text = textOf(meaning, value);
  return ["plain", "unsigned", "decimal", "half"].includes(meaning.kind) ? text : JSON.stringify(text);
}

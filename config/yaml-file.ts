import { readFileSync } from "node:fs";
import iconv from "iconv-lite";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  type YAMLMap,
} from "yaml";
import { z } from "zod";
import { type Fault, UserError } from "../table/errors.ts";
import { explain } from "./issues.ts";
import { suggest } from "./suggest.ts";

/** The way to a value in a file: `["routines", 0, "watch"]`. */
export type Key = readonly PropertyKey[];
type Shape = z.core.JSONSchema.JSONSchema;

function alternatives(shape: unknown): Shape[] {
  if (typeof shape !== "object" || shape === null) return [];
  return (shape as Shape).anyOf?.flatMap(alternatives) ?? [shape as Shape];
}

function allows(shapes: Shape[], type: string): boolean {
  return shapes.some((shape) => [shape.type].flat().some((own) => (own === "integer" ? "number" : own) === type));
}

/** YAML reads `007` as 7 and `true` as a boolean. Where only text is allowed, it is the text as written. */
function scalarValue({ value, source }: Scalar, shapes: Shape[]): unknown {
  const type = value === null ? "null" : typeof value;
  return source && !allows(shapes, type) && allows(shapes, "string") ? source : value;
}

export function readText(path: string, encoding = "utf-8"): string {
  try {
    return iconv.decode(readFileSync(path), encoding);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const problem = code === "ENOENT" ? "There is no such file" : `The file cannot be read (${code})`;
    throw new UserError({ file: path, problem, fix: "Check the path." });
  }
}

/** A YAML file that can say on which line each of its keys stands. */
export class YamlFile {
  readonly #path: string;
  readonly #lines = new LineCounter();
  readonly #document: Document;

  constructor(path: string) {
    this.#path = path;
    this.#document = parseDocument(readText(path), { lineCounter: this.#lines, stringKeys: true, prettyErrors: false });
    const [error] = this.#document.errors;
    if (!error) return;
    throw new UserError({
      file: path,
      line: this.#lines.linePos(error.pos[0]).line,
      problem: `This is not valid YAML: ${error.message}`,
      fix: "Indent with spaces. Put text in 'single quotes' if it holds a backslash or \": \", or begins with * or {.",
    });
  }

  parse<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const value = this.#value(this.#document.contents, alternatives(z.toJSONSchema(schema, { io: "input" })), []);
    const parsed = schema.safeParse(value ?? {}, { reportInput: true });
    if (parsed.success) return parsed.data;
    const { key, fault } = explain(parsed.error.issues[0]);
    throw this.error(key, fault);
  }

  /** The error for a fault at `key`, or at the nearest key above it that is written. */
  error(key: Key, { problem, fix }: Fault): UserError {
    let node: unknown = this.#document.contents;
    let line: number | undefined;
    for (const step of key) {
      const parent = this.#resolve(node);
      const pair = isMap(parent) ? this.#entries(parent).get(String(step)) : undefined;
      node = isSeq(parent) ? parent.items[Number(step)] : pair?.value;
      const written = pair?.key ?? node;
      if (isNode(written) && written.range) line = this.#lines.linePos(written.range[0]).line;
    }
    const name = key.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
    const place = name === "" ? "" : `${name.replace(/^\./, "")}: `;
    return new UserError({ file: this.#path, line, problem: place + problem, fix });
  }

  #resolve(node: unknown): unknown {
    if (!isAlias(node)) return node;
    const target = node.resolve(this.#document);
    if (target) return target;
    throw new UserError({
      file: this.#path,
      line: this.#lines.linePos(node.range?.[0] ?? 0).line,
      problem: `YAML reads *${node.source} as the name of an anchor`,
      fix: "Put text that begins with * in quotes.",
    });
  }

  /** A map's pairs in the order written, with those that `<<` merges in. */
  #entries(map: YAMLMap): Map<string, YAMLMap["items"][number]> {
    const entries = new Map<string, YAMLMap["items"][number]>();
    for (const pair of map.items) {
      const name = String(pair.key);
      const merged = name === "<<" ? this.#resolve(pair.value) : undefined;
      if (!isMap(merged)) entries.set(name, pair);
      else for (const [other, inherited] of this.#entries(merged)) entries.set(other, entries.get(other) ?? inherited);
    }
    return entries;
  }

  /** Turns a node into a value, guided by the schemas that are allowed at its place. */
  #value(written: unknown, shapes: Shape[], key: Key): unknown {
    // No schema allows a value here, so a parent will be reported. Stopping also ends a YAML anchor that holds itself.
    if (shapes.length === 0) return null;
    const node = this.#resolve(written);
    if (isScalar(node)) return scalarValue(node, shapes);
    if (isMap(node)) return this.#mapValue(node, shapes, key);
    if (!isSeq(node)) return null;
    const itemShapes = shapes.flatMap(({ items }) => alternatives(items));
    return node.items.map((item, at) => this.#value(item, itemShapes, [...key, at]));
  }

  #mapValue(map: YAMLMap, shapes: Shape[], key: Key): unknown {
    const objects = shapes.filter(({ type }) => type === "object");
    const isClosed = objects.length > 0 && objects.every((shape) => shape.additionalProperties === false);
    const known = objects.flatMap(({ properties }) => Object.keys(properties ?? {}));
    const entries: [string, unknown][] = [];
    for (const [name, pair] of this.#entries(map)) {
      if (name === "__proto__") throw this.error([...key, name], { problem: "This name cannot be used as a key" });
      if (isClosed && !known.includes(name)) {
        throw this.error([...key, name], { problem: "There is no such key", fix: suggest(name, known) });
      }
      const inner = objects.flatMap(({ properties = {}, additionalProperties }) =>
        alternatives(Object.hasOwn(properties, name) ? properties[name] : additionalProperties),
      );
      const value = this.#value(pair.value, inner, [...key, name]);
      // A key with nothing after it, as when its entries are commented out, counts as left out.
      if (value !== null || !isClosed || allows(inner, "null")) entries.push([name, value]);
    }
    const object = Object.fromEntries(entries);
    // An object moves keys such as `1` to its front. Where order matters, a list of one-key maps is allowed too.
    const isReordered = Object.keys(object).some((name, at) => name !== entries[at][0]);
    return isReordered && allows(shapes, "array") ? entries.map(([name, value]) => ({ [name]: value })) : object;
  }
}

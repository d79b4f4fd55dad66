import { ByteSource } from "../byte-source.ts";
import { CLOSE_ARRAY, CLOSE_OBJECT, COMMA, JsonScanner, OPEN_ARRAY, OPEN_OBJECT } from "./scanner.ts";

/** More values than a section name or a log line puts in square brackets. */
const CONVINCING_VALUES = 16;
// These are no JSON, but count as such, so that the file gets an error that names them.
const COMMENTS_AND_FENCES = /^(?:(?:#|\/\/|```).*\s+)+/;
const PYTHON_KEY = /^\{\s*'[^'\n]*'\s*:/;
const ESCAPES = /\\./g;

function isObject(json: JsonScanner): boolean {
  if (PYTHON_KEY.test(json.rest())) return true;
  if (!json.hasFirst(CLOSE_OBJECT, 0)) return /^\s*(?:$|[,\]{])/.test(json.rest());
  json.key();
  return /^\s*:/.test(json.rest());
}

function isArray(json: JsonScanner, isNested: boolean): boolean {
  let more = json.hasFirst(CLOSE_ARRAY, 0);
  for (let count = 0; more; count++) {
    const first = json.peek();
    if (count === 0 && first === OPEN_ARRAY) return isArray(json, true);
    if (count === 0 && first === OPEN_OBJECT) return isObject(json);
    if (first === OPEN_ARRAY || first === OPEN_OBJECT) return true;
    json.skip(0);
    if (count + 1 === CONVINCING_VALUES && json.peek() === COMMA) return true;
    more = json.hasNext(CLOSE_ARRAY);
  }
  // A short array counts only where it is followed as it would be in JSON, and not as in `[1],[2]` or `[0.1] boot`.
  return (isNested ? /^\s*(?:$|[,\]])/ : /^\s*$|^,?[ \t\r]*\n\s*\[/).test(json.rest());
}

/** Whether text begins as JSON does. Section names, units and log times in square brackets do not. */
export function looksLikeJson(head: Buffer): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: JSON text sequences put this separator before each record.
  const text = head.toString("utf8", 0, 8192).replace(/^[\s\x1e]+/, "");
  const code = text.replace(COMMENTS_AND_FENCES, "");
  if (!(code === text ? /^[[{]/ : /^[[\s]*\{/).test(code)) return false;
  // Brackets past the second tell nothing more, and each would take a level of the stack.
  const bytes = Buffer.from(code.replace(/^(?:\[\s*){2,}/, "[[").replace(ESCAPES, "__"));
  const json = new JsonScanner(new ByteSource({ bytes, size: bytes.length }));
  json.readMore();
  try {
    return json.peek() === OPEN_OBJECT ? isObject(json) : isArray(json, false);
  } catch {
    return false;
  }
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const SCALAR = String.raw`(?:${STRING}|-?(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|Infinity)|true|false|null|NaN)`;
/** Python's single quotes count, so that such a file gets an error that names them. */
const OBJECT = new RegExp(String.raw`^[[\s]*\{\s*(?:(?:${STRING}|'[^'\n]*')\s*:|\}\s*(?:$|[,\]{]))`);
const VALUES = new RegExp(String.raw`^[[\s]+(?:(?:${SCALAR}\s*,\s*){16}|(?:${SCALAR}\s*,\s*)+[[{])`);
const FIRST_ARRAY = new RegExp(String.raw`^(\[[[\s]*)?\[\s*(?:${SCALAR}\s*,\s*)*(?:${SCALAR}\s*)?\]`);
/** A Markdown fence counts for the same reason. */
const COMMENTS = /^(?:(?:#|\/\/|```).*\s+)+/;

/** Whether text begins as JSON does. Section names, units and log times in square brackets do not. */
export function looksLikeJson(head: Buffer): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: JSON text sequences put this separator before each record.
  const text = head.toString("utf8", 0, 8192).replace(/^[\s\x1e]+/, "");
  if (text[0] !== "[" && text[0] !== "{") return OBJECT.test(text.replace(COMMENTS, ""));
  if (OBJECT.test(text) || VALUES.test(text)) return true;
  const array = FIRST_ARRAY.exec(text);
  if (!array) return false;
  const isNested = array[1] !== undefined;
  return (isNested ? /^\s*(?:$|[,\]])/ : /^\s*$|^,?[ \t\r]*\n\s*\[/).test(text.slice(array[0].length));
}

import { decodeHTML } from "entities/decode";
import { unreadKind } from "../faults.ts";

/** What a browser does not show, and then any other tag. */
const MARKUP =
  /<!--.*?(?:-->|$)|<(script|style|title|xml)\b.*?(?:<\/\1\s*>|$)|<[!?][^>]*>|<(\/?)([a-z][\w:]*)([^<>]*)>/gis;
const ENDS_LINE = /^(?:br|p|div|h\d|li|hr|pre|caption|center)$/;
const SPAN = /\b(colspan|rowspan)\s*=\s*["']?([1-9]\d{0,3})/gi;

/** Rewrites a page's cells as the plain markup that SheetJS reads right. */
class OneTable {
  readonly markup = ["<table>"];
  text = "";
  /** The attributes of the cell that is open. */
  cell: string | undefined;
  private hasCells = false;

  /** Ends the open cell. Text outside any cell is a line of its own, as a title is above a table. */
  endText(): void {
    const shown = decodeHTML(this.text).replace(/\s+/g, " ").trim();
    const escaped = shown.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    if (this.cell === undefined && shown !== "") this.markup.push(`<tr><td>${escaped}</td>`);
    else if (this.cell !== undefined) this.markup.push(`${this.hasCells ? "" : "<tr>"}<td${this.cell}>${escaped}</td>`);
    this.hasCells = this.cell !== undefined || (this.hasCells && shown === "");
    this.text = "";
    this.cell = undefined;
  }

  endRow(): void {
    this.endText();
    this.hasCells = false;
  }
}

/**
 * A page as one sheet, its tables one below the other, as Excel opens it. SheetJS by itself would stop at a nested
 * table, join cells that have no end tag, leave `&micro;` as it is, and drop the text between tables.
 */
export function asOneTable(page: string, warnings: string[]): string {
  const table = new OneTable();
  let [at, depth, tableCount] = [0, 0, 0];
  for (const match of page.matchAll(MARKUP)) {
    table.text += page.slice(at, match.index);
    at = match.index + match[0].length;
    const [isEnd, name = "", attributes] = [match[2] === "/", match[3]?.toLowerCase(), match[4]];
    if (name === "table") {
      // A cell that only holds a table is no cell.
      if (table.text.trim() === "" && !isEnd) table.cell = undefined;
      table.endRow();
      if (isEnd) table.markup.push("<tr>");
      depth += isEnd ? -1 : 1;
      tableCount++;
    } else if (name === "tr") table.endRow();
    else if (name === "td" || name === "th") {
      table.endText();
      if (!isEnd)
        table.cell = Array.from(attributes.matchAll(SPAN), ([, key, count]) => ` ${key.toLowerCase()}="${count}"`).join(
          "",
        );
    } else if (ENDS_LINE.test(name)) {
      if (table.cell === undefined) table.endText();
      else table.text += " ";
    }
  }
  if (tableCount === 0) throw unreadKind("The file is an HTML page with no table");
  const isCutShort = depth > 0 && !/<\/(?:table|body|html)\s*>\s*$/i.test(page.slice(-100));
  if (isCutShort)
    warnings.push("The page ends within a table, so it may be cut short. A last cell with no end was left out.");
  else table.text += page.slice(at);
  if (!isCutShort) table.endRow();
  return `${table.markup.join("")}</table>`;
}

import type { Finding } from "../../../table/errors.ts";
import { missingSheet } from "../faults.ts";
import type { OpenFormat } from "../format.ts";
import { Zip } from "../zip/archive.ts";
import { readSharedStrings } from "./shared-strings.ts";
import { Sheet } from "./sheet.ts";
import { readStyles } from "./styles.ts";
import { readWorkbook } from "./workbook.ts";

/** Gives one part for each worksheet. */
export const openXlsx: OpenFormat = async ({ path, size }) => {
  const zip = await Zip.open(path);
  try {
    const workbook = await readWorkbook(zip, size);
    const styles = await readStyles(zip, workbook.styles);
    const shared = { styles, strings: await readSharedStrings(zip, workbook.strings), from1904: workbook.from1904 };
    const findings: Finding[] = workbook.missing.map((name) => ({ message: missingSheet(name) }));
    const parts = workbook.sheets.map(({ name, entry }) => new Sheet(name, zip, entry, shared, findings));
    return { parts, findings, close: async () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
};

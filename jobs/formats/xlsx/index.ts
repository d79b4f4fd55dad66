import type { Finding } from "../../../table/errors.ts";
import type { OpenFormat } from "../format.ts";
import { readSharedStrings } from "./shared-strings.ts";
import { Sheet } from "./sheet.ts";
import { readStyles } from "./styles.ts";
import { readWorkbook } from "./workbook.ts";
import { Zip } from "./zip.ts";

/** Opens any zip archive: a workbook gives one part per worksheet, and anything else an error that names it. */
export const openXlsx: OpenFormat = async ({ path, size }) => {
  const zip = await Zip.open(path);
  try {
    const workbook = await readWorkbook(zip, size);
    const styles = await readStyles(zip, workbook.styles);
    const shared = { styles, strings: await readSharedStrings(zip, workbook.strings), from1904: workbook.from1904 };
    const findings: Finding[] = [];
    const parts = workbook.sheets.map(({ name, entry }) => new Sheet(name, zip, entry, shared, findings));
    return { parts, findings, close: async () => zip.close() };
  } catch (error) {
    zip.close();
    throw error;
  }
};

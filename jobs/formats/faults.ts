import { quote, UserError } from "../../table/errors.ts";
import { MAX_FILE_BYTES, MAX_UNPACK_RATIO, UNPACKED_BYTES_AT_ANY_RATIO } from "../limits.ts";

export const CONVERT = "Export the data as CSV or xlsx, or name a converter as the routine's command.";

/** A file that is whole, but of a kind that is not read. In an archive that is a finding, and the others are read. */
export function unreadKind(problem: string, fix: string = CONVERT): UserError {
  return new UserError({ isUnreadKind: true, problem, fix });
}

/** Whether a library's error is to be blamed on the file. A failure of the disk may pass, and is worth a retry. */
export function isFaultOfFile(error: unknown): error is Error {
  return error instanceof Error && !(error instanceof UserError) && !("syscall" in error);
}

export function damagedWorkbook(detail: string): UserError {
  return new UserError({
    problem: `The workbook is damaged: ${detail}`,
    fix: "Copy the file again from its source, or open it in Excel or LibreOffice and save it again as .xlsx.",
  });
}

export function refuseBomb(unpackedBytes: number, packedBytes: number): void {
  const most = Math.max(UNPACKED_BYTES_AT_ANY_RATIO, packedBytes * MAX_UNPACK_RATIO);
  if (unpackedBytes <= Math.min(most, MAX_FILE_BYTES)) return;
  throw new UserError({
    kind: "too-large",
    problem: `The file unpacks to more than ${MAX_UNPACK_RATIO} times its size, or to more than ${MAX_FILE_BYTES / 2 ** 30} GB`,
    fix: "If it really holds data, unpack it yourself and split it.",
  });
}

export function missingSheet(name: string): string {
  return `The workbook lists the sheet ${quote(name)}, which is missing or damaged. The other sheets were read.`;
}

import { UserError } from "../table/errors.ts";
import { printNote } from "./output.ts";

/** Prints what ended a command, and sets the exit code. Only a fault of Tabledrop's own gets a stack trace. */
export function reportError(error: unknown): void {
  process.exitCode = 1;
  if (error instanceof UserError) {
    printNote(error.message);
  } else if (/^SQLITE_CORRUPT/.test(String((error as NodeJS.ErrnoException | undefined)?.code))) {
    printNote("The store's catalog.sqlite is damaged.\nRestore the store from a backup.");
  } else if (error instanceof Error) {
    const isSystemError = "syscall" in error || ("code" in error && /^SQLITE_(?!ERROR)/.test(String(error.code)));
    printNote(isSystemError ? error.message : (error.stack ?? error.message));
  } else {
    printNote(String(error));
  }
}

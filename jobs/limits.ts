/** Set above what users bring, so that a file past one is refused quickly and not after it has filled the machine. */
export const MAX_FILE_BYTES = 64 * 2 ** 30;
/** One line of text, JSON record, sheet row or appended row. */
export const MAX_RECORD_BYTES = 64 * 2 ** 20;
/** Deflate packs real data to a hundredth at best, and a bomb to a thousandth. */
export const MAX_UNPACK_RATIO = 500;
export const UNPACKED_BYTES_AT_ANY_RATIO = 256 * 2 ** 20;
/** In a zip archive, with those in the archives within it. */
export const MAX_PACKED_FILES = 10_000;
export const MAX_REJECTS = 100_000;
export const MAX_TABLES_IN_PART = 1_000;
/** The units of one file that become test results. All of them are rows of its table `parts`. */
export const MAX_TESTED_UNITS = 200_000;

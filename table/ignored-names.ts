// What neither a watched folder nor a dropped one gives to a routine.
const TEMPORARY =
  /^(?:\.|~\$)|(?:\.(?:tmp|part|partial|filepart|crdownload|tdms_index)|~)$|^(?:thumbs\.db|desktop\.ini)$/i;

/** Lock files, downloads in progress and what systems leave in folders. */
export function isIgnoredFile(baseName: string): boolean {
  return TEMPORARY.test(baseName);
}

export function isIgnoredFolder(baseName: string): boolean {
  return baseName.startsWith(".");
}

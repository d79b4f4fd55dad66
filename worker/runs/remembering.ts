// What a file leaves open, such as the order of its dates, is answered by the other files of its dataset.
import type { JobResult, JobTable } from "../../jobs/job.ts";
import type { ReadOptions } from "../../jobs/options.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { kindsInUse } from "../../storage/catalog/kinds-in-use.ts";
import { UserError } from "../../table/errors.ts";
import { groupsOf } from "../../table/group-by.ts";
import { type Groupable, Grouping } from "../../table/union/grouping.ts";
import {
  agreedSpelling,
  answererOf,
  type Kind,
  kindOf,
  type Spelling,
  type SpellingEvidence,
  wordsOf,
} from "../../table/union/kind.ts";

/** Reads one file, as often as it takes. A job knows nothing of the catalog, so each try has options of its own. */
export interface FileReader {
  routine: string;
  file: { name: string; path: string };
  appends: boolean;
  /** The routine's own options win over these. */
  read(options: ReadOptions): Promise<JobResult>;
  /** Removes the segments of a result that is not used. */
  discard(result: JobResult): Promise<void>;
}

export function kindOfTable({ columns, properties, part, spelling }: JobTable, file: string): Kind {
  return { part: part === undefined ? undefined : wordsOf(part), ...kindOf(columns, properties, file), ...spelling };
}

/** A fault in the file is a result too, since other options may mend it. */
export function tryRead(reader: FileReader, options: ReadOptions): Promise<JobResult | UserError> {
  return reader.read(options).catch((error) => (error instanceof UserError ? error : Promise.reject(error)));
}

function withFinding(result: JobResult, told: Spelling): JobResult {
  const options = Object.entries(told).map(([key, value]) => `${key} "${value}"`);
  result.findings.push({ message: `It was read with ${options.join(" and ")}, as other files of its dataset show.` });
  return result;
}

function spellingsOfRoutine(catalog: Catalog, routine: string): (SpellingEvidence & { hasTables: boolean })[] {
  const kinds = kindsInUse(catalog).kinds.filter((kind) => kind.routine === routine && kind.hasTables);
  return kinds.flatMap((kind) => [kind, ...(kind.others ?? []).map((other) => ({ hasTables: true, ...other }))]);
}

/** What a routine's appending tables answer to what a file leaves open. */
export function answersOfRoutine(
  catalog: Catalog,
  routine: string,
  spelling: SpellingEvidence,
): SpellingEvidence["open"] {
  return answererOf(spellingsOfRoutine(catalog, routine))(spelling);
}

/** The same for tables of their own, each from the dataset that it would join. */
function answersOfDatasets(catalog: Catalog, own: (Groupable & { hasTables: boolean })[]): SpellingEvidence["open"][] {
  const { groups } = new Grouping([...kindsInUse(catalog).grouping.around(own), ...own]);
  return own.map((kind) => answererOf(groups.find((group) => group.includes(kind)) ?? [])(kind));
}

/** An appending table's column of times takes no cell that is in doubt, so such a file has failed. */
async function readFailed(
  catalog: Catalog,
  reader: FileReader,
  given: ReadOptions,
  error: UserError,
): Promise<JobResult> {
  const kinds = reader.appends ? spellingsOfRoutine(catalog, reader.routine) : [];
  const isAskedFor = ([key]: [string, unknown]): boolean => error.fault.fix?.includes(`read.${key}`) === true;
  // Its delimiter is known only once it is read, so what the files of each delimiter show is tried.
  for (const alike of groupsOf(kinds, ({ delimiter }) => delimiter)) {
    const told: Spelling = Object.fromEntries(Object.entries(agreedSpelling(alike)).filter(isAskedFor));
    if (Object.keys(told).every((key) => key in given)) continue;
    const second = await tryRead(reader, { ...told, ...given });
    const result =
      second instanceof UserError ? await readFailed(catalog, reader, { ...told, ...given }, second) : second;
    if (!result.tables.every(({ spelling }) => spelling?.delimiter === alike[0].delimiter)) {
      await reader.discard(result);
      continue;
    }
    for (const table of result.tables) {
      const left = table.spelling && answersOfRoutine(catalog, reader.routine, table.spelling);
      table.spelling = { ...table.spelling, open: { ...left, ...told } };
    }
    return withFinding(result, told);
  }
  throw error;
}

/** `first` is the file as it was read with the `given` options. It is read again if its dataset knows more. */
export async function withRemembered(
  catalog: Catalog,
  reader: FileReader,
  given: ReadOptions,
  first: JobResult | UserError,
): Promise<JobResult> {
  if (first instanceof UserError) return readFailed(catalog, reader, given, first);
  if (!first.tables.some(({ spelling }) => spelling?.open)) return first;
  const { routine, file } = reader;
  const own = first.tables.map((table) => ({
    ...kindOfTable(table, file.name),
    routine,
    pinnedTo: null,
    hasTables: true,
  }));
  const answers = reader.appends
    ? own.map((kind) => answersOfRoutine(catalog, routine, kind))
    : answersOfDatasets(catalog, own);
  // Options hold for all of a file's tables, so none of those may show or be told something else.
  const agreed = agreedSpelling([...own, ...answers.map((shown) => ({ shown }))]);
  const isAnswer = ([key]: [string, unknown]): boolean => answers.some((each) => each?.[key as keyof Spelling]);
  const told: Spelling = Object.fromEntries(Object.entries(agreed).filter(isAnswer));
  const second = Object.keys(told).length > 0 ? await tryRead(reader, { ...told, ...given }) : undefined;
  const namesOf = ({ tables }: JobResult): string => JSON.stringify(tables.map((each) => kindOfTable(each, "").names));
  let result = first;
  if (second && !(second instanceof UserError)) {
    // Another encoding may well give other names.
    if (told.encoding || namesOf(second) === namesOf(first)) result = withFinding(second, told);
    await reader.discard(result === first ? second : first);
  }
  // The answers are kept even if they did not help, so that the file is not read again until they change.
  for (const [at, table] of result.tables.entries())
    table.spelling = { ...first.tables[at]?.spelling, open: answers[at] };
  return result;
}

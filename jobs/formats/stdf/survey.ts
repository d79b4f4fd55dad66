import { counted, type Finding } from "../../../table/errors.ts";
import type { Properties } from "../../../table/schema.ts";
import { MAX_TESTED_UNITS } from "../../limits.ts";
import { findingsOnUnitCount, propertiesOf, type ToUtc } from "../reports/tables.ts";
import { readMrr, readSdr } from "./lot.ts";
import { type BinNames, type Part, PartReader } from "./parts.ts";
import { Kind, Records, type StdfFile } from "./records.ts";

/** By type, the subtypes of V4 and its 2007 extension. */
const SUBTYPES: Record<number, number[]> = {
  0: [10, 20, 30],
  1: [10, 20, 30, 40, 50, 60, 62, 63, 70, 80, 90, 91, 92, 93, 94],
  2: [10, 20, 30],
  5: [10, 20],
  10: [30],
  15: [10, 15, 20, 30],
  20: [10, 20],
  50: [10, 30],
};
/** The standard leaves these types to testers' own software. */
const PRIVATE_TYPES = [180, 181];

/** What one pass over a file shows, before any result is read. */
export interface Survey {
  /** Where the records that can be read end. */
  end: number;
  properties: Properties;
  bins: BinNames;
  /** The first `MAX_TESTED_UNITS`. */
  firstParts: Part[];
  partCount: number;
  findings: Finding[];
}

function isKnown(kind: number): boolean {
  return SUBTYPES[kind >> 8]?.includes(kind & 0xff) || PRIVATE_TYPES.includes(kind >> 8);
}

function readBinName(records: Records, names: BinNames["hard"]): void {
  records.skip(2);
  const bin = records.u2();
  records.skip(4);
  records.skip(1);
  const name = records.text();
  if (name !== "") names.set(bin, name);
}

function atByte(offset: number): string {
  return `at byte ${offset.toLocaleString("en-US")}`;
}

export function findingsOnOverruns({ overruns, firstOverrun }: Records): Finding[] {
  if (overruns === 0) return [];
  const message = `${counted(overruns, "record")} ended within a field, the first ${atByte(firstOverrun)}. That field and those after it were taken as absent. The file may be damaged.`;
  return [{ message }];
}

function findingsOnEnd({ source, growing }: StdfFile, end: number, isClosed: boolean, isBlank: boolean): Finding[] {
  const rest = source.size - end;
  if (growing || (rest === 0 && isClosed)) return [];
  if (rest === 0)
    return [{ message: "The file has no MRR at its end, so the lot was not finished or the file is cut short." }];
  const what = isBlank ? "The file is blank (NUL bytes)" : "The file is cut short or damaged";
  return [{ message: `${what} ${atByte(end)}. The ${counted(rest, "byte")} from there on were not read.` }];
}

export function survey(file: StdfFile, toUtc: ToUtc): Survey {
  const records = new Records(file);
  const reader = new PartReader(toUtc);
  const bins: BinNames = { hard: new Map(), soft: new Map() };
  const firstParts: Part[] = [];
  const unknown = { count: 0, first: 0 };
  let lot: Properties | undefined;
  let equipment: Properties | undefined;
  let ending: Properties = {};
  let [partCount, isClosed, isBlank] = [0, false, false];
  while (records.next()) {
    const { kind } = records;
    if (kind === Kind.PTR) continue;
    isBlank = kind === 0 && records.at === records.end;
    if (isBlank) break;
    const part = reader.read(records);
    if (part && ++partCount <= MAX_TESTED_UNITS) firstParts.push(part);
    if (kind === Kind.MIR) [lot, isClosed] = [lot ?? reader.lot, false];
    else if (kind === Kind.MRR) [ending, isClosed] = [readMrr(records, toUtc), true];
    else if (kind === Kind.SDR) equipment ??= readSdr(records);
    else if (kind === Kind.HBR) readBinName(records, bins.hard);
    else if (kind === Kind.SBR) readBinName(records, bins.soft);
    else if (!isKnown(kind) && unknown.count++ === 0) unknown.first = records.offset;
  }
  const findings = [...findingsOnOverruns(records), ...findingsOnEnd(file, records.offset, isClosed, isBlank)];
  if (unknown.count > 0) {
    const message = `${counted(unknown.count, "record")} of no kind that STDF V4 has were skipped, the first ${atByte(unknown.first)}. If the tester does not write such records, the file is damaged there.`;
    findings.unshift({ message });
  }
  const wafer = propertiesOf({ WAFER_ID: reader.waferIds.size === 1 ? [...reader.waferIds][0] : undefined });
  const properties = { ...lot, ...wafer, ...equipment, ...ending };
  return {
    end: records.offset,
    properties,
    bins,
    firstParts,
    partCount,
    findings: [...findings, ...findingsOnUnitCount(partCount)],
  };
}

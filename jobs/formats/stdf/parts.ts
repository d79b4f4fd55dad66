import type { Value } from "../../../table/batch.ts";
import type { Field, Properties } from "../../../table/schema.ts";
import type { Status, TestedUnit } from "../../../table/test-result.ts";
import { statusOf } from "../../../table/test-result.ts";
import { field, PART_FIELDS, partCells, propertiesOf, type ToUtc } from "../reports/tables.ts";
import { readMir, readTime } from "./lot.ts";
import { Kind, type Records } from "./records.ts";

/** The bits of PART_FLG. */
const [RETEST, ABNORMAL_END, FAILED, NO_VERDICT] = [0x03, 0x04, 0x08, 0x10];
const [NO_BIN, NO_COORDINATE] = [0xffff, 0x8000];

const [PASS, FAIL, ABORT, UNJUDGED] = ["Passed", "Failed", "Terminated", "Done"].map(statusOf);

export const STDF_PART_FIELDS: Field[] = [
  ...PART_FIELDS,
  field("lot", "STRING"),
  field("wafer", "STRING"),
  ...["x", "y", "head", "site", "hard_bin", "soft_bin"].map((name) => field(name, "INT32")),
  field("hard_bin_name", "STRING"),
  field("soft_bin_name", "STRING"),
  field("test_count", "INT32"),
  field("duration", "FLOAT64", "s"),
  field("retest", "BOOL"),
  field("text", "STRING"),
];

interface Wafer {
  id: string;
  startedAt: string | undefined;
}

/** What a PRR says of a part, with the lot and the wafer that it stands in. */
export interface Part {
  lot: Properties;
  wafer: Wafer | undefined;
  head: number;
  site: number;
  flags: number;
  testCount: number;
  hardBin: number | null;
  softBin: number | null;
  x: number | null;
  y: number | null;
  seconds: number | undefined;
  id: string | undefined;
  text: string;
}

/** The names of bins, by number. They stand at the file's end. */
export interface BinNames {
  hard: Map<number | null, string>;
  soft: Map<number | null, string>;
}

function readBin(records: Records): number | null {
  const bin = records.u2(NO_BIN);
  return bin === NO_BIN ? null : bin;
}

function readCoordinate(records: Records): number | null {
  const bits = records.u2(NO_COORDINATE);
  return bits === NO_COORDINATE ? null : (bits << 16) >> 16;
}

/** Follows the lot, and the wafer on each test head, and gives the part that each PRR closes. */
export class PartReader {
  lot: Properties = {};
  readonly waferIds = new Set<string>();
  private readonly wafers = new Map<number, Wafer>();
  private readonly toUtc: ToUtc;

  constructor(toUtc: ToUtc) {
    this.toUtc = toUtc;
  }

  read(records: Records): Part | undefined {
    if (records.kind === Kind.PRR) return this.readPrr(records);
    if (records.kind === Kind.MIR) this.lot = readMir(records, this.toUtc);
    else if (records.kind === Kind.WIR) this.readWir(records);
    else if (records.kind === Kind.WRR) this.wafers.delete(records.u1());
    return undefined;
  }

  private readWir(records: Records): void {
    const head = records.u1();
    records.skip(1);
    const wafer = { startedAt: readTime(records, this.toUtc), id: records.text() };
    this.wafers.set(head, wafer);
    this.waferIds.add(wafer.id);
  }

  private readPrr(records: Records): Part {
    const head = records.u1();
    return {
      lot: this.lot,
      // Some testers number the one head differently in its wafer records.
      wafer: this.wafers.get(head) ?? (this.wafers.size === 1 ? [...this.wafers.values()][0] : undefined),
      head,
      site: records.u1(),
      flags: records.u1(NO_VERDICT),
      testCount: records.u2(),
      hardBin: readBin(records),
      softBin: readBin(records),
      x: readCoordinate(records),
      y: readCoordinate(records),
      seconds: records.u4() / 1000 || undefined,
      id: records.text() || undefined,
      text: records.text(),
    };
  }
}

function statusOfPart({ flags }: Part): Status {
  if (!(flags & (FAILED | NO_VERDICT))) return PASS;
  if (flags & ABNORMAL_END) return ABORT;
  return flags & NO_VERDICT ? UNJUDGED : FAIL;
}

function rowOf(part: Part, index: number, bins: BinNames): Value[] {
  const { lot, wafer, x, y, head, site, hardBin, softBin } = part;
  return [
    ...partCells({ serialNumber: part.id, status: statusOfPart(part) }, index),
    ...[lot.LOT_ID ?? null, wafer?.id || null, x, y, head, site, hardBin, softBin],
    ...[bins.hard.get(hardBin) ?? null, bins.soft.get(softBin) ?? null],
    ...[part.testCount, part.seconds ?? null, (part.flags & RETEST) !== 0, part.text || null],
  ];
}

export function* partsIn(records: Records, toUtc: ToUtc): Generator<Part> {
  const reader = new PartReader(toUtc);
  while (records.next()) {
    const part = reader.read(records);
    if (part) yield part;
  }
}

export function* partRows(parts: Iterable<Part>, bins: BinNames): Generator<Value[]> {
  let index = 0;
  for (const part of parts) yield rowOf(part, index++, bins);
}

/** STDF gives no time for a part, so each has the start of its wafer or its lot. */
export function unitOf(part: Part): TestedUnit {
  const { lot, wafer, x, y, site } = part;
  return {
    serialNumber: part.id,
    status: statusOfPart(part),
    startedAt: wafer?.startedAt ?? lot.START_T,
    totalTimeInSeconds: part.seconds,
    programName: lot.JOB_NAM,
    partNumber: lot.PART_TYP,
    operator: lot.OPER_NAM,
    hostName: lot.NODE_NAM,
    properties: propertiesOf({
      lot: lot.LOT_ID,
      wafer: wafer?.id,
      x,
      y,
      site,
      hard_bin: part.hardBin,
      soft_bin: part.softBin,
    }),
  };
}

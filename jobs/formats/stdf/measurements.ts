import { setImmediate } from "node:timers/promises";
import type { Batch } from "../../../table/batch.ts";
import { counted, type Finding } from "../../../table/errors.ts";
import { Kind, Records, type StdfFile } from "./records.ts";
import { ResultBatch } from "./result-rows.ts";
import { ResultReader, type Site } from "./results.ts";
import { findingsOnOverruns } from "./survey.ts";

const BATCH_ROWS = 1 << 16;
const LEAST_RESULT_BYTES = 4;
/** The fields of a PRR between SITE_NUM and PART_ID. */
const PRR_FIXED_FIELDS = [1, 2, 2, 2, 2, 2, 4];

/** The results that wait in a site, and whose they are. A part that never ended has no id, and the index -1. */
interface Ended {
  site: Site;
  serial: string;
  partIndex: number;
}

/** Gives each part as its PRR ends it. The caller empties the site. */
function* endedParts(records: Records, reader: ResultReader, growing: boolean): Generator<Ended> {
  for (let partIndex = 0; readUntilPartRecord(records, reader); ) {
    const site = reader.readSite();
    site.isOpen = records.kind === Kind.PIR;
    if (site.isOpen) {
      yield { site, serial: "", partIndex: -1 };
      continue;
    }
    for (const length of PRR_FIXED_FIELDS) records.skip(length);
    yield { site, serial: records.text(), partIndex: partIndex++ };
  }
  if (!growing) for (const site of reader.sites) yield { site, serial: "", partIndex: -1 };
}

/** Reads on to the next PIR or PRR. False at the file's end. */
function readUntilPartRecord(records: Records, reader: ResultReader): boolean {
  while (records.next()) {
    const { kind } = records;
    if (kind === Kind.PTR || kind === Kind.MPR || kind === Kind.FTR) reader.readTest();
    else if (kind === Kind.PIR || kind === Kind.PRR) return true;
    else if (kind === Kind.PMR) reader.readPmr();
    else if (kind === Kind.MIR) reader.startLot();
  }
  return false;
}

/** The results of the records before `end`, part by part. Fills `findings` once it has read them all. */
export async function* measurementBatches(file: StdfFile, end: number, findings: Finding[]): AsyncGenerator<Batch> {
  const records = new Records(file, end);
  const reader = new ResultReader(records);
  const batch = new ResultBatch(Math.min(BATCH_ROWS, Math.ceil(end / LEAST_RESULT_BYTES)));
  let withoutPart = 0;
  for (const { site, serial, partIndex } of endedParts(records, reader, file.growing)) {
    const { rows } = site;
    for (let row = 0; row < rows.count; ) {
      row += batch.add(rows, row, serial, partIndex);
      if (!batch.isFull) continue;
      yield batch.take(reader.texts);
      // The reads are synchronous, so without this pause the thread would not hear that its job was cancelled.
      await setImmediate();
    }
    if (partIndex < 0) withoutPart += rows.count;
    reader.waiting -= rows.count;
    rows.count = 0;
  }
  if (batch.count > 0) yield batch.take(reader.texts);
  findings.splice(0, findings.length, ...findingsOnOverruns(records));
  if (withoutPart === 0) return;
  findings.push({
    message: `No PRR ends the part of ${counted(withoutPart, "result")}, so their serial and part_index are null.`,
  });
}

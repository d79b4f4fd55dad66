import { type Finding, UserError } from "../../../table/errors.ts";
import { stringDecoder } from "../../input/detect-encoding.ts";
import { ByteSource } from "../byte-source.ts";
import type { InputFile, OpenFormat } from "../format.ts";
import { clockIn, reportParts, streamOfRows } from "../reports/tables.ts";
import { measurementBatches } from "./measurements.ts";
import { type Part, partRows, partsIn, STDF_PART_FIELDS, unitOf } from "./parts.ts";
import { Records, type StdfFile } from "./records.ts";
import { STDF_MEASUREMENT_FIELDS } from "./result-rows.ts";
import { survey } from "./survey.ts";

const FAR_BYTES = 6;
const VAX = 0;

function fileOf(source: ByteSource, { growing, encoding }: InputFile): StdfFile {
  const [firstByte, , , , processor, version] = source.bytesAt(0, FAR_BYTES);
  if (source.size >= FAR_BYTES && (version !== 4 || processor === VAX)) {
    throw new UserError({
      problem: version === 4 ? "The STDF file has the floats of a VAX" : `The file is STDF V${version}, not V4`,
      fix: "Have the tester write STDF V4 for a PC or a Sun, or name a converter as the routine's command.",
    });
  }
  // The first record's length shows the byte order, also where CPU_TYPE is one that a maker chose for itself.
  return { source, growing, isLittleEndian: firstByte !== 0, decode: stringDecoder(encoding) };
}

/** Opens STDF V4 as `parts` and `measurements`. One pass finds the lot and the parts, and a second reads the results. */
export const openStdf: OpenFormat = async (input) => {
  const toUtc = clockIn(input.timeZone);
  const source = new ByteSource(input);
  try {
    const file = fileOf(source, input);
    const { end, properties, bins, firstParts, partCount, findings } = survey(file, toUtc);
    const allParts = (): Iterable<Part> =>
      firstParts.length === partCount ? firstParts : partsIn(new Records(file, end), toUtc);
    const resultFindings: Finding[] = [];
    const open = {
      parts: () => streamOfRows(STDF_PART_FIELDS, partRows(allParts(), bins)),
      measurements: () => ({ schema: STDF_MEASUREMENT_FIELDS, batches: measurementBatches(file, end, resultFindings) }),
    };
    const parts = reportParts(properties, open, resultFindings);
    return { parts, findings, units: firstParts.map(unitOf), close: async () => source.close() };
  } catch (error) {
    source.close();
    throw error;
  }
};

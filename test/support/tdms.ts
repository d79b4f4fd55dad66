import type { TypedPart } from "../../jobs/formats/format.ts";
import { openTdms } from "../../jobs/formats/tdms/index.ts";
import { type Value, valueAt, vectorLength } from "../../table/batch.ts";
import { inputOf } from "./grid.ts";

/** Every group of a TDMS file, with its columns' values by name. */
export async function readTdms(segments: Uint8Array[], growing = false) {
  const file = await openTdms(inputOf(Buffer.concat(segments), growing));
  try {
    const groups = [];
    for (const part of file.parts as TypedPart[]) {
      const { schema, batches } = part.open();
      const values = schema.map((): Value[] => []);
      for await (const { rowCount, vectors } of batches) {
        vectors.forEach((vector, at) => {
          if (vectorLength(vector) !== rowCount || vector.dataType !== schema[at].dataType)
            throw new Error("Bad vector");
          for (let row = 0; row < rowCount; row++) values[at].push(valueAt(vector, row));
        });
      }
      groups.push({ ...part, schema, columns: Object.fromEntries(schema.map(({ name }, at) => [name, values[at]])) });
    }
    const findings = [...file.findings, ...groups.flatMap((group) => group.findings)].map(({ message }) => message);
    return { ...groups[0], groups, findings };
  } finally {
    await file.close();
  }
}

import { scanDuration } from "../../../table/scan-duration.ts";
import { type Derivation, isMostly } from "./derivation.ts";

/** `27:00:00.5` gives seconds. */
export const elapsed: Derivation<{ position: number }> = {
  find: (columns) =>
    columns
      .filter((column) => column.kind === "text" && isMostly(column, "clock", "duration"))
      .map(({ name, position }) => ({
        name: `${name} (s)`,
        dataType: "FLOAT64",
        unit: "s",
        sources: [position],
        recipe: { position },
      })),

  compute({ position }, { builder }, into) {
    const { text, spans, nulls, capacity } = builder;
    for (let row = 0, slot = position * capacity; row < into.length; row++, slot++)
      into[row] = nulls[slot] ? Number.NaN : scanDuration(text, spans[slot * 2], spans[slot * 2 + 1]);
  },
};

import { type Batch, type StringVector, valueAt } from "../../../table/batch.ts";
import { counted, type Fault, UserError } from "../../../table/errors.ts";
import { formatRow } from "../../../table/format.ts";
import { MAX_CELLS } from "../../formats/row.ts";
import { cellText } from "../cell-text.ts";
import type { StepContext } from "../step.ts";

const SLOT_BITS = 16;

function spells(name: Uint8Array, bytes: Uint8Array, start: number, end: number): boolean {
  if (name.length !== end - start) return false;
  for (let at = 0; at < name.length; at++) if (name[at] !== bytes[start + at]) return false;
  return true;
}

/** Numbers the names of fields, with no string per row. */
export class FieldNumbers {
  readonly names: string[] = [];
  readonly #isOpen: boolean;
  readonly #numbers = new Map<string, number>();
  readonly #spellings: Uint8Array[] = [];
  /** For each hash, the number last found. A wrong one only costs a lookup in `#numbers`. */
  readonly #recent = new Int32Array(1 << SLOT_BITS).fill(-1);

  /** With no `declared` names, every new name gets the next number. */
  constructor(declared?: string[]) {
    this.#isOpen = declared === undefined;
    for (const name of declared ?? []) this.#add(name);
  }

  /** -1 for an empty or undeclared name. */
  numbersOf(text: StringVector): Int32Array {
    const { bytes, offsets, nulls } = text;
    const numbers = new Int32Array(offsets.length - 1);
    for (let row = 0; row < numbers.length; row++) {
      let hash = 0;
      for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) hash = (Math.imul(hash, 37) + bytes[at]) | 0;
      const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
      let number = this.#recent[slot];
      if (number < 0 || nulls?.[row] || !spells(this.#spellings[number], bytes, offsets[row], offsets[row + 1])) {
        number = this.#numberOf(valueAt(text, row) as string | null);
        this.#recent[slot] = number;
      }
      numbers[row] = number;
    }
    return numbers;
  }

  #numberOf(name: string | null): number {
    if (!name) return -1;
    return this.#numbers.get(name) ?? (this.#isOpen ? this.#add(name) : -1);
  }

  #add(name: string): number {
    if (this.names.length === MAX_CELLS) {
      const problem = `The stream has more than ${counted(MAX_CELLS, "different field")}`;
      throw new UserError({ problem, fix: "Check that field names the column that holds the fields' names." });
    }
    this.#numbers.set(name, this.names.length);
    this.#spellings.push(Buffer.from(name));
    return this.names.push(name) - 1;
  }
}

function unknownField(value: string | null): Fault {
  if (!value) return { problem: "The field has no name", fix: "Give it one, or filter the row out with a sql step." };
  return { value, problem: "is not a field of the schema", fix: "Add it to the schema, or correct its spelling." };
}

/** The number of each row's field, which is named in the column at `position`. A row that has none is a bad row. */
export function numberRows(
  batch: Batch,
  position: number,
  column: string,
  fields: FieldNumbers,
  context: StepContext,
): Int32Array {
  const names = cellText(batch.vectors[position]);
  const numbers = fields.numbersOf(names);
  for (let row = numbers.indexOf(-1); row >= 0; row = numbers.indexOf(-1, row + 1)) {
    const where = { line: batch.lines?.[row], column, text: formatRow(batch, row).join(",") };
    context.badRow({ ...unknownField(valueAt(names, row) as string | null), ...where });
  }
  return numbers;
}

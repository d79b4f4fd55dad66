// `read.columnEdits`. Columns are typed under the file's own names, so that a new name changes no value.
import { quote, UserError } from "../../table/errors.ts";
import { type Field, textFieldOf } from "../../table/schema.ts";
import type { ColumnEdit, ColumnEdits } from "../options.ts";

export function editOf(edits: ColumnEdits | undefined, name: string): ColumnEdit | undefined {
  return edits && Object.hasOwn(edits, name) ? edits[name] : undefined;
}

/** The column as if `read.columns` declared it, if its edit gives a type. */
export function declaredByEdit(edits: ColumnEdits | undefined, name: string): Field | undefined {
  const { type, unit } = editOf(edits, name) ?? {};
  return type && { name, dataType: type, properties: unit ? { unit } : {} };
}

export function editedName(edits: ColumnEdits | undefined, name: string): string {
  return editOf(edits, name)?.name ?? name;
}

/** What the file calls the column that has this name after the edits, if that is one of the file's `names`. */
export function nameInFile(edits: ColumnEdits | undefined, edited: string, names: readonly string[]): string {
  return (edits && names.find((name) => editOf(edits, name)?.name === edited)) ?? edited;
}

function editedField(edits: ColumnEdits, field: Field): Field {
  const { unit: own, ...others } = field.properties;
  if (others.textOf !== undefined && editOf(edits, others.textOf)?.name)
    return { ...field, ...textFieldOf(editedName(edits, others.textOf)) };
  const edit = editOf(edits, field.name);
  if (!edit) return field;
  const { name = field.name, unit = own } = edit;
  return { ...field, name, properties: unit ? { ...others, unit } : others };
}

/** The columns with their new names and units. */
export function editedFields(edits: ColumnEdits | undefined, schema: Field[]): Field[] {
  if (!edits) return schema;
  const edited = schema.map((field) => editedField(edits, field));
  const counts = new Map<string, number>();
  for (const { name } of edited) counts.set(name, (counts.get(name) ?? 0) + 1);
  const at = edited.findIndex(({ name }, position) => counts.get(name) !== 1 && name !== schema[position].name);
  if (at < 0) return edited;
  throw new UserError({
    column: schema[at].name,
    problem: `It cannot be named ${quote(edited[at].name)}, since another column is`,
    fix: "Choose another name in read.columnEdits.",
  });
}

/** Cells like `5 ms` state their unit. They are converted to an edit's `s`, but must not be labelled `V`. */
export function refuseOtherUnit(
  edits: ColumnEdits | undefined,
  name: string,
  found: { kind?: string; unit?: string },
): void {
  const given = editOf(edits, name)?.unit;
  if (!given || !found.unit || found.unit === given) return;
  throw new UserError({
    column: name,
    problem: `The cells are in ${quote(found.unit)}, which cannot be converted to ${quote(given)}`,
    fix: "Correct the unit in read.columnEdits.",
  });
}

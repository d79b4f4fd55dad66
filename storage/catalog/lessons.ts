// Users' corrections of how files are read. See docs/datasets.md.
import type { Kind } from "../../table/union/kind.ts";
import type { Catalog } from "./catalog.ts";

export interface Lesson {
  id: number;
  routine: string;
  /** The file that it was taught on. */
  file: string;
  /** It is for the files of that name alone. */
  only: boolean;
  /** As in a routine's `read`. */
  options: Record<string, unknown>;
  /** The text of the line that `headerRow` names, by which it is found below a preamble of another length. */
  namesLine?: string;
  /** The kinds that the dataset had before, and those that the file has with these options. */
  before: Kind[];
  after: Kind[];
}

/** The oldest first. */
export function lessonsOf(catalog: Catalog, routine: string | null = null): Lesson[] {
  const sql = "SELECT id, lesson FROM lessons WHERE @routine IS NULL OR routine = @routine ORDER BY id";
  const rows = catalog.all<{ id: number; lesson: string }>(sql, { routine });
  return rows.map(({ id, lesson }) => ({ ...JSON.parse(lesson), id }));
}

export function addLesson(catalog: Catalog, { id: _, ...lesson }: Lesson): number {
  return catalog.insert("INSERT INTO lessons (routine, lesson) VALUES (?, ?)", lesson.routine, JSON.stringify(lesson));
}

export function removeLesson(catalog: Catalog, id: number): void {
  catalog.run("DELETE FROM lessons WHERE id = ?", id);
}

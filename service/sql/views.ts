import { putView, removeView, listViews as storedViews, type View } from "../../storage/catalog/views.ts";
import { sqlName } from "../../storage/query/sql-text.ts";
import { quote, UserError } from "../../table/errors.ts";
import type { Service } from "../service.ts";
import { querySql } from "./query.ts";
import { noSuchView } from "./relations.ts";

export function listViews({ store }: Service): View[] {
  return storedViews(store.catalog);
}

/** Saves a SELECT as `views.NAME`, in place of any of that name, if it can be run now. */
export async function saveView(service: Service, view: View, signal?: AbortSignal): Promise<View> {
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_ -]{0,99}$/u.test(view.name)) {
    throw new UserError({
      problem: `A view cannot be named ${quote(view.name)}`,
      fix: "Use up to 100 letters, digits, spaces, _ and -.",
    });
  }
  await querySql(service, `DESCRIBE views.${sqlName(view.name)}`, { draft: view }, signal);
  putView(service.store.catalog, view);
  return view;
}

export function deleteView({ store }: Service, name: string): void {
  if (!removeView(store.catalog, name)) throw noSuchView(name);
}

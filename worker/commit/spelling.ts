// A file that settles the order of dates or the decimal mark settles it for those of its dataset that came earlier too.
import { dropBookmark } from "../../storage/catalog/bookmarks.ts";
import type { Catalog } from "../../storage/catalog/catalog.ts";
import { sourcesOfKinds } from "../../storage/catalog/kinds.ts";
import { kindsInUse } from "../../storage/catalog/kinds-in-use.ts";
import type { Owner } from "../../storage/catalog/queue.ts";
import { latestRunOf } from "../../storage/catalog/runs.ts";
import { addVersion, latestVersion, type Source } from "../../storage/catalog/sources.ts";
import { answererOf } from "../../table/union/kind.ts";

/** Queues the files that were read under other answers than their datasets give now. Returns their sources' ids. */
export function rereadOutdated(catalog: Catalog, owner: Owner): number[] {
  const mayBeOutdated = `SELECT 1 FROM kinds WHERE is_open AND EXISTS (SELECT 1 FROM tables WHERE kind_id = kinds.id)`;
  if (!catalog.get(mayBeOutdated)) return [];
  const outdated = kindsInUse(catalog).grouping.groups.flatMap((group) => {
    const answersFor = answererOf(group);
    return group.filter((kind) => kind.open && JSON.stringify(kind.open) !== JSON.stringify(answersFor(kind)));
  });
  return readAgain(catalog, sourcesOfKinds(catalog, outdated), owner);
}

/** Queues the sources that can be read again, and returns their ids. */
export function readAgain(catalog: Catalog, outdated: readonly Source[], owner: Owner): number[] {
  const isStored = (fileId: string): boolean =>
    catalog.get("SELECT 1 FROM files WHERE id = ? AND NOT deleted", fileId) !== undefined;
  // A file whose last run has not ended will be looked at when it has. One that failed would fail again.
  const sources = outdated.filter(
    ({ id, file_id }) => latestRunOf(catalog, id)?.status === "succeeded" && isStored(file_id),
  );
  for (const source of sources) {
    dropBookmark(catalog, source.id);
    addVersion(catalog, source, latestVersion(source), owner);
  }
  return sources.map(({ id }) => id);
}

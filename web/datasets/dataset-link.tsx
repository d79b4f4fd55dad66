import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import { listDatasets } from "../http/datasets.ts";
import { useLoad } from "../kit/load.ts";
import { href } from "../kit/route.ts";

/** Leads from a table to its dataset, if that has other files to compare it with. */
export function DatasetLink({ table }: { table: string }): VNode | null {
  const [dataset] = useLoad((signal) => listDatasets({ table }, signal), table).data ?? [];
  if (!dataset || dataset.tableCount < 2) return null;
  return (
    <span>
      <a href={href(["datasets", dataset.id])}>Compare with {counted(dataset.tableCount - 1, "other file")}</a>
    </span>
  );
}

import type { VNode } from "preact";
import type { DatasetSummary } from "../../table/files.ts";
import { listDatasets } from "../http/datasets.ts";
import { Age } from "../kit/age.tsx";
import { RoutineFact } from "../kit/facts.tsx";
import { type ListColumn, ListTable } from "../kit/list-table.tsx";
import { useLive } from "../kit/load.ts";
import { Heading, SearchBox } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { grouped } from "../kit/text.tsx";

const NO_DATASETS = (
  <Empty icon="dataset" title="No datasets yet">
    <p>
      <a href={href([])}>Drop some files</a>. Those with the same columns become a dataset.
    </p>
  </Empty>
);

function nameCell({ id, name, routine }: DatasetSummary): VNode {
  return (
    <>
      <a href={href(["datasets", id])}>{name}</a>
      <small>
        <RoutineFact name={routine} />
      </small>
    </>
  );
}

const COLUMNS: ListColumn<DatasetSummary>[] = [
  { title: "Name", isName: true, cell: nameCell },
  { title: "Files", kind: "number", cell: ({ tableCount }) => grouped(tableCount) },
  { title: "Rows", kind: "number", cell: ({ rowCount }) => grouped(rowCount) },
  {
    title: "Last rows",
    kind: "number",
    cellKind: "muted",
    cell: ({ rowsModifiedAt }) => <Age time={rowsModifiedAt} />,
  },
];

function Matches({ datasets }: { datasets: DatasetSummary[] }): VNode {
  const wanted = route.use().params.get("name")?.trim().toLowerCase() ?? "";
  const matches = datasets.filter(({ name, routine }) => `${name}\n${routine}`.toLowerCase().includes(wanted));
  if (matches.length === 0) return <Empty icon="search" title="No dataset matches" />;
  return <ListTable columns={COLUMNS} rows={matches} />;
}

export function DatasetList(): VNode {
  const loading = useLive((signal) => listDatasets({}, signal), null);
  return (
    <div class="view">
      <Heading title="Datasets" about="Files of one kind, to compare and to read as one table.">
        <search class="toolbar">
          <SearchBox param="name" label="Search by name" />
        </search>
      </Heading>
      <Loaded from={loading}>
        {(datasets) => (
          <section class="card scrolling">
            {datasets.length === 0 ? NO_DATASETS : <Matches datasets={datasets} />}
          </section>
        )}
      </Loaded>
    </div>
  );
}

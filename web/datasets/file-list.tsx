import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import { FILE_FIELDS, type FilePage, type FileQuery } from "../../table/files.ts";
import { type Column, NUMERIC_TYPES } from "../../table/schema.ts";
import { SOURCE_FILE, SOURCE_RUN } from "../../table/union/kind.ts";
import { listFiles } from "../http/datasets.ts";
import { Age } from "../kit/age.tsx";
import { Button } from "../kit/button.tsx";
import { labelOf, shownText } from "../kit/columns.ts";
import { type ListColumn, ListTable } from "../kit/list-table.tsx";
import { useLoad, useOnChange } from "../kit/load.ts";
import { SearchBox } from "../kit/page.tsx";
import { href, route, setParams } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { grouped, shownName } from "../kit/text.tsx";
import { filterParams, filtersIn } from "../tables/filters.tsx";
import type { Dataset } from "./live-dataset.ts";

const PAGE_SIZE = 100;
/** The list has these in other forms, or has no use for them. */
const BOOKKEEPING = [SOURCE_FILE, SOURCE_RUN, "table_id", "table_name"];
const MOST_PROPERTIES = 50;

/** `order` names a field of the files, or with a dot in front a property. */
function queryIn(params: URLSearchParams): FileQuery & { skip: number } {
  const [filters, search] = [filtersIn(params), params.get("search") ?? ""];
  const order = params.get("order") ?? "name";
  const field = FILE_FIELDS.find((name) => name === order);
  const orderBy = { ...(field ? { field } : { column: order.slice(1) }), descending: params.has("reverse") };
  return { filters, search, orderBy, skip: Number(params.get("skip")) || 0, take: PAGE_SIZE };
}

type ListedFile = FilePage["files"][number];

function sortBy(order: string): ListColumn<ListedFile>["sort"] {
  const { path, params } = route.get();
  const isSorted = (params.get("order") ?? "name") === order;
  const direction = !isSorted ? undefined : params.has("reverse") ? "descending" : "ascending";
  const reverse = direction === "ascending" ? "1" : undefined;
  return { direction, url: href(path, { order, reverse, skip: undefined }, params) };
}

/** A value leads to the files that have it. */
function PropertyLink({ column, cell }: { column: Column; cell: string | null }): VNode | null {
  const { path, params } = route.use();
  if (cell === null) return null;
  const filters = [...filtersIn(params), { column: column.name, operation: "EQUALS", value: cell } as const];
  return (
    <a
      class="property clipped"
      href={href(path, { ...filterParams(filters), skip: undefined }, params)}
      title={`Only the files whose ${column.name} is ${cell}`}
    >
      {shownText(cell, column)}
    </a>
  );
}

/** A box that ticks these files, or unticks them. */
function Tick({ label, files }: { label: string; files: ListedFile[] }): VNode {
  const ticked = route.use().params.getAll("file");
  const ids = files.map(({ id }) => id);
  const others = ticked.filter((id) => !ids.includes(id));
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={ids.every((id) => ticked.includes(id))}
      onChange={({ currentTarget }) => setParams({ file: currentTarget.checked ? [...others, ...ids] : others })}
    />
  );
}

function listColumns({ columns, files }: FilePage): ListColumn<ListedFile>[] {
  const shown = [...columns.entries()].filter(([, { name }]) => !BOOKKEEPING.includes(name)).slice(0, MOST_PROPERTIES);
  const properties = shown.map(([at, column]) => ({
    title: labelOf(column),
    sort: sortBy(`.${column.name}`),
    kind: NUMERIC_TYPES.includes(column.dataType) ? "number" : "",
    cell: ({ cells }: ListedFile) => <PropertyLink column={column} cell={cells[at]} />,
  }));
  const tick = (file: ListedFile): VNode => <Tick label={`Plot ${file.name}`} files={[file]} />;
  const link = ({ id, name }: ListedFile): VNode => <a href={href(["tables", id])}>{shownName(name)}</a>;
  const age = ({ rowsModifiedAt }: ListedFile): VNode => <Age time={rowsModifiedAt} />;
  return [
    { title: <Tick label="Tick the files of this page" files={files} />, kind: "tick", cell: tick },
    { title: "File", sort: sortBy("name"), isName: true, cell: link },
    ...properties,
    { title: "Rows", sort: sortBy("rowCount"), kind: "number", cell: ({ rowCount }) => grouped(rowCount) },
    { title: "Last rows", sort: sortBy("rowsModifiedAt"), kind: "number", cellKind: "muted", cell: age },
  ];
}

function Pages({ skip, totalCount }: { skip: number; totalCount: number }): VNode {
  const end = Math.min(skip + PAGE_SIZE, totalCount);
  const turnTo = (start: number): void => setParams({ skip: start > 0 ? String(start) : undefined });
  return (
    <>
      <span class="muted push" role="status">
        {totalCount > PAGE_SIZE && `${grouped(skip + 1)} to ${grouped(end)} of `}
        {counted(totalCount, "file")}
      </span>
      {totalCount > PAGE_SIZE && (
        <>
          <Button disabled={skip === 0} onClick={() => turnTo(skip - PAGE_SIZE)}>
            Previous
          </Button>
          <Button disabled={end === totalCount} onClick={() => turnTo(end)}>
            Next
          </Button>
        </>
      )}
    </>
  );
}

export function FileList({ dataset }: { dataset: Dataset }): VNode {
  const { params } = route.use();
  const query = queryIn(params);
  const loading = useLoad(async (signal) => {
    const page = await listFiles(dataset.id, query, signal);
    // A new filter may leave fewer files than the page that was open skips.
    if (query.skip > 0 && page.files.length === 0) setParams({ skip: undefined }, "replace");
    return page;
  }, query);
  useOnChange(dataset, loading.refresh);
  const tickCount = params.getAll("file").length;
  return (
    <section class="card pane" aria-label="Files">
      <div class="toolbar">
        <SearchBox param="search" label="File name contains" />
        {tickCount > 0 ? (
          <Button onClick={() => setParams({ file: undefined })}>Untick {counted(tickCount, "file")}</Button>
        ) : (
          <small>Tick files to plot only those.</small>
        )}
        {loading.data && <Pages skip={query.skip} totalCount={loading.data.totalCount} />}
      </div>
      <Loaded from={loading}>
        {(page) =>
          page.totalCount === 0 ? (
            <Empty icon="search" title="No file matches" />
          ) : (
            <div key={query.skip} class="file-scroller">
              <ListTable kind="files" columns={listColumns(page)} rows={page.files} />
            </div>
          )
        }
      </Loaded>
    </section>
  );
}

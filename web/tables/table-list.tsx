import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { TableQuery } from "../../api/page/types.ts";
import { findProperties, NAME_CONTAINS, searchTables, type TableSummary } from "../http/tables.ts";
import { type ListColumn, ListTable } from "../kit/list-table.tsx";
import { useLive } from "../kit/load.ts";
import { Heading, Pager, pageToken, SearchBox } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { grouped, shownName, When } from "../kit/text.tsx";

const PAGE_SIZE = 50;
const PROPERTIES_SHOWN = 2;
const NEWEST = "ROWS_MODIFIED_AT";

function wordsIn(params: URLSearchParams): string[] {
  return ["name", "property", "value"].map((param) => params.get(param)?.trim() ?? "");
}

/** `keys` are the properties that the typed one stands for. */
function searchIn(params: URLSearchParams, keys: readonly string[] = []): TableQuery {
  const [name, , value] = wordsIn(params);
  const ofKeys = keys.map((_, at) =>
    value ? `properties[@${at + 2}].ToLower().Contains(@1.ToLower())` : `properties.ContainsKey(@${at + 2})`,
  );
  const tests = [name && NAME_CONTAINS, keys.length > 0 && `(${ofKeys.join(" or ")})`];
  return {
    filter: tests.filter(Boolean).join(" and "),
    substitutions: [name, value, ...keys],
    orderBy: (params.get("sort") ?? NEWEST) as TableQuery["orderBy"],
    orderByDescending: !params.has("ascending"),
    take: PAGE_SIZE,
    continuationToken: pageToken(params),
  };
}

function sortBy(order: TableQuery["orderBy"]): ListColumn<TableSummary>["sort"] {
  const { path, params } = route.get();
  const { orderBy, orderByDescending } = searchIn(params);
  const direction = orderBy !== order ? undefined : orderByDescending ? "descending" : "ascending";
  const ascends = direction ? orderByDescending : order === "NAME";
  return { direction, url: href(path, { sort: order, ascending: ascends ? "1" : undefined, page: undefined }, params) };
}

function nameCell({ id, name, properties: { sourceFile } }: TableSummary): VNode {
  return (
    <>
      <a href={href(["tables", id])}>{shownName(name)}</a>
      {sourceFile && <small>{sourceFile}</small>}
    </>
  );
}

/** The properties that were searched for come first. */
function propertiesCell(table: TableSummary, keys: readonly string[]): VNode {
  const { sourceFile: _, sourceRun: __, ...others } = table.properties;
  const properties = Object.entries(others).sort(([a], [b]) => Number(keys.includes(b)) - Number(keys.includes(a)));
  return (
    <div class="chips">
      {properties.slice(0, PROPERTIES_SHOWN).map(([property, value]) => (
        <a key={property} class="chip" href={href(["tables"], { property, value })} title={`${property}: ${value}`}>
          <span class="clipped">
            <span class="muted">{property}</span> {value}
          </span>
        </a>
      ))}
      {properties.length > PROPERTIES_SHOWN && <small>+{properties.length - PROPERTIES_SHOWN}</small>}
    </div>
  );
}

function listColumns(keys: readonly string[]): ListColumn<TableSummary>[] {
  const updated = ({ rowsModifiedAt }: TableSummary): VNode => <When time={rowsModifiedAt} />;
  return [
    { title: "Name", sort: sortBy("NAME"), isName: true, cell: nameCell },
    { title: "Properties", kind: "optional", cellKind: "shrinking", cell: (table) => propertiesCell(table, keys) },
    { title: "Rows", sort: sortBy("NUMBER_OF_ROWS"), kind: "number", cell: ({ rowCount }) => grouped(rowCount) },
    { title: "Columns", kind: "number optional", cell: ({ columnCount }) => grouped(columnCount) },
    { title: "Updated", sort: sortBy(NEWEST), kind: "number", cellKind: "muted", cell: updated },
  ];
}

function NoTables({ isSearch }: { isSearch: boolean }): VNode {
  return isSearch ? (
    <Empty icon="search" title="No table matches">
      <p>
        <a href={href(["tables"])}>Clear the search</a>
      </p>
    </Empty>
  ) : (
    <Empty icon="table" title="No tables yet">
      <p>
        <a href={href([])}>Drop a file</a>, and it is here as a table a moment later.
      </p>
    </Empty>
  );
}

export function TableList(): VNode {
  const { params } = route.use();
  const [name, property, value] = wordsIn(params);
  // Suggestions take a look at every table, so they wait until the box is used.
  const [suggests, setSuggests] = useState(false);
  const loading = useLive(
    async (signal) => {
      const matches = property || suggests ? await findProperties(property, value, signal) : undefined;
      const keys = matches && property ? matches.meant : [];
      const page = await searchTables(searchIn(params, property && keys.length === 0 ? [property] : keys), signal);
      return { ...page, matches, keys };
    },
    [params.toString(), suggests],
  );
  const { names = [], values = [] } = loading.data?.matches ?? {};
  return (
    <div class="view">
      <Heading title="Tables">
        <search class="toolbar">
          <SearchBox param="name" label="Search by name" />
          <SearchBox param="property" label="Property" suggestions={names} onFocus={() => setSuggests(true)} />
          {params.has("property") && <SearchBox param="value" label="Value contains" suggestions={values} />}
        </search>
      </Heading>
      <Loaded from={loading}>
        {({ tables, keys, continuationToken }) => (
          <>
            <section class="card scrolling">
              {tables.length === 0 ? (
                <NoTables isSearch={name + property !== ""} />
              ) : (
                <ListTable columns={listColumns(keys)} rows={tables} />
              )}
            </section>
            <Pager next={continuationToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}

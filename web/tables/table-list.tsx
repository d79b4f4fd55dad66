import type { VNode } from "preact";
import { NAME_CONTAINS, searchTables, type TableSearch, type TableSummary } from "../http/tables.ts";
import { Icon } from "../kit/icon.tsx";
import { useLive } from "../kit/load.ts";
import { Heading, Pager, pageToken, SearchBox } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { grouped, When } from "../kit/text.tsx";

const PAGE_SIZE = 50;
const PROPERTIES_SHOWN = 2;
const NEWEST = "ROWS_MODIFIED_AT";

function searchIn(params: URLSearchParams): TableSearch {
  const [name, key, value] = ["name", "property", "value"].map((param) => params.get(param)?.trim() ?? "");
  const tests = [
    name && NAME_CONTAINS,
    key && (value ? "properties[@1].ToLower().Contains(@2.ToLower())" : "properties.ContainsKey(@1)"),
  ];
  return {
    filter: tests.filter(Boolean).join(" and "),
    substitutions: [name, key, value],
    orderBy: params.get("sort") ?? NEWEST,
    orderByDescending: !params.has("ascending"),
    take: PAGE_SIZE,
    continuationToken: pageToken(params),
  };
}

function SortHeader({ by, title, isNumber }: { by: string; title: string; isNumber?: boolean }): VNode {
  const { path, params } = route.use();
  const { orderBy, orderByDescending } = searchIn(params);
  const direction = orderBy !== by ? undefined : orderByDescending ? "descending" : "ascending";
  const ascends = direction ? orderByDescending : by === "NAME";
  return (
    <th class={isNumber ? "number" : ""} aria-sort={direction}>
      <a href={href(path, { sort: by, ascending: ascends ? "1" : undefined, page: undefined }, params)}>
        {title} {direction && <Icon name={direction} />}
      </a>
    </th>
  );
}

function TableRow({ table }: { table: TableSummary }): VNode {
  const { sourceFile, sourceRun: _, ...others } = table.properties;
  const properties = Object.entries(others);
  return (
    <tr>
      <th scope="row">
        <a href={href(["tables", table.id])}>{table.name}</a>
        {sourceFile && <small>{sourceFile}</small>}
      </th>
      <td class="shrinking">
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
      </td>
      <td class="number">{grouped(table.rowCount)}</td>
      <td class="number">{grouped(table.columnCount)}</td>
      <td class="number muted">
        <When time={table.rowsModifiedAt} />
      </td>
    </tr>
  );
}

function NoTables({ isSearch }: { isSearch: boolean }): VNode {
  return isSearch ? (
    <Empty icon="search" title="No table matches">
      <p>
        A property's name must be exact. <a href={href(["tables"])}>Clear the search</a>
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
  const search = searchIn(params);
  const loading = useLive((signal) => searchTables(search, signal), search);
  return (
    <div class="view">
      <Heading title="Tables">
        <search class="toolbar">
          <SearchBox param="name" label="Search by name" />
          <SearchBox param="property" label="Property" />
          {params.has("property") && <SearchBox param="value" label="Value contains" />}
        </search>
      </Heading>
      <Loaded from={loading}>
        {({ tables, continuationToken }) => (
          <>
            <section class="card scrolling">
              {tables.length === 0 ? (
                <NoTables isSearch={search.filter !== ""} />
              ) : (
                <table class="list">
                  <thead>
                    <tr>
                      <SortHeader by="NAME" title="Name" />
                      <th>Properties</th>
                      <SortHeader by="NUMBER_OF_ROWS" title="Rows" isNumber />
                      <th class="number">Columns</th>
                      <SortHeader by={NEWEST} title="Updated" isNumber />
                    </tr>
                  </thead>
                  <tbody>
                    {tables.map((table) => (
                      <TableRow key={table.id} table={table} />
                    ))}
                  </tbody>
                </table>
              )}
            </section>
            <Pager next={continuationToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}

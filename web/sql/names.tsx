import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "../kit/icon.tsx";
import { useLive } from "../kit/load.ts";
import { Loaded } from "../kit/states.tsx";
import { shownName } from "../kit/text.tsx";
import { findTables, listSchemas, type Source, sqlOf } from "./sources.ts";

const TABLES_AT_FIRST = 100;
/** More would push the tables out of sight. */
const FEW_OF_A_GROUP = 4;

const GROUPS: { schema: Source["schema"]; title: string; icon: IconName }[] = [
  { schema: "datasets", title: "Datasets", icon: "dataset" },
  { schema: "files", title: "The files of a dataset", icon: "folder" },
  { schema: "views", title: "Saved views", icon: "sql" },
  { schema: "routines", title: "All tables of a routine", icon: "folder" },
];

/** What a query can read from. `onPick` gets the name as SQL spells it. */
export function Names({ onPick }: { onPick: (sql: string) => void }): VNode {
  const [search, setSearch] = useState("");
  const [count, setCount] = useState(TABLES_AT_FIRST);
  const [opened, setOpened] = useState<Source["schema"][]>([]);
  const schemas = useLive(listSchemas, null).data ?? [];
  const loading = useLive((signal) => findTables(search, count, signal), [search, count]);
  const matches = (name: string): boolean => name.toLowerCase().includes(search.toLowerCase());
  const item = (icon: IconName, title: string, sql: string): VNode => (
    <button key={sql} type="button" title={sql} onClick={() => onPick(sql)}>
      <Icon name={icon} />
      <span class="clipped">{shownName(title)}</span>
    </button>
  );
  return (
    <aside class="card menu names" aria-label="Names to insert">
      <input
        type="search"
        placeholder="Find a name"
        aria-label="Find a name"
        onInput={({ currentTarget }) => setSearch(currentTarget.value.trim())}
      />
      {GROUPS.map(({ schema, title, icon }) => {
        const found = schemas.filter((source) => source.schema === schema && matches(`${schema}.${source.name}`));
        const isWhole = opened.includes(schema) || found.length <= FEW_OF_A_GROUP + 1;
        return (
          <Fragment key={schema}>
            {found.length > 0 && <h2>{title}</h2>}
            {found
              .slice(0, isWhole ? undefined : FEW_OF_A_GROUP)
              .map((source) => item(icon, sqlOf(source, String), sqlOf(source)))}
            {!isWhole && (
              <button type="button" class="more" onClick={() => setOpened([...opened, schema])}>
                Show all {found.length}
              </button>
            )}
          </Fragment>
        );
      })}
      {matches("test_results") && [<h2 key="title">Test results</h2>, item("result", "test_results", "test_results")]}
      <h2>Tables</h2>
      <Loaded from={loading}>
        {({ tables, hasMore }) => (
          <>
            {tables.length === 0 && <p class="muted">None</p>}
            {tables.map((table) => item("table", table.name, sqlOf(table)))}
            {hasMore && (
              <button type="button" class="more" onClick={() => setCount(count * 2)}>
                Show more tables
              </button>
            )}
          </>
        )}
      </Loaded>
    </aside>
  );
}

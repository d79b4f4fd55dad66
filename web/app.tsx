import type { VNode } from "preact";
import { useErrorBoundary, useRef } from "preact/hooks";
import { Activity } from "./activity/activity.tsx";
import { DropTarget } from "./activity/drop-zone.tsx";
import { RunView } from "./activity/run-view.tsx";
import { Dashboard } from "./dashboard/dashboard.tsx";
import { Inspect } from "./dashboard/inspect.tsx";
import { DatasetList } from "./datasets/dataset-list.tsx";
import { DatasetView } from "./datasets/dataset-view.tsx";
import { apiKey, forgetKey, needsKey } from "./http/key.ts";
import { KeyPrompt } from "./key-prompt.tsx";
import { Button } from "./kit/button.tsx";
import { Icon, type IconName } from "./kit/icon.tsx";
import { useOnChange } from "./kit/load.ts";
import { useScrollPlace } from "./kit/place.ts";
import { href, route } from "./kit/route.ts";
import { Empty } from "./kit/states.tsx";
import { theme, toggleTheme } from "./kit/theme.ts";
import logo from "./logo.svg";
import { OutageBanner } from "./outage-banner.tsx";
import { ResultList } from "./results/result-list.tsx";
import { ResultView } from "./results/result-view.tsx";
import { SqlView } from "./sql/sql-view.tsx";
import { TableList } from "./tables/table-list.tsx";
import { TableView } from "./tables/table-view.tsx";

interface Section {
  /** The first part of its URLs. The second, if there is one, is an item's id. */
  name: string;
  title: string;
  icon: IconName;
  List: () => VNode;
  Item?: (props: { id: string }) => VNode;
}

const SECTIONS: Section[] = [
  { name: "runs", title: "Activity", icon: "activity", List: Activity, Item: RunView },
  { name: "tables", title: "Tables", icon: "table", List: TableList, Item: TableView },
  { name: "datasets", title: "Datasets", icon: "dataset", List: DatasetList, Item: DatasetView },
  { name: "dashboard", title: "Dashboard", icon: "dashboard", List: Dashboard, Item: Inspect },
  { name: "results", title: "Test results", icon: "result", List: ResultList, Item: ResultView },
  { name: "sql", title: "SQL", icon: "sql", List: SqlView },
];

function View({ section, id }: { section?: Section; id?: string }): VNode {
  const [error, reset] = useErrorBoundary();
  useOnChange(route.use(), () => error && reset());
  if (section && !error) return id && section.Item ? <section.Item id={id} /> : <section.List />;
  return (
    <Empty icon="failed" title={error ? "This view cannot be shown" : "There is no such page"}>
      {error && <p>Its link may have been cut short. ({error.message})</p>}
      <a href={href([])}>Go to Activity</a>
    </Empty>
  );
}

export function App(): VNode {
  const [name = SECTIONS[0].name, id] = route.use().path;
  const section = SECTIONS.find((one) => one.name === name);
  const place = `${name}/${id}`;
  const main = useRef<HTMLElement>(null);
  const isLocked = needsKey.use();
  const hasKey = apiKey.use() !== null;
  const isDark = theme.use() === "dark";
  // As after loading a page: the next Tab goes to the start of the new view.
  useOnChange(`${place}/${isLocked}`, () => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  });
  useScrollPlace(main);
  return (
    <>
      <header class="top-bar">
        <a class="brand" href={href([])}>
          <img src={logo} alt="" />
          <span>Tabledrop</span>
        </a>
        <nav aria-label="Main">
          {SECTIONS.map((one, at) => (
            <a
              key={one.name}
              href={href(at === 0 ? [] : [one.name])}
              aria-current={one === section ? "page" : undefined}
            >
              <Icon name={one.icon} />
              {one.title}
            </a>
          ))}
        </nav>
        {hasKey && <Button kind="quiet" icon="key" label="Forget the API key" onClick={forgetKey} />}
        <Button
          kind="quiet"
          icon={isDark ? "sun" : "moon"}
          label={isDark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
      </header>
      <OutageBanner />
      <main ref={main} tabIndex={-1}>
        {isLocked ? <KeyPrompt /> : <View key={place} section={section} id={id} />}
      </main>
      {!isLocked && <DropTarget />}
    </>
  );
}

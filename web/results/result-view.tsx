import type { VNode } from "preact";
import { counted } from "../../table/errors.ts";
import type { TestResult } from "../../table/test-result.ts";
import { getResult } from "../http/results.ts";
import { searchTables, summariesOf, type TableSummary } from "../http/tables.ts";
import { DownloadMenu } from "../kit/download.tsx";
import { FactList } from "../kit/facts.tsx";
import { Icon } from "../kit/icon.tsx";
import { useLive } from "../kit/load.ts";
import { Heading, Tabs } from "../kit/page.tsx";
import { href, route } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { duration, shownName, When } from "../kit/text.tsx";
import { StatusBadge } from "./status.tsx";

const MOST_TABLES = 1000;

/** A result may name its tables, or a table its result. */
async function tablesOf({ id, dataTableIds }: TestResult, signal: AbortSignal): Promise<TableSummary[]> {
  const [named, { tables }] = await Promise.all([
    summariesOf(dataTableIds, signal),
    searchTables({ filter: "testResultId == @0", substitutions: [id], take: MOST_TABLES }, signal),
  ]);
  return [...named.values(), ...tables.filter((table) => !named.has(table.id))];
}

function DataTables({ result }: { result: TestResult }): VNode {
  return (
    <Loaded from={useLive((signal) => tablesOf(result, signal), [result.id, result.dataTableIds])}>
      {(tables) =>
        tables.length === 0 ? (
          <div class="card">
            <Empty icon="table" title="This result has no tables" />
          </div>
        ) : (
          <ul class="card" aria-label="Data tables">
            {tables.map(({ id, name, rowCount, columnCount }) => (
              <li key={id} class="entry">
                <Icon name="table" />
                <div class="entry-text">
                  <a href={href(["tables", id])}>{shownName(name)}</a>
                  <p class="facts">
                    <span>{counted(rowCount, "row")}</span>
                    <span>{counted(columnCount, "column")}</span>
                  </p>
                </div>
                <a class="button" href={href(["tables", id])}>
                  Open
                </a>
                <DownloadMenu
                  name={name}
                  source={{ table: id }}
                  about={`All ${counted(rowCount, "row")}, undecimated.`}
                />
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

function Overview({ result }: { result: TestResult }): VNode {
  const { totalTimeInSeconds: seconds, keywords } = result;
  return (
    <section class="card padded">
      <FactList
        facts={[
          ["Serial number", result.serialNumber],
          ["Part number", result.partNumber],
          ["Program", result.programName],
          ["Started", <When key="started" time={result.startedAt} />],
          ["Took", seconds === undefined ? undefined : duration(seconds * 1000)],
          ["Operator", result.operator],
          ["Host", result.hostName],
          ["System", result.systemId],
          ["Keywords", keywords.join(", ") || undefined],
        ]}
      />
      {Object.keys(result.properties).length > 0 && (
        <>
          <h2>Properties</h2>
          <FactList facts={Object.entries(result.properties)} />
        </>
      )}
    </section>
  );
}

export function ResultView({ id }: { id: string }): VNode {
  const showsTables = route.use().path[2] === "tables";
  const tabs = [
    { title: "Overview", url: href(["results", id]), isOpen: !showsTables },
    { title: "Data Tables", url: href(["results", id, "tables"]), isOpen: showsTables },
  ];
  const loading = useLive((signal) => getResult(id, signal), id);
  return (
    <div class="view">
      <Loaded from={loading} missing={<Empty icon="result" title="There is no such test result" />}>
        {(result) => (
          <>
            <Heading
              title={result.serialNumber || result.programName}
              parent={{ title: "Test results", path: ["results"] }}
              about={
                <>
                  <StatusBadge status={result.status} />
                  {result.partNumber && <span>{result.partNumber}</span>}
                  <span>{result.programName}</span>
                </>
              }
            />
            <div class="tab-bar">
              <Tabs label="Views of the result" tabs={tabs} />
            </div>
            {showsTables ? <DataTables result={result} /> : <Overview result={result} />}
          </>
        )}
      </Loaded>
    </div>
  );
}

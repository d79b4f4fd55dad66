import type { VNode } from "preact";
import type { ResultQuery } from "../../api/page/types.ts";
import { STATUS_TYPES, type TestResult } from "../../table/test-result.ts";
import { searchResults } from "../http/results.ts";
import { Select } from "../kit/fields.tsx";
import { type ListColumn, ListTable } from "../kit/list-table.tsx";
import { useLive } from "../kit/load.ts";
import { Heading, Pager, pageToken, SearchBox } from "../kit/page.tsx";
import { href, route, setParams } from "../kit/route.ts";
import { Empty, Loaded } from "../kit/states.tsx";
import { When } from "../kit/text.tsx";
import { StatusBadge, titleOf } from "./status.tsx";

const PAGE_SIZE = 50;

/** Each parameter of the URL, and its test. */
const TESTS = {
  serial: "serialNumber.ToLower().Contains(@0.ToLower())",
  part: "partNumber.ToLower().Contains(@1.ToLower())",
  status: "status.statusType == @2",
};

function searchIn(params: URLSearchParams): ResultQuery {
  const substitutions = Object.keys(TESTS).map((param) => params.get(param)?.trim() ?? "");
  const tests = Object.values(TESTS).filter((_, at) => substitutions[at] !== "");
  return { filter: tests.join(" and "), substitutions, take: PAGE_SIZE, continuationToken: pageToken(params) };
}

const COLUMNS: ListColumn<TestResult>[] = [
  { title: "Status", cell: ({ status }) => <StatusBadge status={status} /> },
  {
    title: "Serial number",
    isName: true,
    cell: ({ id, serialNumber }) => <a href={href(["results", id])}>{serialNumber || "No serial number"}</a>,
  },
  { title: "Part number", kind: "optional", cell: ({ partNumber }) => partNumber },
  { title: "Program", kind: "optional", cell: ({ programName }) => programName },
  { title: "Host", kind: "optional", cell: ({ hostName }) => hostName },
  { title: "Started", kind: "number", cellKind: "muted", cell: ({ startedAt }) => <When time={startedAt} /> },
];

const NONE_YET = (
  <Empty icon="result" title="No test results yet">
    <p>
      Each unit of a test report becomes one, as does each file of a routine with a <code>result</code>. A script can
      post them to <code>/nitestmonitor/v2/results</code>.
    </p>
  </Empty>
);

export function ResultList(): VNode {
  const { params } = route.use();
  const search = searchIn(params);
  const loading = useLive((signal) => searchResults(search, signal), search);
  const none = search.filter === "" ? NONE_YET : <Empty icon="search" title="No test result matches" />;
  return (
    <div class="view">
      <Heading title="Test results">
        <search class="toolbar">
          <SearchBox param="serial" label="Serial number" />
          <SearchBox param="part" label="Part number" />
          <Select
            aria-label="Status"
            value={params.get("status") ?? ""}
            choices={{ "": "Any status", ...Object.fromEntries(STATUS_TYPES.map((type) => [type, titleOf(type)])) }}
            onChange={(status) => setParams({ status, page: undefined })}
          />
        </search>
      </Heading>
      <Loaded from={loading}>
        {({ results, continuationToken }) => (
          <>
            <section class="card scrolling">
              {results.length > 0 ? <ListTable columns={COLUMNS} rows={results} /> : none}
            </section>
            <Pager next={continuationToken} />
          </>
        )}
      </Loaded>
    </div>
  );
}

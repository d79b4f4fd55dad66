import { setImmediate } from "node:timers/promises";
import type { FastifyReply } from "fastify";
import { z } from "zod";
import {
  type ListedTable,
  queryTables,
  TABLE_ORDERS,
  type TablePage,
  type TableQuery,
} from "../../service/tables/list.ts";
import type { Column } from "../../table/schema.ts";
import { HttpError } from "../common/errors.ts";
import { JSON_TYPE, sendChunks, signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import {
  continuationToken,
  linqFilter,
  nameAmong,
  niName,
  optional,
  queryCount,
  queryFlag,
  queryList,
} from "../common/schemas.ts";
import { BASE, wellFormedId } from "./ids.ts";
import { tableSchema } from "./schemas.ts";

const CHUNK_LENGTH = 1 << 17;

const { columns: columnList, ...tableFields } = tableSchema.shape;
/** The keys of a table and of a column, by their names in a projection. */
const TABLE_FIELDS = Object.fromEntries(Object.keys(tableFields).map((key) => [niName(key), key]));
const COLUMN_FIELDS = Object.fromEntries(
  Object.keys(columnList.element.shape).map((key) => [`COLUMN_${niName(key)}`, key]),
);

function picker(fields: Record<string, string>, projection: readonly string[]): (whole: object) => object {
  const keys = Object.entries(fields).flatMap(([name, key]) => (projection.includes(name) ? [key] : []));
  return (whole) => Object.fromEntries(keys.map((key) => [key, Reflect.get(whole, key)]));
}

function wholeJson({ columnsJson, ...table }: ListedTable): string {
  return `${JSON.stringify(table).slice(0, -1)},"columns":${columnsJson}}`;
}

function projector(projection: readonly string[]): (table: ListedTable) => string {
  const ofTable = picker(TABLE_FIELDS, projection);
  const ofColumn = picker(COLUMN_FIELDS, projection);
  const hasColumns = projection.some((name) => name in COLUMN_FIELDS);
  const hasCount = projection.includes("COLUMN_COUNT");
  return (table) => {
    const columns: Column[] = JSON.parse(table.columnsJson);
    return JSON.stringify({
      id: table.id,
      ...ofTable(table),
      ...(hasCount && { columnCount: columns.length }),
      ...(hasColumns && { columns: columns.map(ofColumn) }),
    });
  };
}

async function* pageChunks(
  { tables, continuationToken }: TablePage,
  jsonOf: (table: ListedTable) => string,
): AsyncGenerator<string> {
  let [text, separator] = ['{"tables":[', ""];
  for (const table of tables) {
    text += separator + jsonOf(table);
    separator = ",";
    if (text.length < CHUNK_LENGTH) continue;
    yield text;
    text = "";
    await setImmediate();
  }
  yield `${text}],"continuationToken":${JSON.stringify(continuationToken)}}`;
}

const response = { 200: z.object({ tables: z.array(tableSchema), continuationToken }) };

const listQuery = z.object({
  id: queryList.optional(),
  workspace: queryList.optional(),
  take: queryCount.optional(),
  orderBy: z.enum(TABLE_ORDERS).optional(),
  orderByDescending: queryFlag.optional(),
  continuationToken: z.string().optional(),
});

const tableQuery = linqFilter.extend({
  referenceTime: optional(z.string()),
  projection: optional(
    z.array(nameAmong([...Object.keys(TABLE_FIELDS), "COLUMN_COUNT", ...Object.keys(COLUMN_FIELDS)])),
  ).describe("Gives each table only its id and these fields."),
  take: optional(z.int().min(0)),
  orderBy: optional(nameAmong(TABLE_ORDERS)),
  orderByDescending: optional(z.boolean()),
  continuationToken: optional(z.string()),
});

export const listRoutes: RouteGroup = (app, service) => {
  async function sendPage(reply: FastifyReply, query: TableQuery, projection?: string[]): Promise<void> {
    const withColumns = projection?.some((name) => name.startsWith("COLUMN_"));
    const page = await queryTables(service, { ...query, withColumns }, signalOf(reply));
    await sendChunks(
      reply,
      { "content-type": JSON_TYPE },
      pageChunks(page, projection ? projector(projection) : wholeJson),
    );
  }

  app.get(
    `${BASE}/tables`,
    { schema: { summary: "List tables", querystring: listQuery, response } },
    async ({ query: { id, workspace, ...query } }, reply) =>
      sendPage(reply, { ...query, ids: id?.map(wellFormedId), workspaces: workspace }),
  );

  app.post(
    `${BASE}/query-tables`,
    { schema: { summary: "Find tables with a filter", body: tableQuery, response } },
    async ({ body: { projection, ...query } }, reply) => {
      const sortField = query.orderBy === "NUMBER_OF_ROWS" ? "ROW_COUNT" : query.orderBy;
      if (projection && sortField && !projection.includes(sortField)) {
        throw new HttpError(400, `The projection must include ${sortField}, which the tables are ordered by.`);
      }
      return sendPage(reply, query, projection);
    },
  );
};

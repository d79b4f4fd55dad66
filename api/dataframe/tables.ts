import { z } from "zod";
import { createTable, DEFAULT_WORKSPACE, deleteTableUnswept, modifyTable } from "../../service/tables/edit.ts";
import { findTable } from "../../service/tables/find.ts";
import { quote } from "../../table/errors.ts";
import { COLUMN_TYPES, DATA_TYPES } from "../../table/schema.ts";
import { deleteMany, deleteOne } from "../common/deleting.ts";
import { errorSchema, HttpError } from "../common/errors.ts";
import type { RouteGroup } from "../common/routes.ts";
import { label, labelOrNone, nothing, optional, properties, propertyChanges } from "../common/schemas.ts";
import { tryEach } from "../common/try-each.ts";
import { BASE, existingId, tableParams as params } from "./ids.ts";
import { tableSchema } from "./schemas.ts";

const MOST_TABLES = 10_000;

const definition = z.object({
  columns: z.array(
    z.object({
      name: label,
      dataType: z.enum(DATA_TYPES),
      columnType: optional(z.enum(COLUMN_TYPES)),
      properties: optional(properties),
    }),
  ),
  name: optional(labelOrNone),
  properties: optional(properties),
  testResultId: optional(labelOrNone),
  workspace: optional(labelOrNone),
});

const changes = {
  name: label.nullish(),
  workspace: label.nullish(),
  testResultId: label.nullish(),
  properties: propertyChanges.nullish(),
  metadataRevision: z.int().nullish(),
};
const patch = z.object({
  ...changes,
  columns: optional(z.array(z.object({ name: z.string(), properties: optional(propertyChanges) }))),
});
const modification = z.object({ id: z.string(), ...changes });
const ids = z.array(z.string());

export const tableRoutes: RouteGroup = (app, service) => {
  app.post(
    `${BASE}/tables`,
    { schema: { summary: "Create a table", body: definition, response: { 201: z.object({ id: z.string() }) } } },
    async ({ body }, reply) => reply.code(201).send({ id: await createTable(service, body) }),
  );

  app.get(
    `${BASE}/tables/:id`,
    { schema: { summary: "Get a table's metadata", params, response: { 200: tableSchema } } },
    async (request) => findTable(service, existingId(service, request.params.id)),
  );

  app.patch(
    `${BASE}/tables/:id`,
    { schema: { summary: "Modify a table's metadata", params, body: patch, response: { 204: nothing } } },
    async ({ params, body: { name, workspace, testResultId, properties, columns, metadataRevision } }, reply) => {
      const id = existingId(service, params.id);
      await modifyTable(service, id, {
        name: name === undefined ? undefined : name || id,
        workspace: workspace === undefined ? undefined : workspace || DEFAULT_WORKSPACE,
        testResultId: testResultId === undefined ? undefined : testResultId || null,
        properties: properties ?? undefined,
        columns: columns?.map(({ name, properties = {} }) => ({ name, properties })),
        metadataRevision: metadataRevision ?? undefined,
      });
      return reply.code(204).send();
    },
  );

  const remove = (id: string): Promise<void> => deleteTableUnswept(service, existingId(service, id));
  deleteOne(app, `${BASE}/tables/:id`, { summary: "Delete a table", remove });
  deleteMany(app, `${BASE}/delete-tables`, {
    summary: "Delete tables",
    remove,
    resourceType: "DataTable",
    listedAs: ["deletedTableIds", "failedTableIds"],
  });

  app.post(
    `${BASE}/modify-tables`,
    {
      schema: {
        summary: "Modify the metadata of several tables",
        body: z.object({ tables: z.array(modification).max(MOST_TABLES), replace: optional(z.boolean()) }),
        response: {
          204: nothing,
          200: z.object({ modifiedTableIds: ids, failedModifications: z.array(modification), error: errorSchema }),
        },
      },
    },
    async ({ body: { tables, replace } }, reply) => {
      const seen = new Set<string>();
      const twice = tables.find(({ id }) => seen.size === seen.add(id.toLowerCase()).size);
      if (twice) throw new HttpError(400, `The table ${quote(twice.id)} is listed twice. List each table once.`);
      const modify = async (entry: z.infer<typeof modification>): Promise<void> =>
        modifyTable(service, existingId(service, entry.id), {
          name: entry.name || undefined,
          workspace: entry.workspace || undefined,
          testResultId: entry.testResultId === "" ? null : (entry.testResultId ?? undefined),
          properties: entry.properties ?? undefined,
          replaceProperties: replace && Boolean(entry.properties),
          metadataRevision: entry.metadataRevision ?? undefined,
        });
      const { done, failed, error } = await tryEach("DataTable", tables, ({ id }) => id, modify);
      return error ? { modifiedTableIds: done, failedModifications: failed, error } : reply.code(204).send();
    },
  );
};

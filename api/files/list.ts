import { z } from "zod";
import { getFile, type ListedFile, queryFiles } from "../../service/files/files.ts";
import { signalOf } from "../common/replies.ts";
import type { RouteGroup } from "../common/routes.ts";
import { optional, properties, queryCount, queryFlag, queryList, time } from "../common/schemas.ts";
import { BASE, params } from "./files.ts";

const links = z.record(z.string(), z.object({ href: z.string() }));

const fileSchema = z.object({
  id: z.string(),
  created: time,
  properties,
  serviceGroup: z.string(),
  size: z.int().describe("-1 if it does not fit 32 bits."),
  size64: z.int(),
  workspace: z.string(),
});

const linkedFile = fileSchema.extend({ _links: links, metaDataRevision: z.int(), lastUpdatedTimestamp: time });
const fileList = z.object({ _links: links, availableFiles: z.array(linkedFile), totalCount: z.int() });

const foundFiles = z.object({
  availableFiles: z.array(fileSchema.extend({ updated: time })),
  totalCount: z.object({ value: z.int(), relation: z.enum(["eq", "gte"]) }),
});

const listQuery = z.object({
  id: queryList.optional(),
  skip: queryCount.optional(),
  take: queryCount.optional(),
  orderBy: z.enum(["created", "id", "size", "lastUpdatedTimestamp"]).default("created"),
  orderByDescending: queryFlag.default(false),
});

const linqQuery = z.object({
  filter: optional(z.string()).describe("In Dynamic LINQ."),
  skip: optional(z.int().min(0)),
  take: optional(z.int().min(0)),
  orderBy: optional(z.enum(["name", "created", "updated", "extension", "size", "workspace"])),
  orderByDescending: optional(z.boolean()),
});

function described({ id, created, properties, size, workspace }: ListedFile): z.infer<typeof fileSchema> {
  return {
    id,
    created,
    properties,
    serviceGroup: "Default",
    size: size < 2 ** 31 ? size : -1,
    size64: size,
    workspace,
  };
}

function withLinks(file: ListedFile): z.infer<typeof linkedFile> {
  const href = `${BASE}/files/${file.id}`;
  const _links = {
    self: { href },
    data: { href: `${href}/data` },
    delete: { href },
    updateMetadata: { href: `${href}/update-metadata` },
  };
  return { ...described(file), _links, metaDataRevision: file.revision, lastUpdatedTimestamp: file.updated };
}

export const fileListRoutes: RouteGroup = (app, service) => {
  app.get(
    `${BASE}/files`,
    { schema: { summary: "List files", querystring: listQuery, response: { 200: fileList } } },
    async ({ query: { id, skip, take, orderBy, orderByDescending } }, reply) => {
      const order = orderBy === "lastUpdatedTimestamp" ? "updated" : orderBy;
      const query = { ids: id, skip, take, orderBy: order, descending: orderByDescending } as const;
      const { files, totalCount } = await queryFiles(service, query, signalOf(reply));
      return { _links: { self: { href: `${BASE}/files` } }, availableFiles: files.map(withLinks), totalCount };
    },
  );

  app.get(
    `${BASE}/files/:id`,
    { schema: { summary: "Get a file's metadata", params, response: { 200: linkedFile } } },
    (request) => withLinks(getFile(service, request.params.id)),
  );

  app.post(
    `${BASE}/query-files-linq`,
    { schema: { summary: "Find files", body: linqQuery, response: { 200: foundFiles } } },
    async ({ body: { orderBy = "updated", orderByDescending = true, skip = 0, ...rest } }, reply) => {
      const query = { ...rest, skip, orderBy, descending: orderByDescending };
      const { files, totalCount } = await queryFiles(service, query, signalOf(reply));
      return {
        availableFiles: files.map((file) => ({ ...described(file), updated: file.updated })),
        totalCount: { value: files.length, relation: skip + files.length < totalCount ? "gte" : "eq" } as const,
      };
    },
  );
};

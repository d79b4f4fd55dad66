// Reads multipart uploads. Python gives every part a filename, so parts are told apart by their field names alone.
import multipart from "@fastify/multipart";
import type { FastifyContextConfig, FastifyRequest } from "fastify";
import { z } from "zod";
import { discardIncoming, type Incoming, receiveFile } from "../../service/files/incoming.ts";
import type { Upload } from "../../service/files/upload.ts";
import type { Service } from "../../service/service.ts";
import { HttpError } from "../common/errors.ts";
import type { App } from "../common/routes.ts";
import { properties } from "../common/schemas.ts";

const MOST_PARTS = 16;
const LONGEST_TEXT_PART = 1 << 20;
/** Without a time limit, a client that stops sending would leave a partial file open for ever. */
const STALLED_MS = 300_000;
const HOW_TO_SEND = 'Send multipart/form-data with a part named "file", as curl -F file=@data.csv does.';

export const fileName = z.string().min(1).max(1000);

const file = z.file().describe("The file. Its filename becomes the property Name.");
const metadata = z.string().describe("Properties, as a JSON object of strings.");
const id = z.string().regex(/^[0-9a-f]{24}$/i, "expected 24 hex digits");

function documenting(body: z.ZodType): FastifyContextConfig {
  return { documented: { consumes: ["multipart/form-data"], body } };
}

export const FILE_FORM = documenting(z.object({ file }));
export const UPLOAD_FORM = documenting(z.object({ file, metadata: metadata.optional(), id: id.optional() }));

export async function acceptForms(app: App): Promise<void> {
  await app.register(multipart, {
    isPartAFile: () => true,
    preservePath: true,
    fileHwm: 1 << 20,
    limits: { fileSize: Number.POSITIVE_INFINITY, parts: MOST_PARTS },
  });
}

/** Whatever goes wrong in reading the body is the client's doing. */
async function* fromClient<Item>(items: AsyncIterable<Item>): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    throw new HttpError(400, `The multipart body cannot be read: ${(error as Error).message}.`);
  }
}

async function textOf(name: string, chunks: AsyncIterable<Buffer>): Promise<string> {
  const held: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    length += chunk.length;
    if (length <= LONGEST_TEXT_PART) held.push(chunk);
    else throw new HttpError(413, `The part ${JSON.stringify(name)} is larger than 1 MiB. ${HOW_TO_SEND}`);
  }
  return Buffer.concat(held).toString();
}

/** Gives the part named `file` to `onFile` as it arrives, and returns the text of the others. */
export async function readForm(
  request: FastifyRequest,
  onFile: (chunks: AsyncIterable<Buffer>, filename: string) => Promise<void>,
): Promise<Map<string, string>> {
  if (!request.isMultipart()) throw new HttpError(400, `The request has no file. ${HOW_TO_SEND}`);
  const texts = new Map<string, string>();
  let hasFile = false;
  request.socket.setTimeout(STALLED_MS);
  try {
    for await (const part of fromClient(request.files())) {
      const chunks = fromClient<Buffer>(part.file);
      if (part.fieldname !== "file") texts.set(part.fieldname, await textOf(part.fieldname, chunks));
      else if (hasFile) throw new HttpError(400, "The request has two files. Send each in its own.");
      else await onFile(chunks, part.filename ?? "");
      hasFile ||= part.fieldname === "file";
    }
  } finally {
    request.raw.unpipe();
    request.socket.setTimeout(0);
  }
  if (!hasFile) throw new HttpError(400, `The request has no file. ${HOW_TO_SEND}`);
  return texts;
}

function checked<Value>(part: string, schema: z.ZodType<Value>, given: unknown): Value {
  const { data, error } = schema.safeParse(given);
  if (error) throw new HttpError(400, `${part}: ${error.issues[0].message.replace("Invalid input: ", "")}.`);
  return data;
}

function parsedMetadata(text: string | undefined): unknown {
  try {
    return JSON.parse(text || "{}") ?? {};
  } catch (error) {
    throw new HttpError(400, `metadata is not valid JSON: ${(error as Error).message}.`);
  }
}

/**
 * Keeps the folders in a name, since `files` and `pathFields` match them. Drops the parts, such as `..`, with which a
 * script that saves the file under this name would write outside its own folder.
 */
function withoutRoot(filename: string): string {
  const parts = filename.replace(/^[a-z]:(?=[\\/])/i, "").split(/[\\/]/);
  return parts.filter((part) => !["", ".", ".."].includes(part)).join("/");
}

/** Streams an upload to disk. The caller stores or discards it. Its job may begin meanwhile, unless `isPreview`. */
export async function readUpload(
  service: Service,
  request: FastifyRequest,
  { isPreview = false } = {},
): Promise<[Incoming, Upload]> {
  const bodyBytes = Number(request.headers["content-length"]) || undefined;
  let incoming: Incoming | undefined;
  let sentName = "";
  try {
    const texts = await readForm(request, async (chunks, filename) => {
      // Browsers, curl and Python escape a quotation mark so, and nothing else that a name can hold.
      sentName = withoutRoot(filename.replaceAll("%22", '"'));
      incoming = await receiveFile(service, sentName, chunks, isPreview ? undefined : bodyBytes);
    });
    const { Name = sentName, ...others } = checked("metadata", properties, parsedMetadata(texts.get("metadata")));
    if (Name === "") throw new HttpError(400, `The file has no name. ${HOW_TO_SEND}`);
    const chosenId = checked("id", id.optional(), texts.get("id") || undefined);
    return [
      incoming as Incoming,
      { name: checked("The file's name", fileName, Name), properties: others, id: chosenId },
    ];
  } catch (error) {
    if (incoming) await discardIncoming(service, incoming);
    throw error;
  }
}

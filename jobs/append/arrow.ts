import { CompressionType, setCompressionCodec, tableFromIPC } from "@uwdata/flechette";
import { ZSTDDecoder } from "zstddec";
import { nullVector } from "../../table/batch.ts";
import { UserError } from "../../table/errors.ts";
import { checkColumnCount } from "../../table/schema.ts";
import type { ByteSource } from "../formats/byte-source.ts";
import { SCHEMA } from "./arrow-head.ts";
import { type Message, messagesOf } from "./arrow-messages.ts";
import { arrowVector, batchTooLarge, MOST_UNPACKED_BYTES } from "./arrow-vectors.ts";
import type { NamedBatch } from "./named-batch.ts";

/** Small record batches are decoded together, because each decoding reads the schema and the dictionaries again. */
const LEAST_GROUP_BYTES = 1 << 18;
const EXACT = { useBigInt: true, useBigIntTimestamp: true, useDecimalInt: true };

const zstd = new ZSTDDecoder();
await zstd.init();

function refuseEncoding(): never {
  throw new Error("Arrow is only read.");
}

function decode(messages: readonly Message[]): NamedBatch[] {
  let unpacked = 0;
  setCompressionCodec(CompressionType.ZSTD, {
    encode: refuseEncoding,
    decode(bytes, length) {
      unpacked += length;
      if (length < 0 || unpacked > MOST_UNPACKED_BYTES) throw batchTooLarge();
      const whole = length === 0 ? new Uint8Array(0) : zstd.decode(bytes, length);
      if (whole.length !== length) throw new Error("a compressed buffer is damaged");
      return whole;
    },
  });
  const { schema, children } = tableFromIPC(
    messages.map(({ bytes }) => bytes),
    EXACT,
  );
  const columns = schema.fields;
  checkColumnCount(columns.length);
  const batches = (children[0]?.data ?? []).map(({ length }, at) => {
    if (children.some(({ data }) => data[at].length !== length)) throw new Error("its columns differ in length");
    const vectors = children.map(({ data }, position) => arrowVector(data[at], columns[position].name));
    return { rowCount: length, vectors };
  });
  // A stream with no rows still has names to check.
  if (batches.length === 0) batches.push({ rowCount: 0, vectors: columns.map(() => nullVector("STRING", 0)) });
  return batches.map((batch) => ({ columns, batch }));
}

function* groupsOf(body: ByteSource): Generator<Message[]> {
  /** The schema, and the dictionaries that hold so far. */
  let standing: Message[] = [];
  let group: Message[] = [];
  let room = LEAST_GROUP_BYTES;
  for (const message of messagesOf(body)) {
    if ((message.type === SCHEMA) !== (standing.length === 0)) throw new Error("it must have one schema, at its start");
    const { dictionary, bytes } = message;
    if (dictionary && !dictionary.isDelta) standing = standing.filter((each) => each.dictionary?.id !== dictionary.id);
    group.push(message);
    if (dictionary || message.type === SCHEMA) {
      standing.push(message);
      continue;
    }
    room -= bytes.length;
    if (room > 0) continue;
    yield group;
    group = [...standing];
    room = standing.reduce((sum, each) => sum + each.bytes.length, LEAST_GROUP_BYTES);
  }
  yield group;
}

/** Reads an Arrow IPC stream, a few record batches at a time. */
export function* arrowBatches(body: ByteSource): Generator<NamedBatch> {
  if (body.size === 0) {
    throw new UserError({
      problem: "The body is empty, as it is when a client repeats a stream that it has already sent",
      fix: "Check the table's rowCount, and send the rows again if they are not there.",
    });
  }
  try {
    for (const group of groupsOf(body)) yield* decode(group);
  } catch (error) {
    if (error instanceof UserError || "syscall" in (error as Error)) throw error;
    throw new UserError({
      problem: `The body cannot be read as an Arrow IPC stream: ${(error as Error).message}`,
      fix: "Send the stream format, not the file format, uncompressed or with ZSTD.",
    });
  }
}

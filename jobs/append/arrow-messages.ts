// Cuts an Arrow IPC stream into its messages, so that flechette, which reads whole inputs, can be given a few at a time.
import type { Body } from "./body.ts";

const CONTINUATION = -1;
const PREFIX_BYTES = 8;
/** More than a request may hold. */
const LONGEST_MESSAGE = 2 ** 29;

/** The values of Message.fbs's MessageHeader. */
export const [SCHEMA, DICTIONARY, RECORDS] = [1, 2, 3];

export interface Message {
  type: number;
  bytes: Uint8Array;
  dictionary?: { id: bigint; isDelta: boolean };
}

function viewOf(body: Body, count: number): DataView {
  const bytes = body.peek(count >= 0 && count <= LONGEST_MESSAGE ? count : 0);
  if (bytes.length !== count) throw new Error("it ends within a message");
  return new DataView(bytes.buffer, bytes.byteOffset, count);
}

/** Where the fields of the FlatBuffers table that `pointer` points to are, by number. A default value is at 0. */
function fieldsAt(view: DataView, pointer: number): (field: number) => number {
  const table = pointer + view.getUint32(pointer, true);
  const slots = table - view.getInt32(table, true);
  return (field) => {
    const slot = 4 + field * 2;
    const offset = slot < view.getUint16(slots, true) ? view.getUint16(slots + slot, true) : 0;
    return offset && table + offset;
  };
}

function readMessage(body: Body, headLength: number): Message {
  const head = viewOf(body, headLength);
  const long = (at: number): bigint => (at ? head.getBigInt64(at, true) : 0n);
  const [typeAt, headerAt, lengthAt] = [1, 2, 3].map(fieldsAt(head, PREFIX_BYTES));
  const type = head.getUint8(typeAt);
  const header = fieldsAt(head, headerAt);
  if (type === SCHEMA && header(0) && head.getInt16(header(0), true) !== 0) throw new Error("it is big-endian");
  if (long(lengthAt) < 0n) throw new Error("a message has a negative length");
  const { byteLength } = viewOf(body, headLength + Number(long(lengthAt)));
  // A copy is aligned for typed arrays.
  const bytes = new Uint8Array(body.peek(byteLength));
  body.at += byteLength;
  if (type !== DICTIONARY) return { type, bytes };
  return { type, bytes, dictionary: { id: long(header(0)), isDelta: header(2) > 0 && head.getUint8(header(2)) > 0 } };
}

export function* messagesOf(body: Body): Generator<Message> {
  while (body.peek(1).length > 0) {
    const prefix = viewOf(body, PREFIX_BYTES);
    if (prefix.getInt32(0, true) !== CONTINUATION) throw new Error("a message does not begin as a stream's do");
    const length = prefix.getUint32(4, true);
    if (length > 0) yield readMessage(body, PREFIX_BYTES + length);
    else if (body.peek(PREFIX_BYTES + 1).length > PREFIX_BYTES) throw new Error("more follows its end");
    else return;
  }
}

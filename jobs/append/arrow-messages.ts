// Cuts an Arrow IPC stream into its messages, so that flechette, which reads whole inputs, can be given a few at a time.
import { type Head, readHead } from "./arrow-head.ts";
import type { Body } from "./body.ts";

const CONTINUATION = -1;
const PREFIX_BYTES = 8;
const LONGEST_HEAD = 2 ** 24;
/** More than a request may hold. */
const LONGEST_MESSAGE = 2 ** 29;

export interface Message extends Head {
  bytes: Uint8Array;
}

function viewOf(body: Body, count: number, most: number): DataView {
  const bytes = body.peek(count <= most ? count : 0);
  if (bytes.length !== count) throw new Error("it ends within a message");
  return new DataView(bytes.buffer, bytes.byteOffset, count);
}

export function* messagesOf(body: Body): Generator<Message> {
  while (body.peek(1).length > 0) {
    const prefix = viewOf(body, PREFIX_BYTES, LONGEST_HEAD);
    if (prefix.getInt32(0, true) !== CONTINUATION) throw new Error("a message does not begin as a stream's do");
    const headLength = PREFIX_BYTES + prefix.getUint32(4, true);
    if (headLength === PREFIX_BYTES) {
      if (body.peek(PREFIX_BYTES + 1).length > PREFIX_BYTES) throw new Error("more follows its end");
      return;
    }
    const head = readHead(viewOf(body, headLength, LONGEST_HEAD), PREFIX_BYTES);
    const { byteLength } = viewOf(body, headLength + head.bodyLength, LONGEST_MESSAGE);
    const bytes = body.peek(byteLength);
    body.at += byteLength;
    yield { ...head, bytes };
  }
}

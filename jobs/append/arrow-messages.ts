// Cuts an Arrow IPC stream into its messages, so that flechette, which reads whole inputs, can be given a few at a time.

import type { ByteSource } from "../formats/byte-source.ts";
import { type Head, readHead } from "./arrow-head.ts";

const CONTINUATION = -1;
const PREFIX_BYTES = 8;
const LONGEST_HEAD = 2 ** 24;

export interface Message extends Head {
  bytes: Uint8Array;
}

function viewOf(body: ByteSource, start: number, count: number, most: number = Infinity): DataView {
  if (count > most || start + count > body.size) throw new Error("it ends within a message");
  return new DataView(body.bytesAt(start, count).buffer);
}

export function* messagesOf(body: ByteSource): Generator<Message> {
  for (let start = 0; start < body.size; ) {
    const prefix = viewOf(body, start, PREFIX_BYTES);
    if (prefix.getInt32(0, true) !== CONTINUATION) throw new Error("a message does not begin as a stream's do");
    const headLength = PREFIX_BYTES + prefix.getUint32(4, true);
    if (headLength === PREFIX_BYTES) {
      if (start + PREFIX_BYTES < body.size) throw new Error("more follows its end");
      return;
    }
    const head = readHead(viewOf(body, start, headLength, LONGEST_HEAD), PREFIX_BYTES);
    const bytes = new Uint8Array(viewOf(body, start, headLength + head.bodyLength).buffer);
    start += bytes.length;
    yield { ...head, bytes };
  }
}

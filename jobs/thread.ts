// Loaded ahead, so that the first file does not wait for it.
import "../storage/segments/writer.ts";

import { answer, type Call, type Reply } from "./calls.ts";

export default function answerAll(calls: Call[]): Promise<Reply[]> {
  return Promise.all(calls.map(answer));
}

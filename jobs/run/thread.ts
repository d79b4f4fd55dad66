// Loaded ahead, so that the first file does not wait for it.
import "../../storage/segments/writer.ts";

import type { Outcome } from "../../runtime/outcome.ts";
import { answer, type Call } from "./calls.ts";

export default function answerAll(calls: Call[]): Promise<Outcome[]> {
  return Promise.all(calls.map(answer));
}

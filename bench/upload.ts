// Times files through an upload beside the same files through a watched folder, and watches memory in a huge upload.
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import type { Uploaded } from "../api/v1/schemas.ts";
import { inputFiles } from "./inputs.ts";
import type { Conversion } from "./peers.ts";
import { startService } from "./service.ts";

const BOUNDARY = "------------------------d74496d66958873e";
/** A folder takes its files all at once, so the uploads overlap too. */
const CONNECTIONS = 32;
const cache = join(tmpdir(), "tabledrop-bench");

async function send(url: string, name: string, content: Uint8Array[]): Promise<Uploaded & { sentAt: number }> {
  const body = [
    Buffer.from(`--${BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="${name}"\r\n\r\n`),
    ...content,
    Buffer.from(`\r\n--${BOUNDARY}--\r\n`),
  ];
  // Browsers, curl and Python state the length too.
  const headers = {
    "content-type": `multipart/form-data; boundary=${BOUNDARY}`,
    "content-length": body.reduce((sum, { length }) => sum + length, 0),
  };
  const sending = request(url, { method: "POST", headers });
  const answer = new Promise((resolve) => sending.on("response", (response) => resolve(json(response))));
  await pipeline(body, sending);
  const sentAt = performance.now();
  return { ...((await answer) as Uploaded), sentAt };
}

/** `seconds` run from the first byte sent to the last table committed, and `afterSending` from the last byte. */
async function upload(url: string, files: readonly string[]): Promise<Conversion & { afterSending: number }> {
  // The same name and bytes again would not be read.
  const prefix = randomUUID();
  const queue = files.map((path) => ({ name: `${prefix}-${basename(path)}`, bytes: readFileSync(path) }));
  let [rows, lastSentAt] = [0, 0];
  const connection = async (): Promise<void> => {
    for (let file = queue.pop(); file; file = queue.pop()) {
      const { tables, sentAt } = await send(`${url}/api/v1/uploads`, file.name, [file.bytes]);
      for (const { rowCount } of tables) rows += rowCount;
      lastSentAt = Math.max(lastSentAt, sentAt);
    }
  };
  const start = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  const end = performance.now();
  return { seconds: (end - start) / 1000, afterSending: (end - lastSentAt) / 1000, rows };
}

async function compare(folder: string, input: string, runs: number): Promise<void> {
  const files = await inputFiles(cache, input, 1, 1);
  const [watching, listening] = [await startService(join(folder, "watched")), await startService(join(folder, "sent"))];
  let [dropped, whole, after] = [Infinity, Infinity, Infinity];
  try {
    // The first run of each is slow, as it warms up, and so is never the best.
    for (let run = 0; run <= runs; run++) {
      const [drop, sent] = [await watching.drop(files), await upload(listening.url, files)];
      if (sent.rows !== drop.rows) throw new Error(`The upload gave ${sent.rows} rows of ${drop.rows}.`);
      dropped = Math.min(dropped, drop.seconds);
      whole = Math.min(whole, sent.seconds);
      after = Math.min(after, sent.afterSending);
    }
    const against = (seconds: number): string => `${seconds.toFixed(3)} (${(seconds / dropped).toFixed(2)}×)`;
    // The folder's clock starts when the file is complete in it. Only for one file has an upload such a moment.
    console.log(
      `| ${input} | ${dropped.toFixed(3)} | ${against(whole)} | ${files.length === 1 ? against(after) : ""} |`,
    );
  } finally {
    await Promise.all([watching.stop(), listening.stop()]);
  }
}

async function watchMemory(folder: string): Promise<void> {
  const server = await startService(folder);
  // No reader takes these bytes, so only the upload costs memory.
  const megabyte = new Uint8Array(1e6);
  try {
    for (const count of [200, 2000]) {
      await send(`${server.url}/api/v1/uploads`, "zeros.bin", Array(count).fill(megabyte));
      console.log(`Peak memory after an upload of ${count} MB: ${Math.round((server.peakBytes() ?? NaN) / 1e6)} MB`);
    }
  } finally {
    await server.stop();
  }
}

const { values, positionals } = parseArgs({
  options: { runs: { type: "string", default: "3" } },
  allowPositionals: true,
});
mkdirSync(cache, { recursive: true });
console.log("| Input | Folder, seconds | Upload, from its first byte | From its last byte |\n|---|--:|--:|--:|");
for (const input of positionals.length > 0 ? positionals : ["long", "wide", "many", "xlsx", "memory"]) {
  const folder = mkdtempSync(join(cache, "run-"));
  try {
    await (input === "memory" ? watchMemory(folder) : compare(folder, input, Number(values.runs)));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

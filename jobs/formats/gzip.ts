import { createReadStream, createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip } from "node:zlib";
import { UserError } from "../../table/errors.ts";
import { MAX_FILE_BYTES, MAX_UNPACK_RATIO, UNPACKED_BYTES_AT_ANY_RATIO } from "../limits.ts";
import type { InputFile } from "./format.ts";

const CHUNK_BYTES = 1 << 20;

export async function gunzip(file: InputFile, to: string): Promise<void> {
  const unpacker = createGunzip({
    chunkSize: CHUNK_BYTES,
    finishFlush: file.growing ? constants.Z_SYNC_FLUSH : constants.Z_FINISH,
  });
  async function* limited(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    let size = 0;
    for await (const chunk of chunks) {
      size += chunk.length;
      if (
        size > MAX_FILE_BYTES ||
        size > Math.max(UNPACKED_BYTES_AT_ANY_RATIO, unpacker.bytesWritten * MAX_UNPACK_RATIO)
      ) {
        throw new UserError({
          kind: "too-large",
          problem: `The file unpacks to more than ${MAX_UNPACK_RATIO} times its size, or to more than ${MAX_FILE_BYTES / 2 ** 30} GB`,
          fix: "If it really holds data, unpack it yourself and split it.",
        });
      }
      yield chunk;
    }
  }
  try {
    await pipeline(
      createReadStream(file.path, { highWaterMark: CHUNK_BYTES }),
      unpacker,
      limited,
      createWriteStream(to, { highWaterMark: 4 * CHUNK_BYTES }),
    );
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    throw new UserError({
      problem: `The gzip file is damaged or cut short (${message})`,
      fix: "Copy or pack it again.",
    });
  }
}

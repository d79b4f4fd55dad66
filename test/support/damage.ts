import fc from "fast-check";
import { expect } from "vitest";
import { UserError } from "../../table/errors.ts";
import { read } from "./read.ts";
import { tries } from "./tries.ts";

const outcomeOf = (content) =>
  read(content).catch((error) => (error instanceof UserError ? undefined : Promise.reject(error)));
const dataOf = ({ tables }) => tables.map(({ data }) => data);

/** Cut anywhere from `least` bytes on, a file gives a user's error, a finding, or all its rows. */
export async function expectCutsNoticed(file: Buffer, least: number, runs = 200) {
  const whole = await read(file);
  const property = fc.asyncProperty(fc.noBias(fc.integer({ min: least, max: file.length - 1 })), async (length) => {
    const result = await outcomeOf(file.subarray(0, length));
    if (result?.findings.length === whole.findings.length) expect(dataOf(result)).toEqual(dataOf(whole));
  });
  await fc.assert(property, { numRuns: tries(runs) });
}

/** With some bytes changed, a file is read or gives a user's error. `check` gets what was read. */
export async function expectChangesSurvived(file: Buffer, least: number, runs = 400, check = (_result) => {}) {
  const change = fc.tuple(
    fc.noBias(fc.integer({ min: least, max: file.length - 1 })),
    fc.integer({ min: 1, max: 255 }),
  );
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 3 }), async (changes) => {
    const changed = Buffer.from(file);
    for (const [at, bits] of changes) changed[at] ^= bits;
    const result = await outcomeOf(changed);
    if (result) check(result);
  });
  await fc.assert(property, { numRuns: tries(runs) });
}

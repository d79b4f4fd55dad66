import { expect, onTestFinished, test, vi } from "vitest";
import { generate } from "../../bench/layout/generate.ts";
import { LANGUAGES } from "../../bench/layout/words.ts";
import { Lattice } from "../../jobs/layout/path.ts";
import { read } from "../support/read.ts";
import { tries } from "../support/tries.ts";

let stationCount = 0;

/** Precedents hold only under the same options, so options for a sheet that no file has make a station with none. */
function newStation() {
  const byPart = { [`sheet ${stationCount++}`]: {} };
  return async (text) => {
    const result = await read(text, { read: { byPart } });
    for (const { detected } of result.tables) delete detected.byPart;
    return result;
  };
}

/** What the file gives by itself, and after the other. Also whether the model was asked the second time. */
async function bothWays(earlier, text) {
  const alone = await newStation()(text);
  const readAtStation = newStation();
  await readAtStation(earlier);
  const search = vi.spyOn(Lattice.prototype, "cheapest");
  onTestFinished(() => search.mockRestore());
  search.mockClear();
  const after = await readAtStation(text);
  return { alone, after, isSearched: search.mock.calls.length > 0 };
}

const rows = (count, cell = (row) => row * 1.5) =>
  Array.from({ length: count }, (_, row) => `${row},${cell(row)}\n`).join("");
const unit = (serial, header, body) => `Serial: ${serial}\n\n${header}\n${body}`;

test.each([
  {
    why: "other values",
    text: unit(
      "B7",
      "t,v\ns,V",
      rows(60, (row) => -row),
    ),
    isSearched: false,
  },
  { why: "another unit", text: unit("A1", "t,v\ns,mV", rows(50)), isSearched: true },
  { why: "no units", text: unit("A1", "t,v", rows(50)), isSearched: true },
  { why: "an early end and a total", text: unit("A1", "t,v\ns,V", `${rows(4)}Total,9\n`), isSearched: true },
  { why: "a second table further down", text: unit("A1", "t,v\ns,V", `${rows(50)}\na,b,c\n1,2,3\n`), isSearched: true },
])("a file after one of its station reads as it does alone: $why", async ({ text, isSearched }) => {
  const { alone, after, ...rest } = await bothWays(unit("A1", "t,v\ns,V", rows(50)), text);
  expect([after, rest]).toEqual([alone, { isSearched }]);
});

const counts = (last) => `Part,Count,Mass\nA1,411,6.5\nB2,388,7.25\nC3,402,6.125\nD4,390,7.125\n${last}\n`;

test.each([
  [",1591,27.0", ",395,6.25"],
  [",395,6.25", ",1591,27.0"],
])("a last line with no label is judged by its own numbers: %s, then %s", async (earlier, last) => {
  const { alone, after } = await bothWays(counts(earlier), counts(last));
  expect(after).toEqual(alone);
  expect(after.tables[0].rowCount).toBe(last === ",395,6.25" ? 5 : 4);
});

test("generated files read the same after a sibling with other values", async () => {
  let spared = 0;
  for (let seed = 1; seed <= tries(40); seed++) {
    const { text } = generate(seed, LANGUAGES.english);
    const sibling = text.replace(/(?<=\d[.,]\d+)\d(?!\d)/g, (digit) => String((digit * 7 + seed) % 10));
    const { alone, after, isSearched } = await bothWays(sibling, text);
    expect(after, `seed ${seed}`).toEqual(alone);
    spared += Number(!isSearched);
  }
  expect(spared).toBeGreaterThan(2);
});

// Scores how well tables are found.
//
//   npm run bench:layout                      the files with known answers in ../shared, and generated ones
//   npm run bench:layout -- --answers FOLDER  a folder with an expected.json of its own
//   npm run bench:layout -- --check FOLDER    any files: lines of values that reached no typed row

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { JobResult } from "../../jobs/job.ts";
import { STATES } from "../../jobs/layout/path.ts";
import { type Answer, faultOf } from "./answers.ts";
import { checkFolder } from "./check.ts";
import { generate } from "./generate.ts";
import { LETTERS, lettersOf } from "./labels.ts";
import { emptyLexicon } from "./lexicon.ts";
import { preview, scratch } from "./read.ts";
import { LANGUAGES, type Language, scrambled } from "./words.ts";

/** The weights were fitted on lower seeds. */
const FIRST_SEED = 100_000;

const { values: flags } = parseArgs({
  options: {
    answers: { type: "string" },
    check: { type: "string" },
    files: { type: "string", default: "200" },
    misses: { type: "boolean" },
  },
});
const seeds = Array.from({ length: Number(flags.files) }, (_, at) => FIRST_SEED + at);

class Score {
  private right = 0;
  private silent = 0;
  private count = 0;

  add(name: string, result: JobResult | string, fault: string | undefined): void {
    // A refusal names its cause.
    const isTold =
      typeof result === "string" ||
      result.findings.some(({ options, message }) => options || /read\.(?:headerRow|delimiter)/.test(message));
    this.count++;
    if (fault === undefined) this.right++;
    else if (!isTold) this.silent++;
    if (fault !== undefined && flags.misses) console.log(`  ${name}: ${fault.slice(0, 150)}${isTold ? " (told)" : ""}`);
  }

  print(title: string): void {
    const share = ((100 * this.right) / this.count).toFixed(1);
    console.log(
      `${title.padEnd(44)} ${`${this.right} of ${this.count}`.padStart(12)} ${share.padStart(6)}%   ${this.silent} wrong with no doubt`,
    );
  }
}

async function scoreAnswers(folder: string, title: string, prefix = ""): Promise<void> {
  if (!existsSync(folder)) return console.log(`${title}: skipped, there is no ${folder}`);
  const answers: Answer[] = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  const score = new Score();
  for (const answer of answers.filter(({ file }) => file.startsWith(prefix))) {
    const result = await preview(join(folder, answer.file), Infinity);
    score.add(answer.file, result, typeof result === "string" ? result : faultOf(result, answer));
  }
  score.print(title);
}

/** The first line whose role is wrong in a way that changes a table. With `rowsOnly`, only a false row counts. */
function roleFault(result: JobResult | string, roles: string, rowsOnly = false): string | undefined {
  if (typeof result === "string") return result;
  const letterOf = lettersOf(roles);
  const coarse = (role: string): string => (["names", "units", "row"].includes(role) ? role : "other");
  for (const { from, to, role } of result.lines ?? []) {
    for (let line = from; line <= to && role !== "blank"; line++) {
      const want = STATES[LETTERS[letterOf(line) as keyof typeof LETTERS][0]].role;
      if (coarse(role) !== coarse(want) && (!rowsOnly || role === "row")) return `line ${line} is ${role}, not ${want}`;
    }
  }
  return undefined;
}

async function scoreGenerated(title: string, wordsOf: (seed: number) => Language, growth = 1): Promise<void> {
  const score = new Score();
  const path = join(scratch, "generated.txt");
  for (const seed of seeds) {
    const { text, roles } = generate(seed, wordsOf(seed), growth);
    writeFileSync(path, text);
    const result = await preview(path, 0);
    score.add(`seed ${seed}`, result, roleFault(result, roles));
  }
  score.print(title);
}

/** A watched file is read while it is being written, and must give no false row at any length. */
async function scoreBeginnings(): Promise<void> {
  const score = new Score();
  const path = join(scratch, "growing.txt");
  for (const seed of seeds.slice(0, seeds.length / 4)) {
    const { text, roles } = generate(seed, LANGUAGES.english);
    for (const { index } of text.matchAll(/\n/g)) {
      writeFileSync(path, text.slice(0, index + 1));
      const result = await preview(path, 0, true);
      score.add(`seed ${seed} up to ${index}`, result, roleFault(result, roles, true));
    }
  }
  score.print("generated, each beginning: no false row");
}

if (flags.check) await checkFolder(flags.check);
else if (flags.answers) await scoreAnswers(flags.answers, flags.answers);
else {
  const others = Object.values(LANGUAGES).slice(1);
  await scoreAnswers("../shared/layouts", "layouts");
  await scoreAnswers("../shared/corpus", "corpus");
  await scoreAnswers("../shared/cases", "cases", "layout/");
  await scoreGenerated("generated", () => LANGUAGES.english);
  await scoreGenerated("generated, translated", (seed) => others[seed % others.length]);
  await scoreGenerated("generated, words scrambled", (seed) => scrambled(LANGUAGES.english, seed));
  await scoreGenerated("generated, 100 times the rows", () => LANGUAGES.english, 100);
  await scoreBeginnings();
  emptyLexicon();
  await scoreAnswers("../shared/layouts", "layouts, with no lexicon");
  await scoreAnswers("../shared/corpus", "corpus, with no lexicon");
  await scoreAnswers("../shared/cases", "cases, with no lexicon", "layout/");
  await scoreGenerated("generated, with no lexicon", () => LANGUAGES.english);
}

// Fits jobs/layout/weights.ts.
//
//   npm run bench:layout:fit -- FOLDER [--mend [--real] [--wordless] | --validate] [--misses]
//
// FOLDER holds the real files of real.jsonl, each as OWNER/REPOSITORY/PATH. With --validate, each third of the
// repositories is first left out in turn, and scored. With --mend, the fit starts from the present weights and moves
// them only as far as the made-up files need, or with --real the real ones too, so others mostly keep their readings.
// --wordless also teaches the generated files without the lexicon, which moves the weights further.

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { featuresOf } from "../../jobs/layout/features.ts";
import { END, MODEL, STATE_NAMES } from "../../jobs/layout/path.ts";
import { shapeOf } from "../../jobs/layout/shapes.ts";
import { COLUMNS } from "../../jobs/layout/weights.ts";
import { FOLDS, gatherExamples } from "./examples.ts";
import { cheapestRight, judge, type Verdict } from "./judge.ts";
import { mend, reset, train } from "./train.ts";

const { values: flags, positionals } = parseArgs({
  options: {
    mend: { type: "boolean" },
    real: { type: "boolean" },
    wordless: { type: "boolean" },
    validate: { type: "boolean" },
    misses: { type: "boolean" },
  },
  allowPositionals: true,
});

function report(title: string, verdicts: readonly Verdict[]): void {
  const [right, wrong] = [verdicts.filter(({ miss }) => !miss), verdicts.filter(({ miss }) => miss)];
  if (flags.misses) for (const { miss } of wrong) console.log(`  ${miss}`);
  const [needless, told] = [right, wrong].map((own) => own.filter(({ isInDoubt }) => isInDoubt).length);
  console.log(`${title}: ${right.length} right, ${needless} of them in doubt; ${wrong.length} wrong, ${told} in doubt`);
}

function writeWeights(): void {
  const cell = (text: string | number): string => (typeof text === "number" ? text.toFixed(2) : text).padStart(6);
  const places = [...STATE_NAMES, "edge", "end"];
  const moves = MODEL.moves.slice(0, END).map((row, from) => {
    const allowed = row.flatMap((cost, to) => (cost < Infinity ? [`${places[to]}: ${cost}`] : []));
    return `  ${places[from]}: { ${allowed.join(", ")} },`;
  });
  const weights = [...MODEL.features].map(
    ([name, at]) => `  ${`${name}:`.padEnd(22)}[${[...MODEL.weights[at]].map(cell).join(",")}],`,
  );
  const text = `// Written by bench/layout/fit.ts. Each number is a cost, so a negative one speaks for a reading.

/** What a line pays to follow another. A move that is not listed cannot happen. \`edge\` lies between two tables. */
export const MOVES: Record<string, Record<string, number | undefined> | undefined> = {
${moves.join("\n")}
};

// biome-ignore format: these head the columns of the table below
export const COLUMNS = [
${" ".repeat(24)}${COLUMNS.map((name) => cell(`"${name}"`)).join(",")}] as const;

/** What each feature (features.ts) costs in each part of a table, and then what it adds to each blend. */
// biome-ignore format: a table
export const WEIGHTS: Record<string, number[]> = {
${weights.join("\n")}
};

/** What each blend costs in each part of a table. A blend whose features add up to less than zero costs nothing. */
// biome-ignore format: a table
export const BLENDS: number[][] = [
${MODEL.blends.map((row) => `${" ".repeat(24)}[${[...row].map(cell).join(",")}],`).join("\n")}
];
`;
  writeFileSync(new URL("../../../jobs/layout/weights.ts", import.meta.url), text);
}

const examples = await gatherExamples(positionals[0] ?? ".");

const present = { ...MODEL };
// The features are those that the code has now, and every number starts at zero.
const { lattice, dialect } = examples[0];
const names = featuresOf(lattice, 0, shapeOf(lattice.lines, dialect)).flatMap(Object.keys);
MODEL.features = new Map(names.map((name, at) => [name, at]));
reset(0);

// While all numbers are zero, a right reading costs something only if it goes against a rule. No weights could mend that.
const training = examples.filter((example) => {
  const isPossible = cheapestRight(example) && example.lattice.cost === 0;
  if (!isPossible && flags.misses) console.log(`  The rules forbid the roles of ${example.name}.`);
  return isPossible;
});
const unseen: Verdict[] = [];
for (let fold = 0; flags.validate && fold < FOLDS; fold++) {
  train(training.filter((example) => example.fold !== fold));
  unseen.push(...examples.filter((example) => example.fold === fold && example.kind === "real").map(judge));
}
if (flags.validate) report("real, from repositories that were left out", unseen);
if (flags.mend) {
  const weights = names.map((name, at) => present.weights[present.features.get(name) ?? -1] ?? MODEL.weights[at]);
  Object.assign(MODEL, { weights, blends: present.blends, moves: present.moves });
  mend(training, flags.real ?? false, flags.wordless ?? false);
} else train(training);
writeWeights();
for (const kind of ["generated", "made-up", "real"])
  report(kind, examples.filter((example) => example.kind === kind).map(judge));

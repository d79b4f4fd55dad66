// After changing an option, `npx vitest run test/config -u` writes both files again.
import { expect, test } from "vitest";
import { z } from "zod";
import { configSchema } from "../../config/schema.ts";
import { columnList } from "../../jobs/options.ts";
import { labels, STEPS } from "../../jobs/steps/list.ts";

type Shape = z.core.JSONSchema.JSONSchema;

const KINDS: Record<string, string> = { string: "text", boolean: "true or false", object: "map", null: "empty" };

const shapeOf = (schema: z.ZodType) => z.toJSONSchema(schema, { io: "input" }) as Shape;
const alternatives = (shape: Shape): Shape[] => shape.anyOf?.flatMap(alternatives) ?? [shape];

function kindOf(shape: Shape): string {
  const kinds = alternatives(shape).flatMap(({ type, enum: values, const: only }) => {
    if (values || only) return (values ?? [only]).map((value) => `\`${value}\``);
    return [type].flat().map((name) => (name === "array" ? "list" : (KINDS[String(name)] ?? name)));
  });
  return [...new Set(kinds)].join(", ");
}

function rowsOf(shape: Shape, prefix = ""): string[] {
  const options = alternatives(shape);
  return options.flatMap(({ properties = {}, required = [] }) =>
    Object.entries(properties as Record<string, Shape>).flatMap(([name, inner]) => {
      const fallback = typeof inner.default === "object" ? undefined : inner.default;
      const isRequired = required.includes(name) && prefix === "";
      const usual = fallback === undefined ? (isRequired ? "required" : "") : `\`${fallback}\``;
      const row = `| \`${prefix}${name}\` | ${kindOf(inner)} | ${usual} | ${inner.description} |`;
      return [row, ...rowsOf(inner, `${prefix}${name}.`)];
    }),
  );
}

function section(heading: string, intro: string, shape: Shape): string {
  return [heading, "", intro, "", "| Key | Value | Default | Meaning |", "|---|---|---|---|", ...rowsOf(shape)].join(
    "\n",
  );
}

const INTRODUCTION = `# Configuration

<!-- Generated from the zod schemas by \`npx vitest run test/config -u\`. -->

Tabledrop needs no config file. It reads \`./tabledrop.yaml\` if there is one, or the file given with \`--config\`. The whole file is checked, and a mistake is reported with its key and line. \`serve\` and workers [take a change](unattended.md#changing-the-config) while they run.

\`\`\`yaml
routines:
  - name: bench
    watch: ./inbox/bench
    files: "**/*.csv"
    read: { decimal: ",", timeZone: Europe/Berlin }
    steps:
      - pivot: { into: { volts: "ch*" }, nameColumn: channel }
    table: { append: true }
\`\`\`

Under that config, a file with the lines \`time;ch1;ch2\` and \`14.03.2026 10:30;3,31;3,29\` adds these rows to the table \`bench\`:

| row | time | channel | volts | source_file |
|--:|---|---|--:|---|
| 0 | 2026-03-14T09:30:00.000Z | ch1 | 3.31 | a.csv |
| 1 | 2026-03-14T09:30:00.000Z | ch2 | 3.29 | a.csv |

| | Rule |
|---|---|
| Paths | Are relative to the config file, and commands run in its folder. |
| Quotes | Names are taken as written: \`007\` and \`1.50\` need none. Text that begins with \`*\` or \`{\` does. |
| What wins over the file | \`--data\`, \`--port\`, \`TABLEDROP_REDIS_URL\`, \`TABLEDROP_API_KEY\` and \`TABLEDROP_READ_KEY\` |
| \`serve --watch DIR\` | Changes the folder of the only routine. Among several it changes the one named \`default\`, and adds it if need be. |
| Completion in an editor | Begin the file with \`# yaml-language-server: $schema=\` and the path of [config.schema.json](config.schema.json). |`;

test("docs/config.md is current", async () => {
  const top = shapeOf(configSchema);
  const routine = (top.properties as Record<string, Shape>).routines.items as Shape;
  const page = [
    INTRODUCTION,
    section("## Top level", "Every key is optional.", top),
    section("## Routines", "Each entry of `routines` says which files it takes and what becomes of them.", routine),
    section(
      "## Column lists",
      "`read.columns`, an entry of `schemas` and a layout file map each column's name to a type, or to these keys.",
      shapeOf(columnList).additionalProperties as Shape,
    ),
    section("## Steps", "Any step may have these keys. [steps.md](steps.md) shows each step at work.", shapeOf(labels)),
    ...STEPS.map(({ name, doc, options }) => section(`### ${name}`, doc, shapeOf(options))),
  ].join("\n\n");
  expect(page).not.toContain("undefined");
  await expect(`${page}\n`).toMatchFileSnapshot("../../docs/config.md");
});

test("docs/config.schema.json is current", async () => {
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../docs/config.schema.json");
});

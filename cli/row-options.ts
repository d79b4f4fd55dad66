import type { Command } from "commander";

export const TIME_ZONE_OPTION = [
  "--time-zone <zone>",
  "show times in a zone such as Europe/Berlin (default: UTC)",
] as const;

/** The options that `query` and `export` share. `queryOf` reads them. */
export function addRowOptions(command: Command): Command {
  const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  return command
    .argument("<table>", "an id, a name that only one table has, datasets.NAME or views.NAME")
    .option("--columns <names>", "the columns to read, with commas between (default: all)", collect)
    .option("--where <tests>", "keep the rows that pass: = != < <= > >= contains, not contains, is [not] null", collect)
    .option("--order-by <names>", 'the columns to sort by, such as "volts desc,time" (default: the INDEX)', collect)
    .option(...TIME_ZONE_OPTION);
}

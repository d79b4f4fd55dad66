// Prints a file of `key=value;key=value` lines as CSV. Tabledrop passes the file's path as the last argument.
import { readFileSync } from "node:fs";

const lines = readFileSync(process.argv[2], "utf8").trim().split(/\r?\n/);
const records = lines.map((line) => line.split(";").map((pair) => pair.split("=")));
console.log(records[0].map(([key]) => key).join());
for (const record of records) console.log(record.map(([, value]) => value).join());

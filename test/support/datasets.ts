import { listDatasets } from "../../service/datasets/datasets.ts";
import { ingest } from "../../service/runs/ingest.ts";
import { querySql } from "../../service/sql/query.ts";
import { findTable } from "../../service/tables/find.ts";
import { formatRow } from "../../table/format.ts";

/** Ingests the files one by one, in their order, and gives their runs. */
export async function drop(lab, files) {
  const runs = [];
  for (const [name, text] of Object.entries(files)) runs.push(await lab.ingest(name, text));
  return runs;
}

export async function dropAtOnce(lab, files) {
  for (const [name, text] of Object.entries(files)) lab.write(name, text);
  await ingest(lab.service, [lab.path("")]);
}

export function sizes(lab) {
  return Object.fromEntries(listDatasets(lab.service).map(({ name, tableCount }) => [name, tableCount]));
}

const BOOKKEEPING = ["row", "sourceFile", "sourceRun", "source_file", "table_id", "table_name"];

/** A table or a dataset as `name TYPE unit` for each column that a file gave, and then its rows. */
export async function contents(lab, reference) {
  const columns = findTable(lab.service, reference).columns.filter(({ name }) => !BOOKKEEPING.includes(name));
  const heading = columns.map(({ name, dataType, properties }) =>
    `${name} ${dataType} ${properties.unit ?? ""}`.trim(),
  );
  const names = columns.map(({ name }) => name);
  return [heading.join(), ...(await lab.rows(reference, names))];
}

export async function selected(lab, sql) {
  const { batches } = await querySql(lab.service, sql);
  return batches.flatMap((batch) => Array.from({ length: batch.rowCount }, (_, row) => formatRow(batch, row).join()));
}

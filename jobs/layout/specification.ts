import { hasDistinctCells } from "./blocks.ts";
import { givesLabelledUnits } from "./row-kinds.ts";
import { isValue, Look, type SampleRow } from "./sample.ts";
import { isLimitLabel } from "./vocabulary.ts";

const MOST_ROWS = 12;

/** Whether the row gives each column's limit or unit, behind a label that says so. */
function specifies(row: SampleRow | undefined): boolean {
  if (!row || row.filled < 2 || row.looks[row.first] !== Look.WORD) return false;
  return isLimitLabel(row.cells[row.first]) || givesLabelledUnits(row);
}

/** Whether a row among the limits is no reading: it has no values, or lacks the cell after its label, as they do. */
function mayAccompany(row: SampleRow, reading: SampleRow): boolean {
  if (row.looks[row.first] !== Look.WORD) return false;
  const lacksKey = !row.cells[row.first + 1] && Boolean(reading.cells[row.first + 1]);
  return lacksKey || !row.looks.some(isValue) || /^(?:nominal|target|typ)/i.test(row.cells[row.first]);
}

/**
 * The rows that testers and gauges put between the names and the readings: limits, units and whatever stands among
 * them. They are shaped like readings, so they are set aside before the table is sought.
 */
export function specificationRows(rows: readonly SampleRow[]): Set<SampleRow> {
  const found = new Set<SampleRow>();
  for (let end = 1; end < rows.length - 1; end++) {
    const last = rows[end];
    const reading = rows[end + 1];
    if (!specifies(last) || !reading.looks.some(isValue) || specifies(reading)) continue;
    for (let at = end - 1; at >= Math.max(0, end - MOST_ROWS) && !rows[at + 1].afterBlank; at--) {
      const row = rows[at];
      if (specifies(row)) continue;
      if (!row.looks.some(isValue) && hasDistinctCells(row) && row.filled >= Math.max(3, last.extent - 1)) {
        for (const between of rows.slice(at + 1, end + 1)) found.add(between);
        break;
      }
      if (!mayAccompany(row, reading)) break;
    }
  }
  return found;
}

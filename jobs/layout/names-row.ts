import { type Block, coverage, fitOf, hasDistinctCells, hasStrangeLabel, isFailedReading } from "./blocks.ts";
import { isNumericHeader } from "./numeric-header.ts";
import {
  givesLabelledUnits,
  givesTypes,
  isSetting,
  isTitleRow,
  keyIn,
  restates,
  tellingNames,
  tellingNamesOver,
  unitShare,
} from "./row-kinds.ts";
import { commentMarkOf, filledCells, isRule, isValue, Look, type Medium, rowKey, type SampleRow } from "./sample.ts";
import { isBanner, isNeverName, looksLikeUnit } from "./vocabulary.ts";

/** How many lines may stand between the names and the data: units, limits, settings and marks. */
export const FARTHEST_HEADER = 30;
/** A header may leave columns unnamed, but hardly more than half. */
const LEAST_COVERAGE = 0.45;
const ROWS_ABOVE_NUMERIC_HEADER = 5;

/** Finds which of the rows above a block of values names its columns. */
export class NamesSearch {
  private readonly rows: readonly SampleRow[];
  private readonly looks: readonly number[];
  private readonly medium: Medium;
  /** Where the last filled cell of a typical row is. */
  private readonly usualExtent: number;
  /** How many cells the widest row has, empty ones too. */
  private readonly width: number;
  private readonly usedColumns: number;
  /** The rows begin with a word, so a row of words may be one of them. */
  private readonly isLabelled: boolean;

  constructor(rows: readonly SampleRow[], block: Block, medium: Medium) {
    const used = block.looks.filter((look) => look !== Look.EMPTY);
    const extents = block.rows.map(({ extent }) => extent).sort((a, b) => a - b);
    this.rows = rows;
    this.looks = block.looks;
    this.medium = medium;
    this.usualExtent = extents[(extents.length - 1) >> 1];
    this.width = block.rows.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
    this.usedColumns = used.length;
    this.isLabelled = used[0] === Look.WORD;
  }

  /** Whether the row, taken by itself, could be the names. */
  canName(row: SampleRow): boolean {
    const { fits, misfits } = fitOf(row, this.looks);
    if (misfits <= fits && !(misfits === fits && misfits > 1)) return false;
    const isTitle = row.filled === 1 && this.usedColumns > 1 && this.looks[row.first] !== Look.EMPTY && row.first === 0;
    if (isTitle || coverage(row, this.looks) < LEAST_COVERAGE || isRule(row) || isSetting(row)) return false;
    if (isBanner(rowKey(row))) return false;
    if (row.looks.slice(this.looks.length + 1).some(isValue)) return false;
    // `ZONE I=40 F=POINT`
    if (this.medium === "spaced" && new Set(row.cells.map(keyIn).filter(Boolean)).size * 2 > row.filled) return false;
    // Any prose splits at spaces, so there the count of words must agree, but for a last column that is empty.
    const isProse = row.extent > this.looks.length + (row.looks.some(isValue) ? 0 : 1);
    return !(this.medium === "spaced" && isProse);
  }

  /** The names of `data`. They may be its first row, or one of the first. */
  find(data: readonly SampleRow[]): SampleRow | undefined {
    const { rows, looks } = this;
    const top = rows.indexOf(data[0]);
    const words = this.wordsAbove(top);
    const above: SampleRow | undefined = rows[top - 1];
    const isCorner = above !== undefined && hasStrangeLabel(above, looks) && fitOf(above, looks).fits > 0;
    const isWide = (row: SampleRow): boolean => coverage(row, looks) > 0.7 || row.first > 0;
    const numbers = isCorner ? above : data.slice(0, ROWS_ABOVE_NUMERIC_HEADER).find(isWide);
    if (!numbers || numbers === words) return words;
    if (words && this.standsUnder(numbers, words) && !(isCorner && isTitleRow(words, looks))) return words;
    if (isNumericHeader(numbers, data.slice(data.indexOf(numbers) + 1), looks)) return numbers;
    if (words || !isCorner) return words;
    // With no other header in sight, a word above a column of values is its name, whatever stands beside it.
    const isExact = coverage(above, looks) === 1 && above.extent === looks.length;
    return isExact && !isSetting(above) && !this.isAmongSettings(top - 1) ? above : undefined;
  }

  /** Whether nothing parts the row from names as wide as itself, or from their units. */
  private standsUnder(row: SampleRow, names: SampleRow): boolean {
    const below = this.rows.slice(this.rows.indexOf(names) + 1, this.rows.indexOf(row) + 1);
    return names.extent >= row.extent && below.every((line) => !line.afterBlank && (line.filled > 1 || isRule(line)));
  }

  /** The nearest row that can name the columns, or the one above it that it only adds to. */
  private wordsAbove(top: number): SampleRow | undefined {
    const { rows } = this;
    let nearest = top - 1;
    while (nearest >= 0 && top - nearest <= FARTHEST_HEADER && !this.canName(rows[nearest])) nearest--;
    if (nearest < 0 || top - nearest > FARTHEST_HEADER) return undefined;

    let best = nearest;
    for (let index = best - 1; index >= 0 && !rows[index + 1].afterBlank; index--) {
      const row = rows[index];
      if (this.yieldsTo(rows[best], index)) best = index;
      else if (this.canName(row) ? !this.isWeak(row) : !this.mayFollowNames(row)) break;
      else if (!this.isWeak(rows[best]) && !this.isLabelled) break;
    }
    best = this.namesOverUnits(best) ?? best;
    const isPair = rows[best].extent === 2 && this.isAmongSettings(best) && this.isInPreamble(best, top);
    const isNone =
      isPair || this.isInPreamble(nearest, top) || this.isTooNarrow(best, top) || this.isPlainComment(best, top);
    return isNone ? undefined : rows[best];
  }

  /** Whatever else a header says comes after its units, so the names stand directly above those. */
  private namesOverUnits(lowest: number): number | undefined {
    const { rows, looks } = this;
    for (let index = lowest; index > 0 && !rows[index].afterBlank && fitOf(rows[index], looks).fits === 0; index--) {
      const [above, row] = [rows[index - 1], rows[index]];
      if (row.filled < 3 || row.cells.length !== above.cells.length) return undefined;
      if (this.isUnits(row))
        return this.canName(above) && !this.isWeak(above) && index < lowest ? index - 1 : undefined;
    }
    return undefined;
  }

  private isUnits(row: SampleRow): boolean {
    return unitShare(row, this.looks) >= 0.5;
  }

  /** Whether the row is a poor set of names: units, `Avg,Avg,Smp`, `5s,15s,20d`, or a reading like `v1.2,N/A,N/A`. */
  private isWeak(row: SampleRow): boolean {
    if (this.isUnits(row) || givesTypes(row) || isFailedReading(row, this.looks)) return true;
    const words = row.looks.filter((look) => look === Look.WORD).length;
    const variety = new Set(filledCells(row)).size;
    return Math.min(words, variety) <= row.filled * 0.75 && tellingNames(row) * 2 < row.filled;
  }

  private mayFollowNames(row: SampleRow): boolean {
    return isRule(row) || (row.filled > 1 && (this.isLabelled || coverage(row, this.looks) === 1));
  }

  /** Whether the row at `index` is the names, and `lower` only stands under them. */
  private yieldsTo(lower: SampleRow, index: number): boolean {
    const { looks } = this;
    const upper = this.rows[index];
    if (upper.extent < Math.min(lower.extent, this.usualExtent) || coverage(upper, looks) < 0.5) return false;
    if (/^[^(]*(?:: |=)/.test(upper.cells[upper.first]) && commentMarkOf(upper.cells[0])) return false;
    if (!this.canName(upper)) return this.rows[index + 1] === lower && this.namesByUnits(index, lower);
    if (restates(lower, upper) || givesTypes(lower)) return true;
    // `Date,In,Out,Hours` reads as units, but under nothing that is plainly a name it is the names.
    if (/^(?:Date|Time)(?: [A-Z][a-z]+)+$/.test(rowKey(lower)) && tellingNames(upper) === 0) return false;
    // So is `t,V,A` under a title.
    const corner = lower.cells[upper.first] ?? "";
    const isLedByName = /^\p{L}/u.test(corner) && !looksLikeUnit(corner) && !givesLabelledUnits(lower);
    const mayBeNames = hasDistinctCells(lower) && (isLedByName || isNeverName(upper.cells[upper.first]));
    if (mayBeNames && isTitleRow(upper, looks)) return false;
    if (this.isUnits(lower)) return !this.isUnits(upper) || this.rows[index + 1] === lower;
    if (this.isWeak(lower)) return !this.isWeak(upper) && coverage(upper, looks) >= coverage(lower, looks);
    // Of two good rows, the upper may be a setting. It has to be as wide as the table, and plainly the better one.
    const telling = tellingNamesOver(lower, looks);
    const mayBeSetting = this.isLabelled ? telling > 0 : this.isAmongSettings(index) || isTitleRow(upper, looks);
    const isBetter = upper.filled > 2 && tellingNamesOver(upper, looks) > telling && !this.isWeak(upper);
    return isBetter && !mayBeSetting && upper.extent === lower.extent;
  }

  /** Channels are often numbered, as `101` or as `Force CH=2`. Right above units they are names all the same. */
  private namesByUnits(index: number, lower: SampleRow): boolean {
    const row = this.rows[index];
    const isNumbered = isSetting(row)
      ? row.filled > 2 && filledCells(row).every((cell) => /=\s*\d+$/.test(cell))
      : row.filled > 1 && row.looks.includes(Look.NUMBER);
    return isNumbered && this.isUnits(lower) && hasDistinctCells(row) && !this.isAmongSettings(index);
  }

  /** Whether the line above is as wide and begins with a word too, as in a list of keys and values. */
  private isAmongSettings(index: number): boolean {
    const [above, row] = [this.rows[index - 1], this.rows[index]];
    return index > 0 && !row.afterBlank && above.filled === row.filled && above.looks[above.first] === Look.WORD;
  }

  /** Whether the row is one comment among others: a sentence over a single column, or above more of the preamble. */
  private isPlainComment(index: number, top: number): boolean {
    const isComment = ({ cells }: SampleRow): boolean => commentMarkOf(cells[0]) !== undefined;
    const row = this.rows[index];
    if (!isComment(row)) return false;
    if (this.width === 1 && rowKey(row).split(" ").length > 4) return true;
    const between = this.rows.slice(index + 1, top);
    if (
      row.filled === 2 &&
      between.some((line) => line.filled === 1 && line.looks[0] === Look.WORD && !isComment(line))
    )
      return true;
    const gapAt = between.findIndex(({ afterBlank }) => afterBlank);
    return this.medium === "spaced" && gapAt >= 0 && between.slice(gapAt).filter(isComment).length > 2;
  }

  /** Whether more of the preamble stands between the row and the data, which then has no header. */
  private isInPreamble(index: number, top: number): boolean {
    const row = this.rows[index];
    // A remark may stand below a header. Where the row is a comment itself, one with values is a setting like it.
    const isRemark = (line: SampleRow): boolean =>
      commentMarkOf(line.cells[0]) !== undefined &&
      !(this.medium !== "spaced" && commentMarkOf(row.cells[0]) && line.looks.some(isValue));
    const between = this.rows
      .slice(index + 1, top)
      .filter((line) => hasStrangeLabel(line, this.looks) && !isRule(line) && !isRemark(line))
      .filter((line) => unitShare(line, this.looks) < 1);
    const isTagged = row.cells[0] === this.rows[index - 1]?.cells[0];
    if (this.medium === "spaced" && row.extent !== this.looks.length && (isTagged || between.length > 0)) return true;
    if (between.length === 0) return false;
    // A header is followed by one mark such as `[Data]` at most, and by rows as wide as itself.
    const isForeign = (line: SampleRow): boolean => line.filled < Math.min(3, row.filled);
    if (between.filter(isForeign).length > 1 || between.some((line) => line.extent > row.cells.length)) return true;
    // What is much wider than the data is a small table of its own.
    const isWider = (line: SampleRow): boolean => line.extent > this.width + 1;
    if (between.some((line) => !this.isUnits(line) && (isWider(line) || isWider(row)))) return true;
    if (row.filled > 2) return false;
    const pairs = between.filter((line) => line.filled === 2).length;
    return pairs > 1 || (this.isAmongSettings(index) && (pairs === 1 || tellingNames(row) === 0));
  }

  /**
   * Whether the row is no header since most rows overflow it. A plain line directly above them is the header all the
   * same, and they are bad rows: that is how decimal commas in a comma-separated file show.
   */
  private isTooNarrow(index: number, top: number): boolean {
    const row = this.rows[index];
    if (this.medium === "sheet" || row.cells.length >= this.usualExtent) return false;
    const isProse = this.medium === "spaced" && (index > 0 || row.filled < this.usualExtent - 1);
    if (row.looks.includes(Look.TIME) || row.cells.length * 2 < this.usualExtent) return true;
    return isProse || index < top - 1 || commentMarkOf(row.text ?? "") !== undefined || this.isAmongSettings(index);
  }
}

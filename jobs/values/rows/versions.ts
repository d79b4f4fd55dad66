const VERSION = /^\d{1,4}\.\d{1,3}$/;
const MOST_REMEMBERED = 10_000;

/** Watches the text cells of a sheet for `1.1` beside `1.10`, which as numbers would be one. */
export class Versions {
  private readonly spellings = new Map<number, Map<number, string>>();

  /** Whether the column has had this cell's number in another spelling. */
  isRespelled(position: number, text: string): boolean {
    const value = Number(text);
    if (!VERSION.test(text) || Number.isInteger(value)) return false;
    const known = this.spellings.get(position) ?? new Map<number, string>();
    this.spellings.set(position, known);
    if (!known.has(value) && known.size < MOST_REMEMBERED) known.set(value, text);
    return (known.get(value) ?? text) !== text;
  }
}

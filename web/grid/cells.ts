import type { Frame } from "../../table/stored.ts";

const BLOCK_COLUMNS = 32;
const MOST_BLOCKS = 32;
/** Blocks this near to what is in sight are fetched ahead. */
const MARGIN_IN_BLOCKS = 1 / 4;
/** A drag of the scroll bar passes many places that nobody wants to see. */
const JUMP_PAUSE_MS = 60;

/** Rows and columns by position, the ends excluded. */
export interface Area {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

/** What a grid shows. */
export interface Cells {
  /** Undefined until it is known. */
  readonly rowCount: number | undefined;
  /** Undefined while the cell is on its way. */
  at(row: number, column: number): string | null | undefined;
  /** Hears what is in sight. */
  show?(area: Area): void;
}

export function cellsOf({ data }: Frame): Cells {
  return { rowCount: data.length, at: (row, column) => data[row]?.[column] };
}

type ReadBlock = (block: Area, signal: AbortSignal) => Promise<{ frame: Frame; totalRowCount: number }>;

function* blockStarts(start: number, end: number, size: number): Generator<number> {
  for (let at = Math.floor(Math.max(0, start) / size) * size; at < end; at += size) yield at;
}

/** Cells that the server holds. They are fetched in blocks, and a block that goes out of sight is cancelled. */
export class RemoteCells implements Cells {
  rowCount: number | undefined;
  error: Error | undefined;
  readonly #columnCount: number;
  readonly #blockRows: number;
  readonly #read: ReadBlock;
  readonly #onChange: () => void;
  /** The one that was wanted longest ago is first. */
  readonly #blocks = new Map<string, { data: Frame["data"]; version: number }>();
  readonly #requests = new Map<string, AbortController>();
  #wanted = new Map<string, Area>();
  #version = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(columnCount: number, blockRows: number, read: ReadBlock, onChange: () => void) {
    this.#columnCount = columnCount;
    this.#blockRows = blockRows;
    this.#read = read;
    this.#onChange = onChange;
  }

  at(row: number, column: number): string | null | undefined {
    return this.#blocks.get(this.#keyOf(row, column))?.data[row % this.#blockRows]?.[column % BLOCK_COLUMNS];
  }

  show(area: Area): void {
    const before = this.#wanted;
    const [rowMargin, columnMargin] = [this.#blockRows * MARGIN_IN_BLOCKS, BLOCK_COLUMNS * MARGIN_IN_BLOCKS];
    const bottom = Math.max(1, Math.min(area.bottom + rowMargin, this.rowCount ?? 0));
    const right = Math.min(area.right + columnMargin, this.#columnCount);
    this.#wanted = new Map();
    for (const top of blockStarts(Math.min(area.top - rowMargin, bottom - 1), bottom, this.#blockRows)) {
      for (const left of blockStarts(area.left - columnMargin, right, BLOCK_COLUMNS)) {
        this.#wanted.set(this.#keyOf(top, left), {
          top,
          bottom: top + this.#blockRows,
          left,
          right: left + BLOCK_COLUMNS,
        });
      }
    }
    const kept = [...this.#wanted.keys()].filter((key) => before.has(key)).length;
    if (kept === before.size && kept === this.#wanted.size) return;
    this.#cancelUnwanted();
    if (kept > 0 || before.size === 0) this.#fetchWanted();
    else this.#timer = setTimeout(() => this.#fetchWanted(), JUMP_PAUSE_MS);
  }

  /** Fetches what is in sight again. It stays in sight meanwhile. */
  refresh(): void {
    this.#version++;
    this.error = undefined;
    for (const key of this.#blocks.keys()) if (!this.#wanted.has(key)) this.#blocks.delete(key);
    this.#fetchWanted();
    this.#onChange();
  }

  /** After an outage. A request of that time may never be answered. */
  reconnect(): void {
    for (const request of this.#requests.values()) request.abort();
    this.#requests.clear();
    this.refresh();
  }

  close(): void {
    this.#wanted.clear();
    this.#cancelUnwanted();
  }

  #keyOf(row: number, column: number): string {
    return `${Math.floor(row / this.#blockRows)},${Math.floor(column / BLOCK_COLUMNS)}`;
  }

  #cancelUnwanted(): void {
    clearTimeout(this.#timer);
    for (const [key, request] of this.#requests) {
      if (this.#wanted.has(key)) continue;
      request.abort();
      this.#requests.delete(key);
    }
  }

  #fetchWanted(): void {
    for (const [key, area] of this.#wanted) {
      const block = this.#blocks.get(key);
      if (block && this.#blocks.delete(key)) this.#blocks.set(key, block);
      if (block?.version !== this.#version && !this.#requests.has(key)) this.#fetch(key, area);
    }
    for (const key of this.#blocks.keys()) if (this.#blocks.size > MOST_BLOCKS) this.#blocks.delete(key);
  }

  async #fetch(key: string, area: Area): Promise<void> {
    const request = new AbortController();
    const version = this.#version;
    this.#requests.set(key, request);
    const answer = await this.#read(area, request.signal).catch((error: Error) => error);
    if (request.signal.aborted) return;
    this.#requests.delete(key);
    if (answer instanceof Error) {
      this.error = answer;
    } else {
      this.#blocks.set(key, { data: answer.frame.data, version });
      this.rowCount = answer.totalRowCount;
      if (version !== this.#version) this.#fetchWanted();
    }
    this.#onChange();
  }
}

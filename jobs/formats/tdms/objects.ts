import { Instant } from "./scalars.ts";
import type { Series } from "./series.ts";
import type { RawType } from "./types.ts";

/** A property, as users see it and, where it is a number or a time, as it is computed with. */
export interface Property {
  text: string;
  value?: number | Instant;
}

export type PropertyMap = Map<string, Property>;

/** The id of an ordinary channel's only series, and the name by which a scale asks for it. */
export const RAW_INPUT = 0xffffffff;

/** How a channel lays out its values in each chunk of a segment. */
export interface RawIndex {
  count: number;
  /** For an ordinary channel, the bytes that they take. */
  bytes: number;
  /** For DAQmx, the width of a row of each buffer. */
  widths?: number[];
  /** One for an ordinary channel. DAQmx has one for each input of the scaling, at an offset in a buffer's rows. */
  lanes: { series: Series; buffer: number; offset: number }[];
}

/** A waveform's timing, from the sample at `row` on. */
export interface Timing {
  row: number;
  increment: number;
  offset: number;
  start?: Instant;
}

export interface Channel {
  name: string;
  properties: PropertyMap;
  /** By scale id. */
  series: Map<number, Series>;
  index?: RawIndex;
  /** Each timing under which samples were written. */
  timings: Timing[];
  /** Its waveform properties have changed since its last samples were written. */
  retimed: boolean;
}

export interface Group {
  name: string;
  properties: PropertyMap;
  channels: Map<string, Channel>;
}

export interface Objects {
  properties: PropertyMap;
  groups: Map<string, Group>;
}

export function numberOf(properties: PropertyMap, name: string): number | undefined {
  const value = properties.get(name)?.value;
  return typeof value === "number" ? value : undefined;
}

export function lengthOf({ series }: Channel): number {
  return Math.max(0, ...Array.from(series.values(), ({ length }) => length));
}

export function isNumeric({ kind }: RawType): boolean {
  return kind === "number" || kind === "line" || kind === "extended";
}

/** The timing that a channel's properties give now, if it is a waveform. */
export function timingOf({ properties }: Channel, row: number): Timing | undefined {
  const increment = numberOf(properties, "wf_increment") ?? 0;
  const offset = numberOf(properties, "wf_start_offset") ?? 0;
  if (increment === 0 || !Number.isFinite(increment + offset)) return undefined;
  const start = properties.get("wf_start_time")?.value;
  return { row, increment, offset, start: start instanceof Instant ? start : undefined };
}

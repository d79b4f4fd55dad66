import { GENERATED } from "../../../table/schema.ts";
import { EPOCH_1904, isInCalendar, nanosecondField, timeVectors } from "../calendar.ts";
import type { Columns } from "./columns.ts";
import { type Channel, lengthOf, type Timing, timingOf } from "./objects.ts";

/** A waveform with no clock starts at, or counts on from, the first moment of 1904. */
const FIRST_REAL_START = Date.UTC(1910, 0, 1);
const SECONDS = /^(|s|secs?|seconds?)$/i;

/** What a waveform's samples are measured along. Channels with equal axes share a column. */
export interface Axis {
  name: string;
  unit: string;
  timings: Timing[];
}

export function axisOf(channel: Channel): Axis | undefined {
  // Some writers set the timing only when they close the file. It then holds for all samples, unless those were
  // written under several timings, in which case nothing says which one it replaces.
  const latest = channel.retimed && channel.timings.length <= 1 ? timingOf(channel, 0) : undefined;
  const written = latest ? [latest] : channel.timings;
  if (written.length === 0 || lengthOf(channel) === 0) return undefined;
  const timings = [written[0]];
  for (let at = 1; at < written.length; at++) {
    const [before, timing, { row, offset, increment }] = [written[at - 1], written[at], timings[at - 1]];
    // A new rate with no new start goes on from where the old rate had got to.
    const goesOn = String(timing.start) === String(before.start) && timing.offset === before.offset;
    timings.push(goesOn ? { ...timing, offset: offset + (timing.row - row) * increment } : timing);
  }
  const unit = channel.properties.get("wf_xunit_string")?.text.trim() ?? "";
  const name = channel.properties.get("wf_xname")?.text.trim() ?? "";
  const isTime = SECONDS.test(unit) && (unit !== "" || !/freq/i.test(name));
  return isTime ? { name: "time", unit: "s", timings } : { name: name || "x", unit, timings };
}

/** Seconds as whole milliseconds and the nanoseconds left, without the error of their binary fraction. */
function split(seconds: number): [milliseconds: number, nanoseconds: number] {
  const exact = seconds * 1e9;
  const nanoseconds = Math.abs(exact - Math.round(exact)) <= Math.abs(exact) * 1e-15 ? Math.round(exact) : exact;
  const milliseconds = Math.floor(nanoseconds / 1e6);
  return [milliseconds, nanoseconds - milliseconds * 1e6];
}

/** Writes the times of the rows `from` to `to`, from `at` on. */
function fillTimes(timing: Timing, from: number, to: number, times: Float64Array, rest: Int32Array, at: number): void {
  const [stepMs, stepNs] = split(timing.increment);
  const [offsetMs, offsetNs] = split(timing.offset);
  const startMs = (timing.start?.milliseconds ?? 0) + offsetMs;
  const startNs = (timing.start?.nanoseconds ?? 0) + offsetNs;
  for (let sample = from - timing.row, out = at; sample < to - timing.row; sample++, out++) {
    const nanoseconds = Math.floor(startNs + sample * stepNs + 0.5);
    const carried = Math.floor(nanoseconds / 1e6);
    times[out] = startMs + sample * stepMs + carried;
    rest[out] = nanoseconds - carried * 1e6;
  }
}

function fillOffsets(timing: Timing, from: number, to: number, values: Float64Array, at: number): void {
  const { increment, offset, start, row } = timing;
  const isCounted = start !== undefined && start.milliseconds > EPOCH_1904 && start.milliseconds < FIRST_REAL_START;
  const first = offset + (isCounted ? (start.milliseconds - EPOCH_1904) / 1e3 + start.nanoseconds / 1e9 : 0);
  // 3 / 10 is 0.3, where 3 * 0.1 is not.
  const rate = Math.round(1 / increment);
  const divides = 1 / rate === increment;
  for (let sample = from - row, out = at; sample < to - row; sample++, out++) {
    values[out] = first + (divides ? sample / rate : sample * increment);
  }
}

/** The generated column of an axis: times where it has a real start, and otherwise offsets in its unit. */
export function axisColumns({ unit, timings }: Axis, name: string, length: number): Columns {
  const endOf = (at: number): number => (at + 1 < timings.length ? timings[at + 1].row : length);
  function eachStretch(row: number, count: number, visit: (timing: Timing, from: number, to: number) => void): void {
    let at = 0;
    for (let high = timings.length - 1; at < high; ) {
      const middle = (at + high + 1) >> 1;
      if (timings[middle].row <= row) at = middle;
      else high = middle - 1;
    }
    for (; at < timings.length && timings[at].row < row + count; at++) {
      visit(timings[at], Math.max(row, timings[at].row), Math.min(row + count, endOf(at)));
    }
  }

  let isAbsolute = unit === "s";
  let withNanoseconds = false;
  const [time, rest] = [new Float64Array(1), new Int32Array(1)];
  eachStretch(0, length, (timing, from, to) => {
    if ((timing.start?.milliseconds ?? EPOCH_1904) < FIRST_REAL_START) isAbsolute = false;
    for (const row of [from, from + 1, to - 1].filter((row) => row >= from && row < to)) {
      fillTimes(timing, row, row + 1, time, rest, 0);
      if (!isInCalendar(time[0])) isAbsolute = false;
      if (rest[0] !== 0) withNanoseconds = true;
    }
  });

  if (!isAbsolute) {
    return {
      fields: [{ name, dataType: "FLOAT64", properties: unit === "" ? { ...GENERATED } : { ...GENERATED, unit } }],
      length,
      inputs: [],
      vectors: (_, row, count) => {
        const values = new Float64Array(count);
        eachStretch(row, count, (timing, from, to) => fillOffsets(timing, from, to, values, from - row));
        return [{ dataType: "FLOAT64", values }];
      },
    };
  }
  const field = { name, dataType: "TIMESTAMP", properties: { ...GENERATED } } as const;
  return {
    fields: withNanoseconds ? [field, nanosecondField(name)] : [field],
    length,
    inputs: [],
    vectors: (_, row, count) => {
      const [times, nanoseconds] = [new Float64Array(count), new Int32Array(count)];
      eachStretch(row, count, (timing, from, to) => fillTimes(timing, from, to, times, nanoseconds, from - row));
      return timeVectors(times, nanoseconds, withNanoseconds);
    },
  };
}

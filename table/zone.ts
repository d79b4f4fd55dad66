/** A change of a zone's offset. All are in milliseconds. */
export interface Shift {
  at: number;
  before: number;
  after: number;
}

const DAY_MS = 86_400_000;
const LATEST_MS = 8.64e15;
const OFFSET = /(?:^|\b(?:UTC|GMT) ?)([+\-−])(\d\d?)(?::?(\d\d))?(?!\d)/i;
const UTC = /(?<![a-z])(?:UTC|GMT)(?![a-z]| ?[+\-−]\d)/i;
const NAMED_ZONE = /\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Pacific|US)\/[A-Z][\w/]+/;
const ABBREVIATION = /\b(?:[ECMP][SD]T|[CEW]ES?T|MES?Z|BST|JST|IST|KST|AE[SD]T)\b/;

function fixedOffset(name: string): number | undefined {
  const match = OFFSET.exec(name);
  if (!match) return /^(?:UTC|GMT)$/i.test(name) ? 0 : undefined;
  return (match[1] === "+" ? 60_000 : -60_000) * (Number(match[2]) * 60 + Number(match[3] ?? 0));
}

/** Intl's list of zones lacks many names that it accepts, such as `Asia/Kolkata` and `US/Eastern`. */
function isKnownZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** Whether a user may give this as a zone: a name such as `Europe/Berlin`, or an offset such as `UTC+01:00`. */
export function isTimeZone(name: string): boolean {
  return /^(?:UTC|GMT)?[+-](?:0?\d|1[0-4])(?::[0-5]\d)?$/i.test(name) || isKnownZone(name);
}

/** The zone that a column's name or unit gives, as in `Date Time, GMT-04:00`. */
export function zoneInName(name: string): string | undefined {
  const offset = OFFSET.exec(` ${name.replaceAll("_", " ")}`)?.[0];
  const named = NAMED_ZONE.exec(name)?.[0];
  return offset ?? (UTC.test(name) ? "UTC" : named && isKnownZone(named) ? named : undefined);
}

/** Whether a text speaks of a time zone other than UTC. */
export function mentionsZone(text: string): boolean {
  if (fixedOffset(` ${text}`) || NAMED_ZONE.test(text) || ABBREVIATION.test(text)) return true;
  return /time[ _]?zone|zeitzone|utc[ _]?offset|^tz\b/i.test(text) && !UTC.test(text.replace(/utc[ _]?offset/i, ""));
}

/** Whether the zone's clocks ever change, so that its times must be read in order. */
export function hasShifts(name: string): boolean {
  return fixedOffset(name) === undefined;
}

/** Intl tells an offset only as text: `GMT+01:00`, or with seconds before a place had standard time. */
function offsetsOf(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  return (time) => {
    if (Number.isNaN(time)) return time;
    const text = format.format(Math.max(-LATEST_MS, Math.min(LATEST_MS, time)));
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+\-−])(\d\d):(\d\d)(?::(\d\d))?/.exec(text) ?? [];
    return (sign === "+" || !sign ? 1000 : -1000) * ((+hours * 60 + +minutes) * 60 + +seconds);
  };
}

/** Turns the times of a zone's wall clocks into UTC. */
export class Zone {
  readonly name: string;
  private readonly offsetAt: (time: number) => number;
  private readonly days = new Map<number, Shift>();
  private day = Number.NaN;
  private shift: Shift = { at: 0, before: 0, after: 0 };

  constructor(name: string, offsetAt: (time: number) => number) {
    this.name = name;
    this.offsetAt = offsetAt;
  }

  static named(name: string): Zone {
    // The time zone database has its signs the other way round: `Etc/GMT+1` is an hour behind UTC.
    const offset = /^Etc\//i.test(name) ? undefined : fixedOffset(name);
    if (offset !== undefined) return new Zone(name, () => offset);
    return new Zone(name, offsetsOf(name));
  }

  /** NaN for a time that the clocks skipped or showed twice. */
  toUtc(wall: number): number {
    const { at, before, after } = this.shiftNear(wall);
    if (wall < at + Math.min(before, after)) return wall - before;
    return wall >= at + Math.max(before, after) ? wall - after : Number.NaN;
  }

  toWall(utc: number): number {
    if (Number.isNaN(utc)) return utc;
    const { at, before, after } = this.shiftNear(utc);
    return utc + (utc < at ? before : after);
  }

  /** The shift within a day of that time. If there is none, `before` equals `after`. */
  shiftNear(wall: number): Shift {
    const day = Math.floor(wall / DAY_MS);
    if (day !== this.day) {
      this.day = day;
      this.shift = this.days.get(day) ?? this.findShift((day - 1) * DAY_MS, (day + 2) * DAY_MS);
      this.days.set(day, this.shift);
    }
    return this.shift;
  }

  private findShift(from: number, to: number): Shift {
    const before = this.offsetAt(from);
    const after = this.offsetAt(to);
    let [early, late] = [from, to];
    while (before !== after && late - early > 1000) {
      const middle = early + Math.floor((late - early) / 2000) * 1000;
      if (this.offsetAt(middle) === before) early = middle;
      else late = middle;
    }
    return { at: late, before, after };
  }
}

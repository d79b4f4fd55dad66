// Units as instruments and people write them. The prefixes and the metric units are those of UCUM, the Unified Code
// for Units of Measure, less the ones that no instrument writes and that spell codes and words, as `at` and `da` do.
import { remembered } from "./remembered.ts";

/** A unit, split so that two which differ only in prefix have the same `base`. */
export interface Unit {
  /** The unit without its prefix, in one spelling: `Ω` for `kOhm`, and `g/L` for `mg/l`. */
  base: string;
  /** The prefix, as a power of ten. */
  power: number;
}

function wordsOf(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Reads a table like `s=sec,secs`, which gives a symbol and then its other spellings. */
function spellingsOf(table: string): Map<string, string> {
  const entries = wordsOf(table).map((entry) => entry.split(/[=,]/));
  return new Map(entries.flatMap((spellings) => spellings.map((spelling) => [spelling, spellings[0]])));
}

const PREFIXES: Record<string, number> = { f: -15, p: -12, n: -9, µ: -6, m: -3, k: 3, M: 6, G: 9, T: 12 };
const PREFIX_WORDS: Record<string, number> = { pico: -12, nano: -9, micro: -6, milli: -3, centi: -2, kilo: 3, mega: 6 };
/** These are in use with a few units only, and `dV` is a difference. */
const RARE_PREFIXES: Record<string, number> = { c: -2, d: -1, h: 2 };
const TAKE_RARE_PREFIXES = new Set(wordsOf("m L Pa bar mol N Gy"));

/** The units that take a prefix. The second row is not in UCUM, but on every meter. */
const METRIC = spellingsOf(`
  m s=sec,secs g rad K C cd mol=mole sr Hz N Pa J W A V F Ω=Ohm,ohm,Ohms,ohms,OHM S Wb T H lm lx Bq Gy Sv L=l bar=bars eV gf Oe
  cal bit Bd Ah Wh VA VAh var varh Nm M Torr=torr bps Sa Vpp Vpk Vrms Vdc=VDC Vac=VAC App Apk Arms Adc Aac`);
const METRIC_WORDS = spellingsOf(`
  V=volt A=amp,ampere W=watt s=second,sec Ω=ohm Hz=hertz F=farad N=newton Pa=pascal J=joule g=gram m=meter,metre
  L=liter,litre K=kelvin bar=bar rad=radian`);

/** Units that take no prefix, in any letter case. A kilobyte may be 1,024 bytes, so each size is a unit of its own. */
const OTHERS = spellingsOf(`
  °C=°c,ºc,degc,deg_c,degcelsius,celsius °F=°f,ºf,degf,deg_f,fahrenheit K=°k,ºk,degk,deg_k °=º,deg,degree,degrees
  min=mins,minute,minutes h=hr,hrs,hour,hours d=day,days yr=year,years %=percent,pct %RH=%rh,rh ‰ wt% vol% ppm ppb ppt
  $ € £ ¥ usd eur pcs rpm rps rev cps psi psia psig ksi barg decibar atm mmhg inhg mmh2o inh2o in=inch ft mil=mils å
  lb=lbs lbf kgf oz ozf hp mph kph knots gal gpm lpm slpm nlpm sccm cfm scfm cp psu ntu fnu ph emu gauss lux
  db dbm dbµ dbu dbv dba dbc dbi dbfs dbspl dbµv dbuv dbmv kvar kvarh kvah cycles=cycle rfu rlu mau od
  counts=count,cts bits bytes=byte kb mb gb tb kib mib gib px samples=sample unitless au=a.u.,a.u,au.
  strain µε=µe,ue utc gmt`);

const LONGEST_UNIT = 30;
const EXPONENT = /\^?-?\d$|[²³]$/;
/** What joins the factors of `m/s`, `mA.h` and `N-m`. */
const JOINT = /([/*·⋅ .]+|-(?=\p{L}))/u;

/** Unicode has two signs each for micro and for ohm, and one for `℃`. */
function normalized(text: string): string {
  return text.replaceAll("\u03bc", "µ").replaceAll("\u2126", "Ω").replace("℃", "°C").replace("℉", "°F");
}

function prefixedSymbol(text: string): Unit | undefined {
  const base = METRIC.get(text.slice(1));
  if (base === undefined) return undefined;
  // `u` stands in for `µ`, and `K` is a common slip for `k`.
  const prefix = text[0] === "u" ? "µ" : text[0] === "K" ? "k" : text[0];
  const power = PREFIXES[prefix] ?? (TAKE_RARE_PREFIXES.has(base) ? RARE_PREFIXES[prefix] : undefined);
  return power === undefined ? undefined : { base, power };
}

function spelledOut(word: string): Unit | undefined {
  const prefix = Object.keys(PREFIX_WORDS).find((known) => word.startsWith(known)) ?? "";
  const name = word.slice(prefix.length);
  const base = name.length > 2 ? METRIC_WORDS.get(name.replace(/s$/, "")) : undefined;
  return base === undefined ? undefined : { base, power: PREFIX_WORDS[prefix] ?? 0 };
}

function simpleUnit(text: string): Unit | undefined {
  const word = text.toLowerCase();
  const metric = METRIC.get(text);
  if (metric !== undefined) return { base: metric, power: 0 };
  // `Grad` is German for degree, and no gigaradian.
  const other = OTHERS.get(word.replace(/^(?:deg |grad ?)/, "deg").replace("% ", "%"));
  return (
    (text === "Grad" ? undefined : prefixedSymbol(text)) ??
    (other === undefined ? spelledOut(word) : { base: other, power: 0 })
  );
}

/** The unit that a text spells, if any: `mV`, `°C`, `kg/m³`, `millivolts`. */
export const parseUnit = remembered((given: string): Unit | undefined => {
  // `V1` and `T2` name channels.
  if (given.length > LONGEST_UNIT || /^[A-Z]\d$/.test(given)) return undefined;
  const text = normalized(given);
  const simple = simpleUnit(text);
  if (simple) return simple;
  // The factors stand at the even places, and the joints between them.
  const [first, ...rest] = text.split(JOINT);
  const factors = [first, ...rest.filter((_, at) => at % 2 === 1)].map((factor) => factor.replace(EXPONENT, ""));
  if (factors.every((factor) => factor === "") || !factors.every((factor) => factor === "" || simpleUnit(factor)))
    return undefined;
  // The prefix of `mm²` is squared too, so such a unit is left whole.
  const lead = simpleUnit(first);
  return lead ? { base: lead.base + rest.join(""), power: lead.power } : { base: text, power: 0 };
});

export function isUnit(text: string): boolean {
  return parseUnit(text) !== undefined;
}

/**
 * By how many places the decimal point moves when a value in `from` is given in `to`: -3 from `mV` to `V`. Undefined
 * unless the two are one unit, prefixes aside.
 */
export function prefixShift(from: string, to: string): number | undefined {
  if (from === to) return 0;
  const [ours, theirs] = [parseUnit(from), parseUnit(to)];
  return ours && theirs && ours.base === theirs.base ? ours.power - theirs.power : undefined;
}

/** The unit for values that come in these spellings of one unit: their own, or the plain one if prefixes differ. */
export function commonUnit(spellings: readonly string[]): string {
  const [first] = spellings;
  return spellings.every((other) => prefixShift(other, first) === 0) ? first : (parseUnit(first)?.base ?? first);
}

/** Numbers of up to so many decimals, and below `MOST_SCALED`, are brought to another prefix exactly. */
export const EXACT_DECIMALS = 9;
export const MOST_SCALED = 9e6;

/**
 * Gives a function that multiplies by a power of ten. `7.1 / 1000` is not the float that `0.0071` is read as, but its
 * digits as a whole number, divided just once, are.
 */
export function scalerOf(shift: number): (value: number) => number {
  const by = (places: number): ((value: number) => number) => {
    // A float holds 1000 exactly, but not 0.001.
    const factor = Number(`1e${Math.abs(places)}`);
    return (value) => (places > 0 ? value * factor : value / factor);
  };
  const [unit, ofDigits, ofValue] = [10 ** EXACT_DECIMALS, by(shift - EXACT_DECIMALS), by(shift)];
  return (value) => {
    const digits = Math.round(value * unit);
    return Math.abs(value) < MOST_SCALED && digits / unit === value ? ofDigits(digits) : ofValue(value);
  };
}

/** A number in machine spelling, times a power of ten. The point moves in the text, so it is rounded only once. */
export function shiftPoint(plain: string, places: number): number {
  const [digits, exponent = "0"] = plain.split(/e/i);
  return Number.isFinite(Number(digits)) ? Number(`${digits}e${Number(exponent) + places}`) : Number(plain);
}

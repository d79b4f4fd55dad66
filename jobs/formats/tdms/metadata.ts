import { quote, UserError } from "../../../table/errors.ts";
import { formatValue } from "../../../table/format.ts";
import { damaged, type FileReader } from "./file-reader.ts";
import { type Channel, type Objects, type Property, type PropertyMap, RAW_INPUT, type RawIndex } from "./objects.ts";
import { Instant, readExtended } from "./scalars.ts";
import { Series } from "./series.ts";
import { DAQMX_TYPES, LINE_TYPES, type RawType, swapBytes, TYPES } from "./types.ts";

const [NO_DATA, AS_BEFORE, DAQMX_SCALERS] = [0xffffffff, 0, 0x1269];
/** NI's description gives the second of these, and its drivers write the first. */
const DAQMX_LINES = [0x126a, 0x1369];
const VOID = 0;
const MOST_SCALERS = 64;
const PATH = /^(?:\/|\/'((?:[^']|'')*)'(?:\/'((?:[^']|'')*)')?)$/;
const TIMING_PROPERTIES = ["wf_increment", "wf_start_offset", "wf_start_time"];

interface Named {
  properties: PropertyMap;
  channel?: Channel;
}

function propertyOf(type: RawType, buffer: ArrayBuffer): Property {
  if (type.kind === "boolean") return { text: String(new Uint8Array(buffer)[0] !== 0) };
  if (type.kind === "time") {
    const value = new Instant().read(new DataView(buffer), 0);
    return { text: String(value), value };
  }
  const values = type.array ? [...new type.array(buffer)] : [readExtended(new DataView(buffer), 0)];
  const [text, imaginary] = values.map((value) =>
    formatValue(value, type.array === Float32Array ? "FLOAT32" : "FLOAT64"),
  );
  if (imaginary) return { text: `${text}${imaginary.startsWith("-") ? "" : "+"}${imaginary}i` };
  return { text: text as string, value: Number(values[0]) };
}

/** Applies each segment's metadata to what the earlier ones said. */
export class Metadata {
  readonly objects: Objects = { properties: new Map(), groups: new Map() };
  private readonly file: FileReader;
  private readonly byPath = new Map<string, Named>();
  /** The object list, with each channel's place in it. A channel keeps its place while it has no data. */
  private readonly places = new Map<Channel, number>();
  private readonly withData = new Set<Channel>();
  private ordered?: Channel[];
  private at = 0;
  private end = 0;
  private littleEndian = true;

  constructor(file: FileReader) {
    this.file = file;
  }

  /** The channels that have values in the current segment, in the order of their data. */
  channelsWithData(): Channel[] {
    this.ordered ??= [...this.withData].sort((a, b) => (this.places.get(a) ?? 0) - (this.places.get(b) ?? 0));
    return this.ordered;
  }

  /** Reads the `length` bytes at `start` of what the file has loaded, and returns how many it needed. */
  read(start: number, length: number, bigEndian: boolean, newList: boolean): number {
    this.at = start;
    this.end = start + length;
    this.littleEndian = !bigEndian;
    this.ordered = undefined;
    if (newList) {
      this.places.clear();
      this.withData.clear();
    }
    for (let objects = length === 0 ? 0 : this.uint32(); objects > 0; objects--) {
      const known = this.byPath.size;
      const { properties, channel } = this.named(this.text());
      this.readIndex(channel, this.byPath.size > known);
      for (let count = this.uint32(); count > 0; count--) {
        const name = this.text();
        const property = this.property(name);
        if (channel && TIMING_PROPERTIES.includes(name))
          channel.retimed ||= properties.get(name)?.text !== property.text;
        properties.set(name, property);
      }
    }
    return this.at - start;
  }

  private named(path: string): Named {
    let named = this.byPath.get(path);
    if (named) return named;
    const match = PATH.exec(path);
    if (!match) throw damaged(`${quote(path)} is no path of a group or channel`);
    const [groupName, name] = [match[1], match[2]].map((part): string | undefined => part?.replaceAll("''", "'"));
    if (groupName === undefined) return this.objects;
    const group = this.objects.groups.get(groupName) ?? { name: groupName, properties: new Map(), channels: new Map() };
    this.objects.groups.set(groupName, group);
    named = group;
    if (name !== undefined) {
      const channel: Channel = { name, properties: new Map(), series: new Map(), timings: [], retimed: false };
      group.channels.set(name, channel);
      named = { properties: channel.properties, channel };
    }
    this.byPath.set(path, named);
    return named;
  }

  private readIndex(channel: Channel | undefined, isNew: boolean): void {
    const header = this.uint32();
    if (header === AS_BEFORE && channel && isNew)
      throw damaged(`the channel ${quote(channel.name)} refers to an earlier description, and has none`);
    if (header !== NO_DATA && header !== AS_BEFORE) {
      const typeCode = this.uint32();
      const dimensions = this.uint32();
      const count = this.uint64();
      if (count > 0 && (!channel || dimensions !== 1))
        throw damaged("it has data that is no list of a channel's values");
      if (!channel) return;
      const isDaqmx = header === DAQMX_SCALERS || DAQMX_LINES.includes(header);
      channel.index = isDaqmx ? this.daqmxIndex(channel, header, count) : this.plainIndex(channel, typeCode, count);
    }
    if (!channel) return;
    if (!this.places.has(channel)) this.places.set(channel, this.places.size);
    if (header !== NO_DATA && channel.index && channel.index.count > 0) this.withData.add(channel);
    else this.withData.delete(channel);
  }

  private plainIndex(channel: Channel, typeCode: number, count: number): RawIndex | undefined {
    if (typeCode === VOID && count === 0) return undefined;
    const type = known(TYPES, typeCode, channel.name);
    const bytes = type.kind === "string" ? this.uint64() : count * type.size;
    if (type.kind === "string" && bytes < count * 4)
      throw damaged(`the strings of ${quote(channel.name)} have no room`);
    if (count === 0 && channel.series.size > 0) return undefined;
    return { count, bytes, lanes: [{ series: seriesOf(channel, RAW_INPUT, type), buffer: 0, offset: 0 }] };
  }

  private daqmxIndex(channel: Channel, header: number, count: number): RawIndex {
    const lanes: RawIndex["lanes"] = [];
    for (let scalers = this.uint32(); scalers > 0; scalers--) {
      const type = known(DAQMX_TYPES, this.uint32(), channel.name);
      const buffer = this.uint32();
      const offset = this.uint32();
      const isLine = header !== DAQMX_SCALERS;
      this.take(isLine ? 1 : 4);
      const series = seriesOf(channel, this.uint32(), isLine ? LINE_TYPES[offset & 7] : type);
      if (lanes.some((lane) => lane.series === series)) throw damaged(`${quote(channel.name)} repeats a scaler`);
      lanes.push({ series, buffer, offset: isLine ? offset >>> 3 : offset });
    }
    if (lanes.length === 0 && count > 0) throw damaged(`${quote(channel.name)} has values and no scaler`);
    const widths: number[] = [];
    for (let buffers = this.uint32(); buffers > 0; buffers--) widths.push(this.uint32());
    if (lanes.some(({ series, buffer, offset }) => offset + series.type.size > (widths[buffer] ?? 0))) {
      throw damaged(`the values of ${quote(channel.name)} lie outside their buffer`);
    }
    return { count, bytes: 0, widths, lanes };
  }

  private property(name: string): Property {
    const typeCode = this.uint32();
    if (typeCode === VOID) return { text: "" };
    const type = known(TYPES, typeCode, name);
    if (type.kind === "string") return { text: this.text() };
    const bytes = new Uint8Array(type.size);
    this.file.bytes.copy(bytes, 0, this.take(type.size), this.at);
    if (!this.littleEndian) swapBytes(bytes, 0, type.size, type);
    return propertyOf(type, bytes.buffer);
  }

  private take(length: number): number {
    if (this.at + length > this.end) throw damaged("a segment's metadata runs past its end");
    this.at += length;
    return this.at - length;
  }

  private uint32(): number {
    return this.file.view.getUint32(this.take(4), this.littleEndian);
  }

  private uint64(): number {
    return Number(this.file.view.getBigUint64(this.take(8), this.littleEndian));
  }

  private text(): string {
    return this.file.decode(this.file.bytes.subarray(this.take(this.uint32()), this.at));
  }
}

function known(types: ReadonlyMap<number, RawType>, code: number, name: string): RawType {
  const type = types.get(code);
  if (type) return type;
  throw new UserError({
    problem: `${quote(name)} has the TDMS data type 0x${code.toString(16)}, whose layout NI does not publish`,
    fix: "Convert fixed-point values to floats before they are logged. If there are none, the file is damaged.",
  });
}

function seriesOf(channel: Channel, id: number, type: RawType): Series {
  const earlier = channel.series.get(id);
  if (earlier?.type === type) return earlier;
  if (earlier && earlier.length > 0) throw damaged(`the channel ${quote(channel.name)} changes its data type`);
  if (channel.series.size >= MOST_SCALERS) throw damaged(`${quote(channel.name)} has too many scalers`);
  const series = new Series(type);
  channel.series.set(id, series);
  return series;
}

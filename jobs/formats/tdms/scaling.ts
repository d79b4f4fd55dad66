import { quote } from "../../../table/errors.ts";
import type { Field } from "../../../table/schema.ts";
import { type Columns, doublesOf } from "./columns.ts";
import { type Channel, isNumeric, numberOf, type PropertyMap, RAW_INPUT } from "./objects.ts";
import { SCALES, type Scale, Settings, takesDegrees, Unscalable } from "./scales.ts";
import type { Series } from "./series.ts";

const MOST_SCALES = 64;
const SCALE_TYPE = /^NI_Scale\[(\d+)\]_Scale_Type$/;
/** It marks data of the asynchronous API, and passes on the values of its input as they are. */
const NO_CHANGE = "AdvancedAPI";

/** A series as it is, or a scale of other nodes. */
type Node = Series | { scale: Scale; inputs: Node[] };

function scaleCount(properties: PropertyMap): number {
  const stated = numberOf(properties, "NI_Number_Of_Scales");
  if (stated !== undefined) return stated;
  let count = 0;
  for (const name of properties.keys()) count = Math.max(count, Number(SCALE_TYPE.exec(name)?.[1] ?? -1) + 1);
  return count;
}

function onlySeries({ series }: Channel): Series {
  if (series.size > 1) throw new Unscalable("it has several raw inputs, and no scale that joins them");
  return [...series.values()][0];
}

function lastNode(channel: Channel, properties: PropertyMap): Node {
  const nodes = new Map<number, Node>();
  function nodeOf(id: number, depth: number, isColdJunction: boolean): Node {
    if (depth > MOST_SCALES || nodes.size > MOST_SCALES)
      throw new Unscalable("its scales are too many, or in a circle");
    const type = properties.get(`NI_Scale[${id}]_Scale_Type`)?.text;
    if (id === RAW_INPUT) return onlySeries(channel);
    if (type === NO_CHANGE) {
      const source = numberOf(properties, `NI_Scale[${id}]_${type}_Input_Source`) ?? RAW_INPUT;
      return nodeOf(source >>> 0, depth + 1, isColdJunction);
    }
    if (type === undefined) {
      // The first scale of DAQmx data stands for the raw values, also in a file that was rewritten as ordinary data.
      const series = channel.series.get(id) ?? (id === 0 ? channel.series.get(RAW_INPUT) : undefined);
      if (!series) throw new Unscalable(`its scale ${id} is missing`);
      return series;
    }
    let node = nodes.get(id);
    if (node) return node;
    const make = SCALES.get(type);
    if (!make) throw new Unscalable(`it has a scale of the unknown type ${quote(type)}`);
    const settings = new Settings(properties, `NI_Scale[${id}]_${type}_`);
    const sources =
      type === "Add" || type === "Subtract"
        ? [settings.get("Left_Operand_Input_Source"), settings.get("Right_Operand_Input_Source")]
        : [settings.get("Input_Source", RAW_INPUT)];
    const feedsColdJunction = isColdJunction || (type === "Thermocouple" && takesDegrees(settings));
    const inputs = sources.map((source) => nodeOf(source >>> 0, depth + 1, feedsColdJunction));
    node = { scale: make(settings, isColdJunction), inputs };
    nodes.set(id, node);
    return node;
  }
  return nodeOf(scaleCount(properties) - 1, 0, false);
}

/**
 * A channel's scaled column, or the series that needs no scaling. The scales are the channel's own, or else the first
 * of `inherited` that has any. Throws `Unscalable`.
 */
export function scaled(channel: Channel, inherited: PropertyMap[], field: Field): Columns | Series {
  const inputs = [...channel.series.values()];
  const properties = [channel.properties, ...inherited].find((some) => scaleCount(some) > 0);
  const isScaled = [channel.properties, properties].some((some) => some?.get("NI_Scaling_Status")?.text === "scaled");
  if (!properties || isScaled) return onlySeries(channel);
  if (!inputs.every(({ type }) => isNumeric(type))) {
    if (inputs.some(({ type }) => type.kind === "complex")) throw new Unscalable("its values are complex");
    return onlySeries(channel);
  }
  const last = lastNode(channel, properties);
  if (!("scale" in last)) return last;
  return {
    fields: [field],
    length: Math.min(...inputs.map(({ length }) => length)),
    inputs,
    vectors: (raw, _, count) => {
      const known = new Map<Node, Float64Array>();
      function valuesOf(node: Node): Float64Array {
        const values =
          known.get(node) ??
          ("scale" in node
            ? node.scale(...node.inputs.map(valuesOf))
            : doublesOf(node.type, raw[inputs.indexOf(node)] as ArrayBuffer).subarray(0, count));
        known.set(node, values);
        return values;
      }
      return [{ dataType: "FLOAT64", values: valuesOf(last) }];
    },
  };
}

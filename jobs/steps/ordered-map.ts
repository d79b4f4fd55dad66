import { z } from "zod";

export type OrderedMap<Value> = Record<string, Value> | Record<string, Value>[];

/** A map whose order matters. An object moves keys such as `1` to its front, so a list of one-key maps is allowed. */
export function orderedMap<Value>(map: z.ZodType<Record<string, Value>>): z.ZodType<OrderedMap<Value>> {
  return z.union([map, z.array(map)]);
}

export function entriesOf<Value>(map: OrderedMap<Value>): [string, Value][] {
  return (Array.isArray(map) ? map : [map]).flatMap((part) => Object.entries(part));
}

import { quote } from "../table/errors.ts";

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let row = 0; row < a.length; row++) {
    const costs = [row + 1];
    for (let at = 0; at < b.length; at++) {
      costs.push(Math.min(above[at + 1] + 1, costs[at] + 1, above[at] + (a[row] === b[at] ? 0 : 1)));
    }
    above = costs;
  }
  return above[b.length];
}

/** A sentence that offers the known name nearest to `given`, or all of them if none is near. */
export function suggest(given: string, known: readonly string[]): string {
  const [nearest] = known
    .map((name) => ({ name, distance: editDistance(given.toLowerCase(), name.toLowerCase()) }))
    .filter(({ name, distance }) => distance <= Math.min(name.length - 2, Math.max(2, name.length / 3)))
    .sort((a, b) => a.distance - b.distance);
  return nearest ? `Did you mean ${quote(nearest.name)}?` : `Use one of: ${known.join(", ")}.`;
}

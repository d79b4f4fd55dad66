// Sorts kinds into datasets. Two kinds are in one if a chain of alike kinds links them, which no order of arrival changes.
import { areAlike, familyOf, type Kind } from "./kind.ts";

export interface Groupable extends Kind {
  routine: string;
  /** Kinds that users have put into one dataset have the same. */
  pinnedTo: number | null;
}

/** The kinds that differ only in how their files are named or spelled. */
interface Node<Each> {
  kinds: Each[];
  families: Set<string>;
  parent?: Node<Each>;
}

function rootOf<Each>(node: Node<Each>): Node<Each> {
  let root = node;
  while (root.parent) root = root.parent;
  if (root !== node) node.parent = root;
  return root;
}

function link<Each>(a: Node<Each>, b: Node<Each>): void {
  if (rootOf(a) !== rootOf(b)) rootOf(b).parent = rootOf(a);
}

function nodesOf<Each extends Groupable>(kinds: readonly Each[]): Node<Each>[] {
  const nodes = new Map<string, Node<Each>>();
  const pinned = new Map<number, Node<Each>>();
  for (const kind of kinds) {
    const key = JSON.stringify([kind.routine, kind.names, kind.keys, kind.format]);
    const node = nodes.get(key) ?? { kinds: [], families: new Set() };
    nodes.set(key, node);
    node.kinds.push(kind);
    node.families.add(familyOf(kind));
    if (kind.pinnedTo === null) continue;
    link(pinned.get(kind.pinnedTo) ?? node, node);
    pinned.set(kind.pinnedTo, node);
  }
  return [...nodes.values()];
}

export function groupKinds<Each extends Groupable>(kinds: readonly Each[]): Each[][] {
  const nodes = nodesOf(kinds);
  const counts = new Map<string, number>();
  for (const node of nodes) for (const name of node.kinds[0].names) counts.set(name, (counts.get(name) ?? 0) + 1);
  const byRarity = (a: string, b: string): number => Number(counts.get(a)) - Number(counts.get(b)) || (a < b ? -1 : 1);
  const holders = new Map<string, Node<Each>[]>();
  for (const node of nodes) {
    const [own] = node.kinds;
    // Alike kinds share a third of each one's names at least, and so one of the rarest two thirds.
    for (const name of own.names.toSorted(byRarity).slice(0, Math.floor((2 * own.names.length) / 3) + 1)) {
      const key = `${own.routine}\0${name}`;
      for (const other of holders.get(key) ?? []) {
        if (rootOf(other) === rootOf(node)) continue;
        const isSameFamily = [...node.families].some((family) => other.families.has(family));
        if (areAlike(own, other.kinds[0], isSameFamily)) link(other, node);
      }
      if (!holders.get(key)?.push(node)) holders.set(key, [node]);
    }
  }
  const groups = new Map<Node<Each>, Each[][]>();
  for (const node of nodes) if (!groups.get(rootOf(node))?.push(node.kinds)) groups.set(rootOf(node), [node.kinds]);
  return [...groups.values()].map((group) => group.flat());
}

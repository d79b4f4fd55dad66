// Sorts kinds into datasets. Two kinds are in one if a chain of alike kinds links them, which no order of arrival changes.

import { groupsOf } from "../group-by.ts";
import { areAlike, familyOf, type Kind } from "./kind.ts";

export interface Groupable extends Kind {
  routine: string;
  /** Kinds that users have put into one dataset have the same. */
  pinnedTo: number | null;
}

/** The kinds that differ only in how their files are named or spelled. */
interface Node<Each> {
  first: Each;
  kinds: Set<Each>;
  /** How many of them each family has. */
  families: Map<string, number>;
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

function keyOf({ routine, names, keys, format }: Groupable): string {
  return JSON.stringify([routine, names, keys, format]);
}

/** Takes kinds one by one, so that a folder of thousands of kinds is not sorted anew for each file. */
export class Grouping<Each extends Groupable> {
  readonly #nodes = new Map<string, Node<Each>>();
  /** The nodes that have a column, by routine and name. */
  readonly #holders = new Map<string, Node<Each>[]>();
  readonly #pinned = new Map<number, Node<Each>>();

  constructor(kinds: Iterable<Each> = []) {
    for (const kind of kinds) this.add(kind);
  }

  add(kind: Each): void {
    const node = this.#nodes.get(keyOf(kind)) ?? this.#newNode(kind);
    const count = node.families.get(familyOf(kind)) ?? 0;
    node.kinds.add(kind);
    node.families.set(familyOf(kind), count + 1);
    if (count === 0) for (const other of this.#alikeNodes(kind)) link(other, node);
    if (kind.pinnedTo === null) return;
    link(this.#pinned.get(kind.pinnedTo) ?? node, node);
    this.#pinned.set(kind.pinnedTo, node);
  }

  /** False if a link may have rested on it. The grouping must then be made anew. */
  remove(kind: Each): boolean {
    const { kinds, families } = this.#nodes.get(keyOf(kind)) as Node<Each>;
    const left = (families.get(familyOf(kind)) as number) - 1;
    kinds.delete(kind);
    families.set(familyOf(kind), left);
    return left > 0 && kind.pinnedTo === null;
  }

  get groups(): Each[][] {
    return groupsOf(this.#nodes.values(), rootOf).map((nodes) => nodes.flatMap(({ kinds }) => [...kinds]));
  }

  /** The kinds of all the groups that these would join. */
  around(kinds: readonly Groupable[]): Each[] {
    const roots = new Set(kinds.flatMap((kind) => this.#alikeNodes(kind)).map(rootOf));
    return [...this.#nodes.values()].flatMap((node) => (roots.has(rootOf(node)) ? [...node.kinds] : []));
  }

  #newNode(first: Each): Node<Each> {
    const node: Node<Each> = { first, kinds: new Set(), families: new Map() };
    this.#nodes.set(keyOf(first), node);
    for (const name of first.names) {
      const key = `${first.routine}\0${name}`;
      if (!this.#holders.get(key)?.push(node)) this.#holders.set(key, [node]);
    }
    return node;
  }

  #alikeNodes(kind: Groupable): Node<Each>[] {
    const lists = kind.names.map((name) => this.#holders.get(`${kind.routine}\0${name}`) ?? []);
    // Alike kinds share a third of each one's names at least, and so one of the rarest two thirds.
    const rarest = lists.sort((a, b) => a.length - b.length).slice(0, Math.floor((2 * lists.length) / 3) + 1);
    const family = familyOf(kind);
    // A kind with no names is in none of those lists.
    const candidates = new Set([...rarest, this.#nodes.get(keyOf(kind)) ?? []].flat());
    return [...candidates].filter(({ first, families }) => areAlike(kind, first, families.has(family)));
  }
}

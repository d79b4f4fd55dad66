// Keeps the unions that are in use, so that a query pays only for the tables that have changed since the last.
import type { PropertyMemory } from "../../jobs/values/property.ts";
import { byOrder, type Member } from "../../storage/catalog/members.ts";
import { Roster } from "../../storage/catalog/roster.ts";
import type { TableSnapshot } from "../../table/stored.ts";
import { perService } from "../per-service.ts";
import type { Service } from "../service.ts";
import { type UnionOptions, unionOf } from "./union.ts";

const LONGEST_IDLE_MS = 300_000;

/** Nobody may change either. */
export interface OpenUnion {
  snapshot: TableSnapshot;
  members: Member[];
}

interface KeptUnion extends OpenUnion {
  /** What it was made from. */
  lists: Member[][];
  settings: string;
  memory: PropertyMemory;
}

class Kept {
  readonly #service: Service;
  readonly #unions = new Map<string, KeptUnion>();
  #roster: Roster | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(service: Service) {
    this.#service = service;
  }

  get roster(): Roster {
    const { catalog } = this.#service.store;
    // What a transaction sees may be older than what is kept, or may be rolled back.
    if (catalog.inTransaction) return new Roster(catalog);
    this.#timer = this.#timer?.refresh() ?? setTimeout(() => this.close(), LONGEST_IDLE_MS).unref();
    this.#roster ??= new Roster(catalog);
    return this.#roster;
  }

  /** Undefined if the kinds have no table. With `lastSeq`, the tables that were made later are left out. */
  union(kindIds: readonly string[], options: UnionOptions, lastSeq = Number.POSITIVE_INFINITY): OpenUnion | undefined {
    const lists = this.roster.membersOf(kindIds);
    const kept = this.#unions.get(options.id);
    const settings = JSON.stringify([options, kindIds]);
    const isCurrent = kept?.settings === settings && lists.every((list, at) => list === kept.lists[at]);
    if (isCurrent && kept.members.every(({ seq }) => seq <= lastSeq)) return kept;
    const all = lists.flat().sort(byOrder);
    const members = all.filter(({ seq }) => seq <= lastSeq);
    if (members.length === 0) return undefined;
    const memory = kept?.settings === settings ? kept.memory : new Map();
    const union = { snapshot: unionOf(members, options, memory), members, lists, settings, memory };
    if (members.length === all.length) this.#unions.set(options.id, union);
    return union;
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#unions.clear();
    this.#roster = this.#timer = undefined;
  }
}

export const keptBy = perService((service) => new Kept(service));

import { tmpdir } from "node:os";
import { works } from "../processes.ts";
import { disks } from "./disks.ts";
import { kills } from "./kills.ts";
import { frozenWorker, redisOutages } from "./outages.ts";
import { power } from "./power.ts";
import type { Plan, Rig } from "./rig.ts";
import { writers } from "./writing.ts";

/** Runs a command with mounts that nothing else sees, and that end with it. */
export const OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"] as const;

export interface Fault {
  cause(rig: Rig, plan: Plan): Promise<void>;
  onlyWithRedis?: boolean;
  mounts?: boolean;
  needs?: { what: string; isThere(): boolean };
}

const signals = { what: "POSIX signals", isThere: (): boolean => process.platform !== "win32" };

export const FAULTS: Record<string, Fault> = {
  kills: { cause: kills, needs: signals },
  writers: { cause: writers, needs: signals },
  redis: { cause: redisOutages, onlyWithRedis: true, needs: signals },
  frozen: { cause: frozenWorker, onlyWithRedis: true, needs: signals },
  disks: {
    cause: disks,
    mounts: true,
    needs: {
      what: "Linux user namespaces",
      isThere: () => works(...OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", tmpdir()),
    },
  },
  power: { cause: power, needs: { what: "strace", isThere: () => works("strace", "--timestamps=unix,ns", "true") } },
};

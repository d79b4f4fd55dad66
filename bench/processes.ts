// Real processes for the benchmarks, the fault runs and the tests: Tabledrop's commands, and Redis.
import { type ChildProcess, execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";

const MAIN = join(createRequire(import.meta.url).resolve("#package"), "../dist/cli/main.js");
const PATIENCE_MS = 120_000;

const living = new Set<ChildProcess>();
process.on("exit", () => {
  for (const child of living) child.kill("SIGKILL");
});

export function works(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: "ignore" }).status === 0;
}

/** Waits for `look` to give something. */
export async function until<Found>(
  what: string,
  look: () => Found | Promise<Found>,
  patienceMs: number = PATIENCE_MS,
): Promise<Exclude<NonNullable<Found>, false>> {
  for (const deadline = performance.now() + patienceMs; performance.now() < deadline; await delay(20)) {
    const found = await look();
    if (found) return found as Exclude<NonNullable<Found>, false>;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

/** A program that runs until it is stopped. */
export class Daemon {
  readonly lines: string[] = [];
  readonly errorLines: string[] = [];
  readonly pid: number;
  readonly #child: ChildProcess;
  readonly #ended: Promise<unknown[]>;

  constructor([program, ...args]: readonly string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
    living.add(child);
    this.#child = child;
    this.#ended = once(child, "exit").finally(() => living.delete(child));
    this.pid = child.pid as number;
    createInterface(child.stdout).on("line", (line) => this.lines.push(line));
    createInterface(child.stderr).on("line", (line) => this.errorLines.push(line));
  }

  get hasEnded(): boolean {
    return !living.has(this.#child);
  }

  /** The first line of its output, from line `from` on, that holds this text. */
  says(text: string, from = 0): Promise<string> {
    return until(JSON.stringify(text), () => {
      const line = this.lines.find((each, at) => at >= from && each.includes(text));
      if (line === undefined && this.hasEnded) throw new Error(`It ended:\n${this.errorLines.join("\n")}`);
      return line;
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  /** Gives its exit code. */
  async stop(signal: NodeJS.Signals = "SIGKILL"): Promise<unknown> {
    this.signal(signal);
    return (await this.#ended)[0];
  }
}

export function tabledrop(...args: string[]): string[] {
  return [process.execPath, MAIN, ...args];
}

export interface Ended {
  code: number | string;
  stdout: string;
  stderr: string;
}

export function runToEnd([program, ...args]: readonly string[], cwd: string): Promise<Ended> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, maxBuffer: 2 ** 30 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? String(error.signal)) : 0, stdout, stderr }),
    );
  });
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

export function hasRedis(): boolean {
  return works("redis-server", "--version");
}

export interface RedisServer {
  url: string;
  daemon: Daemon;
  /** Starts it again, empty, on the same port. */
  start(): Promise<void>;
}

/** A Redis of its own, on a free port, that saves nothing. */
export async function startRedis(folder: string): Promise<RedisServer> {
  const port = await freePort();
  const launch = async (): Promise<Daemon> => {
    const daemon = new Daemon(["redis-server", "--port", String(port), "--bind", "127.0.0.1", "--save", ""], folder);
    await daemon.says("Ready to accept connections");
    return daemon;
  };
  const server: RedisServer = {
    url: `redis://127.0.0.1:${port}`,
    daemon: await launch(),
    async start() {
      server.daemon = await launch();
    },
  };
  return server;
}

import { execFileSync } from "node:child_process";
import { CLI } from "./service.ts";

export function median(numbers: readonly number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

export function report(what: string, seconds: number): void {
  console.log(`| ${what} | ${(seconds * 1000).toFixed(seconds < 0.1 ? 1 : 0)} |`);
}

export function timeCommand(folder: string, ...args: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, [CLI, ...args], { cwd: folder, stdio: "ignore" });
  return (performance.now() - start) / 1000;
}

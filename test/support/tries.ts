export const isThorough = import.meta.env.MODE === "thorough";

/**
 * How many cases a slow property test draws. `npm test` draws the first quarter of them, and `npm run test:thorough`
 * all.
 */
export function tries(all: number): number {
  return isThorough ? all : Math.ceil(all / 4);
}

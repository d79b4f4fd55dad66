/** Prints the median time, and returns the last answer. */
export async function timed(
  name: string,
  runs: number,
  answer: () => Promise<string>,
  before?: () => Promise<unknown>,
): Promise<string> {
  const times: number[] = [];
  let result = "";
  for (let run = 0; run < runs; run++) {
    await before?.();
    const start = performance.now();
    result = await answer();
    times.push(performance.now() - start);
  }
  console.log(`${name}: ${(times.sort((a, b) => a - b)[runs >> 1] / 1000).toFixed(3)} s`);
  return result;
}

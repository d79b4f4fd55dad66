/** Advice that names a `read` option also says how to set it with no config. */
export function withTeachCommand(advice: string, run: { id: number }): string {
  const key = /\bread\.(\w+)/.exec(advice)?.[1];
  return key === undefined ? advice : `${advice} \`tabledrop teach ${run.id} ${key}=…\` sets it for such files.`;
}

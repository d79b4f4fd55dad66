// These stand apart from the schema, so that a command with no config file need not load zod.
export const DEFAULTS = {
  configFile: "tabledrop.yaml",
  dataDir: "./data",
  host: "127.0.0.1",
  port: 7400,
  routine: "default",
  inbox: "./inbox",
  files: "**/*",
  settleMs: 1000,
  onChange: "keep-both",
  timeoutMs: 600_000,
} as const;

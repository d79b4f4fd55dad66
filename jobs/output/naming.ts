import { quote, UserError } from "../../table/errors.ts";
import type { Properties } from "../../table/schema.ts";

const PLACEHOLDER = /\{([^{}]+)\}/g;

/** A property by its key, which files spell in any case. */
export function propertyOf(properties: Properties, key: string): string | undefined {
  const entries = Object.entries(properties);
  return (entries.find(([own]) => own === key) ??
    entries.find(([own]) => own.toLowerCase() === key.toLowerCase()))?.[1];
}

/** The values that a file's name gives to a template. */
export function fileValues(path: string): Properties {
  const file = path.slice(path.lastIndexOf("/") + 1);
  return { file, stem: file.replace(/\.gz$/i, "").replace(/(?<=.)\.[^.]*$/, "") };
}

/** Fills each `{key}` of the config's `option` from `values`. */
export function fillTemplate(template: string, values: Properties, option: string): string {
  return template.replace(PLACEHOLDER, (_, key: string) => {
    const value = propertyOf(values, key);
    if (value !== undefined) return value;
    const known = Object.keys(values).slice(0, 15).map(quote).join(", ");
    throw new UserError({
      problem: `${option} uses {${key}}, which the file does not give`,
      fix: `It gives ${known}. Use one of those, or correct the file.`,
    });
  });
}

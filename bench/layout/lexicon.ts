import { LEXICON } from "../../jobs/layout/lexicon.ts";
import { MODEL } from "../../jobs/layout/path.ts";

/** Whether a feature rests on known words, units among them. */
export function isWordFeature(name: string): boolean {
  return /^(?:unit|name|title|summary|setting)s?Word/.test(name);
}

/** From now on, this process finds tables without knowing any word. */
export function emptyLexicon(): void {
  for (const words of Object.values(LEXICON)) words.clear();
  for (const [name, at] of MODEL.features) if (isWordFeature(name)) MODEL.weights[at].fill(0);
}

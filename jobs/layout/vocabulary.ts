const PREFIX = "[pnuµμmcdhkMGT]?";
const SYMBOLS =
  "V|A|W|s|Hz|Ω|Ω|F|H|S|C|K|N|Pa|J|g|m|l|L|T|Ah|Wh|VA|var|bar|mol|M|lx|eV|B|Gy|Sv|rad|Nm|Vpp|Vrms|Arms|VDC|VAC";
const WORDS =
  "(?:milli|micro|nano|kilo|mega|centi)?(?:volt|amp|ampere|watt|second|sec|ohm|hertz|farad|newton|pascal|joule|gram|met(?:er|re)|lit(?:er|re))s?" +
  "|[kmµu]?ohm|min(?:ute)?s?|h|hrs?|hours?|d|days?|deg(?:rees?)?|deg[ _]?[cfk]|°[cfk]?|º[cfk]?|℃|celsius|kelvin|fahrenheit" +
  "|[$€£¥]|usd|eur|pcs|%|%? ?rh|‰|percent|pp[mbt]|db[mμµuvaci]*|rpm|psi[ag]?|torr|atm|in(?:ch)?|ft|lbf?s?|mph|kph|knots|mmhg|inhg|mmh2o|ntu|ph" +
  "|emu|oe|gauss|gal|gpm|[sn]?lpm|sccm|cp|psu|kgf|ksi|mils?|å|sr|lm|cd|lux|yr|years?|[nµum]?secs|decibar|[md]?bars?|barg|cps|fnu" +
  "|[mµμu]?[va](?:ac|dc|rms|pk|pp)|kvarh?|kvah?|mohms|dbfs|dbspl|rps|rev|cfm|scfm|inh2o|hp|ozf?|gf|radians?|cycles?|rfu|rlu|mau|od|wt%|vol%" +
  "|counts?|cts|bits?|bytes?|px|samples?|unitless|a\\.?u\\.?|strain|[µμu]e|[µμ]ε|[µμ]?ml|ul|utc|gmt";
const UNIT_SYMBOL = new RegExp(`^${PREFIX}(?:${SYMBOLS})$`);
const UNIT_WORD = new RegExp(`^(?:${WORDS})$`, "i");
const TIME_PATTERN = /^[ymdhsf/.:, T-]{5,30}$/i;
const BRACKETED = /^(?:\((.*)\)|\[(.*)\]|<(.*)>|\{(.*)\})$/;
const UNIT_IN_NAME = /^.*\S\s*(?:\(([^()]+)\)|\[([^[\]]+)\])$/;

const HEADER_WORD =
  /\b(?:name|value|wert|test|id|no|nr|index|result|parameter|item|description|type|status|time|timestamp|date|datum|zeit|channel|ch\d*|unit|step|measurement|sample|count|key|field|serial|low|high|limit|comment|x|y)\b/i;
const QUANTITY_NAME =
  /\b(?:voltage|current|power|energy|capacity|resistance|frequency|amplitude|phase|temp|temperature?|humidity|pressure|flow|level|force|load|torque|stress|strain|stroke|extension|displacement|position|distance|velocity|speed|acceleration|angle|weight|mass|length|width|height|depth|diameter|thickness|intensity|wavelength|absorbance|concentration|spannung|strom|kraft|weg|druck)\b/i;
const TITLE =
  /\breport\b|^(?:device|instrument|model|station|site|operator|user|project|company|customer|file|version|firmware)\b/i;
const NEVER_A_NAME = /\breport\b/i;
const SAMPLE = /^(?:blank|control|standard|std|ref(?:erence)?|unknown|sample|probe|specimen)(?![a-z])/i;
const TYPE_NAME =
  /^(?:u?int(?:eger)?|long|float|double|real|decimal|number|numeric|str(?:ing)?|text|char|bool(?:ean)?|date ?time|timestamp|date|time|u?short|bit|d?word)\d{0,2}(?:\[.*\])?$/i;
const TOTAL =
  /^(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt(?:summe)?|insgesamt|totale|totaal|somme|suma|итого|合計|总计|合计)(?![\p{L}\d_-]) ?(?:\(.*\))?:?(.{0,30})$/iu;
const STATISTIC =
  /^(?:min(?:imum)?|max(?:imum)?|mean|average|avg|median|mittel(?:wert)?|moyenne|std\.? ?dev\w*|st\.?dev|standard deviation|std|s\.?d|%? ?rsd|variance|count|平均)[.:]?$/i;
const END_MARKER =
  /^[\s*#=<[/_-]*(?:end|eof|ende|fin|end[ _-]?of[ _-]?\w+|end[ _-]?data|data[ _-]?end)[\s*#=>\]._-]*$|^[*=#_~-]{3,}$/i;
const BANNER = /^[*=#<>~-]{3,}.*[*=#<>~-]{3,}$/;
const LIMIT =
  /^(?:(?:upper|lower|high|low|hi|lo|max|min|[ulh])[ _.]?(?:spec[ _]?)?(?:limits?|spec|tol(?:erance)?)|limit[ _]?(?:[ulh]|hi|lo|high|low)|[lu][sc]l|tol(?:erance)? ?[+-]|[+-] ?tol(?:erance)?)[ :=>-]*$/i;
const COLUMN_SETTING = /^(?:limits?|min(?:imum)?|max(?:imum)?|nominal|tolerance|range|offset|scale|gain)$|[:=]$/i;
const FAULT =
  /^[+-]?(?:err(?:or)?|e?over(?:[ _]?(?:flow|load|range))?|under(?:[ _]?(?:flow|range))?|ovr|ovfl?|ovld|ol|open|short|fail(?:ed)?|fault|burn ?out|invalid|missing|no ?data|time ?out|bad|pending|skipped|[*#?]+)[ _]?\d*$/i;
const UNITS_LABEL = /^[#[(]?\s*(?:(?:measurement )?units?(?: ?names?)?|einheit(?:en)?|unités?|単位)[\]):= >-]*$/i;
const NAMES_LABEL = /^(?:(?:channel|column|signal|trace) ?(?:title|name|label)?s?|names?|labels?) ?[:=]$/i;

/** The text inside the brackets of `(V)` or `[V]`; any other text as it is. */
export function bareUnit(text: string): string {
  const match = BRACKETED.exec(text);
  return match ? (match[1] ?? match[2] ?? match[3] ?? match[4]).trim() : text;
}

export function isKnownUnit(text: string): boolean {
  // `V1` and `T2` name channels.
  if (text.length > 30 || /^[A-Z]\d$/.test(text)) return false;
  const factors = text.split(/[/*·⋅ .]+|-(?=\p{L})/u).map((factor) => factor.replace(/\^?-?\d$|[²³]$/, ""));
  const known = factors.filter((factor) => factor === "" || UNIT_SYMBOL.test(factor) || UNIT_WORD.test(factor));
  return UNIT_WORD.test(text) || (known.length === factors.length && factors.some((factor) => factor !== ""));
}

/** Whether a cell of a header row reads as a unit. */
export function looksLikeUnit(text: string): boolean {
  return BRACKETED.test(text) || isKnownUnit(text) || TIME_PATTERN.test(text);
}

/** The unit that a name like `Voltage (V)` gives. */
export function unitInName(name: string): string | undefined {
  if (name.length > 200) return undefined;
  const match = UNIT_IN_NAME.exec(name.replace(/[（）［］％]/g, (wide) => wide.normalize("NFKC")));
  if (!match) return undefined;
  const unit = (match[1] ?? match[2]).trim();
  // Round brackets also hold remarks, as in `Response (Trigger)`, and square ones positions, as in `data[3]`.
  return isKnownUnit(unit) || (match[2] !== undefined && /^\D.{0,14}$/.test(unit)) ? unit : undefined;
}

export const isHeaderWord = (text: string): boolean => HEADER_WORD.test(text.replaceAll("_", " "));
export const isQuantityName = (text: string): boolean => QUANTITY_NAME.test(text.replaceAll("_", " "));
/** How a line about the whole file begins: `Test report`, `Operator`. */
export const isTitleLabel = (text: string): boolean => TITLE.test(text);
/** `Device` may as well name a column, but `Test report` does not. */
export const isNeverName = (text: string): boolean => NEVER_A_NAME.test(text);
export const isSampleLabel = (text: string): boolean => SAMPLE.test(text);
export const isTypeName = (text: string): boolean => TYPE_NAME.test(text);
export const isTotalLabel = (text: string): boolean => TOTAL.exec(text)?.[1] === "";
/** `Total for May` is a total, but `Total ripple` may be a test. */
export const beginsLikeTotal = (text: string): boolean => TOTAL.test(text);
export const isStatisticLabel = (text: string): boolean => STATISTIC.test(text);
export const isEndMarker = (text: string): boolean => text.length < 200 && END_MARKER.test(text);
/** `>>>>> Begin data <<<<<` */
export const isBanner = (text: string): boolean => text.length < 200 && BANNER.test(text);
export const isLimitLabel = (text: string): boolean => LIMIT.test(text);
export const isColumnSettingLabel = (text: string): boolean => isLimitLabel(text) || COLUMN_SETTING.test(text);
/** What instruments write in place of a reading. */
export const isFaultWord = (text: string): boolean => FAULT.test(text);
/** `Channel names:`, before one name for each column. */
export const isNamesLabel = (text: string): boolean => NAMES_LABEL.test(text);
export const isUnitsLabel = (text: string): boolean => UNITS_LABEL.test(text);

/** How the labels of totals and statistics begin, so that the fast path can leave such rows to the judge. */
export const LABEL_PREFIXES =
  "tot gra sub sum ges ins som min max mea ave avg med mit moy std st. sta cou 合 总 平 ит Ит".split(" ");

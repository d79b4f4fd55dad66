import { quote, UserError } from "../../../table/errors.ts";

export type Literal = string | number | boolean | null;
export type Comparison = "=" | "!=" | "<" | "<=" | ">" | ">=";

/** Names of fields and methods are in lower case, because Dynamic LINQ ignores theirs. */
export type Expression = { at: number } & (
  | { kind: "literal"; value: Literal }
  | { kind: "array"; items: Expression[] }
  | { kind: "name"; name: string; of?: Expression }
  | { kind: "call"; name: string; of?: Expression; args: Expression[] }
  | { kind: "index"; of: Expression; key: Expression }
  | { kind: "lambda"; parameter: string; body: Expression }
  | { kind: "not"; operand: Expression }
  | { kind: "AND" | "OR"; operands: Expression[] }
  | { kind: "compare"; operator: Comparison; left: Expression; right: Expression }
);

const LONGEST_FILTER = 100_000;
const DEEPEST_NESTING = 64;

const TOKEN =
  /\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|@\d+|[a-z_]\w*|[=!<>]=|<>|=>|&&|\|\||\S|$)/isy;
const KEYWORDS = new Map<string, Literal>(Object.entries({ true: true, false: false, null: null }));
const COMPARISONS = ["=", "==", "!=", "<>", "<", "<=", ">", ">="];
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", "\\": "\\", '"': '"', "'": "'" };

/** `at` counts characters from 0. */
export function filterError(at: number, problem: string, fix?: string): UserError {
  return new UserError({ problem: `The filter, at character ${at + 1}: ${problem}`, fix });
}

function unquoted(token: string): string {
  // Any other backslash stays, as in a Windows path.
  return token
    .slice(1, -1)
    .replace(/\\(?:u([\da-fA-F]{4})|([nrt\\"']))/g, (_, hex, letter) =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ESCAPES[letter],
    );
}

class Parser {
  readonly #text: string;
  readonly #substitutions: readonly Literal[];
  #token = "";
  #at = 0;
  #depth = 0;

  constructor(text: string, substitutions: readonly Literal[]) {
    this.#text = text;
    this.#substitutions = substitutions;
    this.#next();
  }

  whole(): Expression {
    const expression = this.#expression();
    if (this.#token !== "") throw this.#unexpected("an operator or the end");
    return expression;
  }

  /** Moves on, and returns the token that it leaves. */
  #next(): string {
    const left = this.#token;
    TOKEN.lastIndex = this.#at + left.length;
    this.#token = (TOKEN.exec(this.#text) as RegExpExecArray)[1];
    this.#at = TOKEN.lastIndex - this.#token.length;
    return left;
  }

  #accept(...tokens: string[]): boolean {
    return tokens.includes(this.#token.toLowerCase()) && this.#next() !== "";
  }

  #expect(token: string): void {
    if (!this.#accept(token)) throw this.#unexpected(quote(token));
  }

  #unexpected(wanted: string): UserError {
    if (this.#token === '"' || this.#token === "'") return filterError(this.#at, "this quote is never closed");
    return filterError(this.#at, `expected ${wanted}, and found ${this.#token ? quote(this.#token) : "the end"}`);
  }

  #nested(parse: () => Expression): Expression {
    if (++this.#depth > DEEPEST_NESTING) throw filterError(this.#at, `it nests more than ${DEEPEST_NESTING} deep`);
    const expression = parse();
    this.#depth--;
    return expression;
  }

  #expression(): Expression {
    return this.#nested(() => this.#joined("OR", "||", () => this.#joined("AND", "&&", () => this.#comparison())));
  }

  #joined(kind: "AND" | "OR", symbol: string, operand: () => Expression): Expression {
    const operands = [operand()];
    while (this.#accept(symbol, kind.toLowerCase())) operands.push(operand());
    return operands.length === 1 ? operands[0] : { kind, operands, at: operands[0].at };
  }

  #comparison(): Expression {
    const at = this.#at;
    if (this.#accept("!", "not")) return { kind: "not", operand: this.#nested(() => this.#comparison()), at };
    const left = this.#suffixed(this.#primary());
    if (!COMPARISONS.includes(this.#token)) return left;
    const operator = this.#next().replace("==", "=").replace("<>", "!=") as Comparison;
    return { kind: "compare", operator, left, right: this.#suffixed(this.#primary()), at };
  }

  #suffixed(of: Expression): Expression {
    if (this.#accept(".")) return this.#nested(() => this.#suffixed(this.#named(of)));
    if (!this.#accept("[")) return of;
    const key = this.#expression();
    this.#expect("]");
    return this.#nested(() => this.#suffixed({ kind: "index", of, key, at: of.at }));
  }

  #named(of?: Expression): Expression {
    const at = this.#at;
    if (!/^[a-z_]/i.test(this.#token)) throw this.#unexpected(of ? "a name" : "a field or a value");
    const name = this.#next().toLowerCase();
    if (this.#accept("(")) return { kind: "call", name, of, args: this.#list(")"), at };
    if (!of && this.#accept("=>")) return { kind: "lambda", parameter: name, body: this.#expression(), at };
    return { kind: "name", name, of, at };
  }

  #list(end: string): Expression[] {
    const items: Expression[] = [];
    while (!this.#accept(end)) {
      if (items.length > 0 && !this.#accept(",")) throw this.#unexpected(quote(end));
      items.push(this.#expression());
    }
    return items;
  }

  #primary(): Expression {
    const at = this.#at;
    if (this.#accept("(")) {
      const inner = this.#expression();
      this.#expect(")");
      return inner;
    }
    if (this.#accept("new")) {
      for (const token of "[]{") this.#expect(token);
      return { kind: "array", items: this.#list("}"), at };
    }
    const value = this.#literal(this.#token);
    if (value === undefined) return this.#named();
    this.#next();
    return { kind: "literal", value, at };
  }

  #literal(token: string): Literal | undefined {
    if (/^["']./s.test(token)) return unquoted(token);
    if (/^-?\d/.test(token)) return Number(token);
    if (!/^@\d/.test(token)) return KEYWORDS.get(token.toLowerCase());
    const value = this.#substitutions[Number(token.slice(1))];
    if (value === undefined) throw filterError(this.#at, `substitutions has no value for ${quote(token)}`);
    return value;
  }
}

/** Reads a Dynamic LINQ filter, and puts the substitutions in place of `@0`, `@1`… as values. */
export function parseLinq(filter: string, substitutions: readonly Literal[]): Expression {
  if (filter.length > LONGEST_FILTER) throw filterError(LONGEST_FILTER, "it is too long");
  return new Parser(filter, substitutions).whole();
}

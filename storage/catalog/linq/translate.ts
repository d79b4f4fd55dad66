import { quote } from "../../../table/errors.ts";
import { type Expression, filterError, type Literal, parseLinq } from "./parse.ts";
import {
  checkMember,
  coerce,
  memberKeySql,
  numberOrNullSql,
  referenceOf,
  type ScalarType,
  TYPE_IN_WORDS,
} from "./values.ts";

interface Scalar {
  type: ScalarType;
  sql: string;
  /** For an enumeration: its values. A filter may spell `TIMED_OUT` as `TimedOut` or `timed out`. */
  members?: readonly string[];
}

/** What a name in a filter stands for. `sql` is an expression over the row that is being tested. */
export type LinqField =
  | Scalar
  /** The span from this time to the reference time. */
  | { type: "age"; sql: string }
  /** A JSON object of strings. */
  | { type: "map"; sql: string }
  /** A JSON array. `item` describes the element that its argument, an SQL expression, gives. */
  | { type: "list"; sql: string; item: (sql: string) => LinqField }
  | { type: "record"; fields: LinqFields };

export type LinqFields = Record<string, LinqField>;

export interface LinqFilter {
  /** Absent or blank matches everything. */
  filter?: string;
  substitutions?: readonly Literal[];
  /** Default: now, in UTC. */
  referenceTime?: string;
}

/** An SQL condition. It holds none of the user's text: that is in `values`, bound by the names `@v0`, `@v1`… */
export interface Condition {
  sql: string;
  values: Record<string, string | number | null>;
}

type Scope = Map<string, LinqField>;
type Call = Extract<Expression, { kind: "call" }>;

const MOST_VALUES = 5_000;
/** Each level multiplies the work by the length of a list. */
const DEEPEST_ANY = 2;

/** SQLite refuses an expression that is 1,000 deep, which a plain chain would be. */
function balanced(operator: string, parts: readonly string[]): string {
  if (parts.length === 1) return parts[0];
  const half = parts.length >> 1;
  return `(${balanced(operator, parts.slice(0, half))} ${operator} ${balanced(operator, parts.slice(half))})`;
}

function isName(expression: Expression | undefined, name: string): boolean {
  return expression?.kind === "name" && expression.of === undefined && expression.name === name;
}

function fieldIn(fields: LinqFields, name: string): LinqField | undefined {
  return Object.entries(fields).find(([key]) => key.toLowerCase() === name)?.[1];
}

class Translator {
  readonly values: Condition["values"] = {};
  readonly #root: LinqField;
  readonly #reference: ReturnType<typeof referenceOf>;
  #count = 0;
  #anyDepth = 0;

  constructor(fields: LinqFields, referenceTime: string | undefined) {
    this.#root = { type: "record", fields };
    this.#reference = referenceOf(referenceTime);
  }

  #bind(value: string | number | null, at: number): string {
    if (this.#count >= MOST_VALUES) throw filterError(at, `it has more than ${MOST_VALUES} values`);
    this.values[`v${this.#count}`] = value;
    return `@v${this.#count++}`;
  }

  /** The SQL of an expression that must have this type. */
  typed(expression: Expression, type: ScalarType, scope: Scope): string {
    return this.#ofType(expression, type, scope).sql;
  }

  #ofType(expression: Expression, type: ScalarType, scope: Scope): Scalar {
    const { at } = expression;
    if (expression.kind === "literal") return { type, sql: this.#bind(coerce(expression.value, type, at), at) };
    const field = this.#resolve(expression, scope);
    if (field.type !== type)
      throw filterError(at, `expected ${type === "boolean" ? "a condition" : TYPE_IN_WORDS[type]}`);
    return field;
  }

  /** The SQL of a field and of what it is compared with. Where one is an enumeration, neither's spelling counts. */
  #sides(field: Scalar, expression: Expression, scope: Scope): string[] {
    const sides = [field, this.#ofType(expression, field.type, scope)];
    return sides.map((side) => (sides.some(({ members }) => members) ? memberKeySql(side) : side.sql));
  }

  #resolve(expression: Expression, scope: Scope): LinqField {
    const { at } = expression;
    switch (expression.kind) {
      case "literal": {
        const own = typeof expression.value;
        const type = own === "number" || own === "boolean" ? own : "text";
        return { type, sql: this.typed(expression, type, scope) };
      }
      case "name":
        return this.#name(expression, scope);
      case "call":
        return this.#call(expression, scope);
      case "index":
        return { type: "text", sql: this.#entry(this.#resolve(expression.of, scope), expression.key) };
      case "not":
        // A test of something missing is null in SQL and false in LINQ, so its opposite is true.
        return { type: "boolean", sql: `(${this.typed(expression.operand, "boolean", scope)} IS NOT TRUE)` };
      case "AND":
      case "OR": {
        const parts = expression.operands.map((operand) => this.typed(operand, "boolean", scope));
        return { type: "boolean", sql: balanced(expression.kind, parts) };
      }
      case "compare":
        return { type: "boolean", sql: this.#compare(expression, scope) };
      default:
        throw filterError(at, "expected a field or a value");
    }
  }

  #name({ name, of, at }: Extract<Expression, { kind: "name" }>, scope: Scope): LinqField {
    const span = isName(of, "relativetime") ? this.#reference.spans.get(name) : undefined;
    if (span !== undefined) return { type: "span", sql: this.#bind(span, at) };
    const it = scope.get("it") ?? this.#root;
    if (!of && (name === "it" || scope.has(name))) return scope.get(name) ?? it;
    const owner = of && this.#resolve(of, scope);
    if (owner?.type === "list" && name === "count") return { type: "number", sql: `json_array_length(${owner.sql})` };
    const owners = (owner ? [owner] : [it, this.#root]).filter((each) => each.type === "record");
    const field = owners.map(({ fields }) => fieldIn(fields, name)).find((found) => found !== undefined);
    if (field?.type === "age") return { type: "span", sql: `(${this.#bind(this.#reference.now, at)} - ${field.sql})` };
    if (field) return field;
    const known = owners[0] && `The fields are ${Object.keys(owners[0].fields).join(", ")}.`;
    throw filterError(at, `there is no field ${quote(name)}`, known);
  }

  #entry(map: LinqField, key: Expression): string {
    if (map.type !== "map" || key.kind !== "literal" || typeof key.value !== "string") {
      throw filterError(key.at, 'a key is given only to properties, as in properties["key"]');
    }
    return `(${map.sql} ->> ${this.#bind(`$.${JSON.stringify(key.value)}`, key.at)})`;
  }

  #scalar(expression: Expression, scope: Scope): Scalar {
    const field = this.#resolve(expression, scope);
    if (field.type === "map" || field.type === "list" || field.type === "record" || field.type === "age") {
      throw filterError(expression.at, "expected a field that holds one value");
    }
    return field;
  }

  #compare({ operator, left, right }: Extract<Expression, { kind: "compare" }>, scope: Scope): string {
    const isSwapped = left.kind === "literal";
    const [field, value] = [this.#scalar(isSwapped ? right : left, scope), isSwapped ? left : right];
    const sides = this.#sides(field, value, scope);
    checkMember(field.members, value);
    const [first, second] = isSwapped ? sides.reverse() : sides;
    const symbol = operator === "=" ? "IS" : operator === "!=" ? "IS NOT" : operator;
    return field.type === "boolean"
      ? `((${first} IS TRUE) ${symbol} (${second} IS TRUE))`
      : `(${first} ${symbol} ${second})`;
  }

  #call(call: Call, scope: Scope): LinqField {
    const { name, of, args, at } = call;
    const only = args.length === 1 ? args[0] : undefined;
    if (only && (of ? isName(of, "datetime") && name === "parse" : name === "datetime")) {
      return { type: "time", sql: this.typed(only, "time", scope) };
    }
    if (only && isName(of, "string") && name === "isnullorempty") {
      return { type: "boolean", sql: `(coalesce(${this.typed(only, "text", scope)}, '') = '')` };
    }
    if (only && isName(of, "safeconvert") && (name === "todecimal" || name === "todouble")) {
      return { type: "number", sql: numberOrNullSql(this.typed(only, "text", scope)) };
    }
    if (only && of?.kind === "array" && name === "contains") {
      return { type: "boolean", sql: this.#isAmong(only, of.items, scope) };
    }
    const target = of && this.#resolve(of, scope);
    if (target?.type === "text" && args.length === 0 && (name === "tolower" || name === "toupper")) {
      return target.members ? target : { type: "text", sql: `${name.slice(2)}(${target.sql})` };
    }
    const sql = target && args.length <= 1 ? this.#test(target, name, only, scope) : undefined;
    if (sql !== undefined) return { type: "boolean", sql };
    throw filterError(
      at,
      `the method ${quote(name)} cannot be used like this`,
      'Text has Contains("x"), StartsWith("x") and EndsWith("x"). A list has Any(condition).',
    );
  }

  #test(target: LinqField, method: string, argument: Expression | undefined, scope: Scope): string | undefined {
    if (target.type === "list" && (method === "any" || (method === "contains" && argument))) {
      return this.#any(target, argument, method === "contains", scope);
    }
    if (!argument) return undefined;
    if (target.type === "map" && method === "containskey") return `(${this.#entry(target, argument)} IS NOT NULL)`;
    if (target.type !== "text") return undefined;
    const [text, part] = this.#sides(target, argument, scope);
    if (method === "contains") return `(instr(${text}, ${part}) > 0)`;
    if (method === "startswith") return `(instr(${text}, ${part}) = 1)`;
    return method === "endswith" ? `(substr(${text}, -length(${part}), length(${part})) = ${part})` : undefined;
  }

  #any(
    list: Extract<LinqField, { type: "list" }>,
    test: Expression | undefined,
    isValue: boolean,
    scope: Scope,
  ): string {
    if (!test) return `(json_array_length(${list.sql}) > 0)`;
    if (++this.#anyDepth > DEEPEST_ANY) throw filterError(test.at, `Any nests more than ${DEEPEST_ANY} deep`);
    const alias = `item${this.#anyDepth}`;
    const [name, body] = test.kind === "lambda" ? [test.parameter, test.body] : [isValue ? "" : "it", test];
    const left: Expression = { kind: "name", name, at: test.at };
    const condition: Expression = isValue ? { kind: "compare", operator: "=", left, right: body, at: test.at } : body;
    const sql = this.typed(condition, "boolean", new Map(scope).set(name, list.item(`${alias}.value`)));
    this.#anyDepth--;
    return `EXISTS (SELECT 1 FROM json_each(${list.sql}) AS ${alias} WHERE ${sql})`;
  }

  #isAmong(needle: Expression, items: readonly Expression[], scope: Scope): string {
    const { type, sql, members } = this.#scalar(needle, scope);
    const values = items.map((item) => {
      if (item.kind !== "literal") throw filterError(item.at, "expected a value");
      checkMember(members, item);
      return coerce(item.value, type, item.at);
    });
    const [own, each] = members ? [{ sql, members }, { sql: "value" }].map(memberKeySql) : [sql, "value"];
    const among = `${own} IN (SELECT ${each} FROM json_each(${this.#bind(JSON.stringify(values), needle.at)}))`;
    return values.includes(null) ? `(${among} OR ${sql} IS NULL)` : `(${among})`;
  }
}

/**
 * Turns a Dynamic LINQ filter into a condition, or throws a `UserError` that says where it is wrong. Qualify the
 * fields' columns with their table: inside `Any`, a bare `id`, `key`, `type` or `value` would be `json_each`'s.
 */
export function linqCondition(
  { filter = "", substitutions = [], referenceTime }: LinqFilter,
  fields: LinqFields,
): Condition {
  if (filter.trim() === "") return { sql: "TRUE", values: {} };
  const translator = new Translator(fields, referenceTime);
  const sql = translator.typed(parseLinq(filter, substitutions), "boolean", new Map());
  return { sql, values: translator.values };
}

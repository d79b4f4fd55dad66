import { createReadStream } from "node:fs";
import { SaxesParser } from "saxes";
import { UserError } from "../../../table/errors.ts";
import type { InputFile } from "../format.ts";
import type { Measurement } from "./report.ts";

const MOST_DEPTH = 1000;
/** Testers append one report to another, and copy instruments' replies into them as they came. */
const FORGIVEN = /only one root|XML declaration|expected one of|disallowed character\.|malformed character entity/;

export class Element {
  /** Without its namespace prefix. */
  readonly name: string;
  readonly attributes: Record<string, string | undefined>;
  readonly parent: Element | undefined;
  children: Element[] = [];
  text = "";
  /** Of a step that has been read. Its children have been dropped, so that a long report takes little memory. */
  measurements: Measurement[] | undefined;

  constructor(name: string, attributes: Element["attributes"], parent: Element | undefined) {
    this.name = name.slice(name.indexOf(":") + 1);
    this.attributes = attributes;
    this.parent = parent;
  }

  /** The first child of the first name, then its first child of the second, and so on. */
  find(...names: string[]): Element | undefined {
    let element: Element | undefined = this;
    for (const name of names) element = element?.children.find((child) => child.name === name);
    return element;
  }

  all(name: string): Element[] {
    return this.children.filter((child) => child.name === name);
  }

  /** The measurements of the nearest steps below it. */
  measurementsBelow(): Measurement[] {
    return this.children.flatMap((child) => child.measurements ?? child.measurementsBelow());
  }
}

/** Calls `onEnd` with each element as it ends. An element for which that returns false is dropped from the tree. */
export async function walkXml(file: InputFile, onEnd: (element: Element) => boolean): Promise<void> {
  const parser = new SaxesParser();
  let current: Element | undefined;
  let depth = 0;
  const addText = (text: string): void => {
    if (current && current.children.length === 0) current.text += text;
  };
  const fail = (problem: string, fix: string): never => {
    throw new UserError({ line: parser.line, problem, fix });
  };
  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MOST_DEPTH)
      fail(`The XML is nested more than ${MOST_DEPTH} levels deep`, "Nest fewer sequence calls.");
    current = new Element(name, attributes, current);
  });
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("closetag", () => {
    const element = current as Element;
    current = element.parent;
    depth--;
    if (onEnd(element)) current?.children.push(element);
  });
  parser.on("error", ({ message }) => {
    if (FORGIVEN.test(message)) return;
    const what = message.replace(/^\d+:\d+: |\.$/g, "");
    fail(`The report is not well-formed XML (${what})`, "Copy it again, or have the tester write it again.");
  });
  if (file.bytes) parser.write(file.bytes.toString());
  else
    for await (const text of createReadStream(file.path, { encoding: "utf8", end: file.size - 1 })) parser.write(text);
  if (file.growing) return;
  if (depth > 0) fail("The report is cut short", "Copy it again, or wait until the test has ended.");
  parser.close();
}

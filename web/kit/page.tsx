import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import { Button } from "./button.tsx";
import { go, lastHref, route, setParams, useTitle } from "./route.ts";
import { shownName } from "./text.tsx";

interface HeadingProps {
  title: string;
  /** The list that this view is an item of. */
  parent?: { title: string; path: string[] };
  about?: ComponentChildren;
  children?: ComponentChildren;
}

function ParentLink({ title, path }: Required<HeadingProps>["parent"]): VNode {
  const url = lastHref(path);
  function onClick(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(url, "return");
  }
  return (
    <a href={url} onClick={onClick}>
      {title}
    </a>
  );
}

export function Heading({ title, parent, about, children }: HeadingProps): VNode {
  useTitle(shownName(title));
  return (
    <header class="heading">
      <div class="heading-text">
        <div class="heading-line">
          {parent && <ParentLink {...parent} />}
          <h1 title={title}>{shownName(title)}</h1>
        </div>
        {about && <p class="facts">{about}</p>}
      </div>
      {children}
    </header>
  );
}

/** Each tab is a link, so it has a URL of its own. */
export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { title: string; url: string; isOpen: boolean }[];
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ title, url, isOpen }) => (
        <a key={title} href={url} aria-current={isOpen ? "page" : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

/** The token that leads to the page of a list that the URL names. */
export function pageToken(params: URLSearchParams): string | undefined {
  return params.getAll("page").at(-1);
}

/** Tokens only lead forwards, so the URL keeps those of the pages before. */
export function Pager({ next }: { next: string | null }): VNode | null {
  const tokens = route.use().params.getAll("page");
  if (tokens.length === 0 && next === null) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">Page {tokens.length + 1}</span>
      <Button disabled={tokens.length === 0} onClick={() => setParams({ page: tokens.slice(0, -1) })}>
        Previous
      </Button>
      <Button disabled={next === null} onClick={() => setParams({ page: [...tokens, next ?? ""] })}>
        Next
      </Button>
    </nav>
  );
}

/** A list's pages go by tokens, or by how many items they skip. */
const FIRST_PAGE = { page: undefined, skip: undefined };

interface SearchProps {
  param: string;
  label: string;
  suggestions?: readonly string[];
  onFocus?(): void;
}

/** A box that searches a list as it is typed in, from the first page. */
export function SearchBox({ param, label, suggestions, onFocus }: SearchProps): VNode {
  const listId = useId();
  return (
    <>
      {" "}
      <input
        list={suggestions && listId}
        onFocus={onFocus}
        type="search"
        aria-label={label}
        placeholder={label}
        value={route.use().params.get(param) ?? ""}
        onInput={({ currentTarget }) => setParams({ [param]: currentTarget.value, ...FIRST_PAGE }, "replace")}
      />
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((text) => (
            <option key={text} value={text} />
          ))}
        </datalist>
      )}
    </>
  );
}

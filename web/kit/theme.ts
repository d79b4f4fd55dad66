import { createStore } from "./store.ts";

type Theme = "light" | "dark";

const SAVED = "tabledrop.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (prefersDark.matches ? "dark" : "light");

export const theme = createStore<Theme>("light");

function applyTheme(): void {
  const chosen = (localStorage.getItem(SAVED) as Theme | null) ?? systemTheme();
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

/** Going back to the system's theme forgets the choice, so the page follows the system again. */
export function toggleTheme(): void {
  const other = theme.get() === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(SAVED);
  else localStorage.setItem(SAVED, other);
  applyTheme();
}

prefersDark.addEventListener("change", applyTheme);
applyTheme();

// The address holds all state: #/VIEW?KEY=VALUE&…
import { Store, useStore } from "./store";

export type Parameters = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  parameters: Partial<Record<string, string>>;
}

/** These say which dumps are shown, and so go along to every view. */
const SCOPE_KEYS = ["dump", "before"];

function readAddress(address: string): Route {
  const [view = "", query = ""] = address.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { view: view || "overview", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

const RETRY_MILLISECONDS = 500;

const current = new Store(readAddress(location.hash));
let retry: number | undefined;

addEventListener("popstate", () => {
  clearTimeout(retry);
  current.set(readAddress(location.hash));
});

/** Browsers ignore or refuse changes that come as fast as a key repeats. */
function record(address: string, how: "push" | "replace") {
  clearTimeout(retry);
  const wanted = new URL(address, location.href).href;
  try {
    if (wanted !== location.href) history[`${how}State`](null, "", wanted);
  } catch {
    // It is tried again.
  }
  if (wanted !== location.href) retry = setTimeout(() => record(address, how), RETRY_MILLISECONDS);
}

export const useRoute = () => useStore(current);

export function addressOf(view: string, parameters: Parameters = {}): string {
  const scope = Object.entries(current.value.parameters).filter(([key]) => SCOPE_KEYS.includes(key));
  const given = Object.entries({ ...Object.fromEntries(scope), ...parameters }).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [[key, String(value)]],
  );
  return `#/${view}${given.length ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

export function go(address: string, how: "push" | "replace" = "push") {
  record(address, how);
  current.set(readAddress(address));
}

/** Changes some parameters of the view. What is typed or merely opened replaces the step in the history. */
export function change(changes: Parameters, how: "push" | "replace" = "push") {
  go(addressOf(current.value.view, { ...current.value.parameters, ...changes }), how);
}

/** The address is the user's text, so a choice is looked up and not taken on trust. */
export function chosen<Choice extends string>(given: string | undefined, choices: readonly [Choice, ...Choice[]]) {
  return choices.find((choice) => choice === given) ?? choices[0];
}

export const listed = (given: string | undefined) => given?.split(" ") ?? [];

export const toggled = (list: string[], item: string) =>
  (list.includes(item) ? list.filter((each) => each !== item) : [...list, item]).join(" ");

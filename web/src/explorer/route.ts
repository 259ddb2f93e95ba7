// The address holds all state: #/VIEW?KEY=VALUE&…
import { Store, useStore } from "./store";

export type Parameters = Record<string, string | number | undefined>;

export interface Route {
  view: string;
  parameters: Partial<Record<string, string>>;
}

/** These say which dumps are shown, and so go along to every view. */
const SCOPE_KEYS = ["dump", "before"];

function readAddress(): Route {
  const [view = "", query = ""] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { view: view || "overview", parameters: Object.fromEntries(new URLSearchParams(query)) };
}

const current = new Store(readAddress());
addEventListener("popstate", () => current.set(readAddress()));

export const useRoute = () => useStore(current);

export function addressOf(view: string, parameters: Parameters = {}): string {
  const scope = Object.entries(current.value.parameters).filter(([key]) => SCOPE_KEYS.includes(key));
  const given = Object.entries({ ...Object.fromEntries(scope), ...parameters }).flatMap(([key, value]) =>
    value === undefined || value === "" ? [] : [[key, String(value)]],
  );
  return `#/${view}${given.length ? "?" : ""}${new URLSearchParams(given).toString()}`;
}

export function go(address: string, how: "push" | "replace" = "push") {
  if (address === location.hash) return;
  if (how === "push") history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  current.set(readAddress());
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

// The requests that src/explorer/requests.h describes. Their addresses are relative, so they carry the token.
import { Store } from "./store";

export interface Status {
  is_ready: boolean;
  stage: number;
  done: number;
  total: number;
  trace: string;
  before: string;
}

export type Cell = string | number | null | { literal: string };

export interface Result {
  start: number;
  columns: string[];
  rows: Cell[][];
  has_more: boolean;
}

export const isGone = new Store(false);

async function request(address: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch((error: unknown) => {
    if (init?.signal?.aborted) throw error;
    return undefined;
  });
  // Another heapsql may have the port by now.
  isGone.set(!response || response.status === 403);
  if (!response) throw new Error("heapsql does not answer.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function cutOff(): never {
  throw new Error("The query failed after its first rows.");
}

export const getStatus = async () => (await (await request("status")).json()) as Status;

const post = (script: string, options: Record<string, string>, signal: AbortSignal) =>
  request(`query?${new URLSearchParams(options).toString()}`, { method: "POST", body: script, signal });

/** To abort it cancels the query. */
export const runQuery = async (script: string, options: Record<string, string>, signal: AbortSignal) =>
  (await (await post(script, options, signal)).json().catch(cutOff)) as Result;

export const runForCsv = async (script: string, options: Record<string, string>, signal: AbortSignal) =>
  (await post(script, { ...options, format: "csv" }, signal)).blob().catch(cutOff);

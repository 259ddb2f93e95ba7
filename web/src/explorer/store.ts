// A value that outlives the views, and draws those that use it again when it changes.
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<Value> {
  readonly listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setSeen] = useState({ value: store.value });
  useLayoutEffect(() => {
    const listener = () => setSeen((seen) => (seen.value === store.value ? seen : { value: store.value }));
    store.listeners.add(listener);
    listener();
    return () => void store.listeners.delete(listener);
  }, [store]);
  return store.value;
}

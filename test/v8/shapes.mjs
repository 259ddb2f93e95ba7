// Leaks in many shapes, with secrets in them. `node shapes.mjs` writes 1.heapsnapshot, 2 and 3.
import v8 from 'v8';

const numbers = () => new Array(200).fill(0.5);
const secret = (kind, i) => ['hush', kind, i.toString(16).replace(/\d/g, (d) => 'ghijklmnop'[d])].join('');

class Item { data = numbers(); }
class Passing {}
class Registry extends Map {}
class Vault {
  static everything = [];
  #store = new Set();
  add(item) { this.#store.add(item); }
}

export const exported = new Registry();
const vault = new Vault();
const controller = new AbortController();
const byUser = {};
const lone = {};
const state = { inner: { queue: [] } };
const keys = [];
const notes = new WeakMap();
let passing = [];
const pages = new WeakMap();
const readers = [];
const counts = new Map();
const seen = new Set();
const owners = [new Vault(), function owner() {}, globalThis];
const guarded = {};

function hide() {
  for (const owner of owners) owner[secret('member', 0)] = numbers();
  guarded[Symbol.for(secret('symbol', 0))] = numbers();
  const kept = numbers();
  Object.defineProperty(guarded, secret('getter', 0), { get: () => kept, configurable: true });
}

function serve(i) {
  exported.set(secret('key', i), new Item());
  vault.add(new Item());
  Vault.everything.push(new Item());
  byUser[secret('user', i)] = { text: secret('text', i), data: numbers() };
  state.inner.queue.push({ data: numbers() });
  counts.set(i, i % 2 ? i : {});
  seen.add(i);
  readers.push({});
  pages.set(readers.at(-1), Buffer.alloc(900 + i % 200, secret('page', i)).toString());
  keys.push({});
  notes.set(keys.at(-1), new Item());
  passing.push(new Passing());
  const watched = new Item();
  controller.signal.addEventListener('abort', function onAbort() { return watched; });
}

process.removeAllListeners('warning');
let round = 0;
const timer = setInterval(() => {
  passing = [];
  hide();
  for (let i = 0; i < 200; i++) serve(round * 200 + i);
  lone[secret('lone', 0)] ??= new Array(100000).fill(0.5);
  v8.writeHeapSnapshot(`${++round}.heapsnapshot`);
  if (round === 3) clearInterval(timer);
}, 1);

// A shop with three leaks: `node shop.js FIRST SECOND` writes a snapshot after a few requests, and one after many.
// With `--mended` at the end it has none.
'use strict';
const { EventEmitter } = require('events');
const v8 = require('v8');

const [first, second, option] = process.argv.slice(2);
const isMended = option === '--mended';

class Session {
  basket = new Array(256).fill(0.5);
}

class Receipt {
  lines = new Array(128).fill(0.5);
}

class Banner {
  pixels = new Array(64).fill(0.5);
}

class Mailer {
  retries = [];
}

const sessions = new Map();
const mailer = new Mailer();
const prices = new EventEmitter().setMaxListeners(0);

function serve(request) {
  const token = `token-${request}`;
  sessions.set(token, new Session());

  const receipt = new Receipt();
  mailer.retries.push(function sendAgain() {
    return receipt;
  });

  showBanner();
  if (isMended) {
    sessions.delete(token);
    mailer.retries.pop();
  }
}

function showBanner() {
  const banner = new Banner();
  const redraw = () => banner;
  prices.on('change', redraw);
  if (isMended) prices.off('change', redraw);
}

let served = 0;
const timer = setInterval(() => {
  for (let i = 0; i < (served ? 2000 : 10); i++) serve(served + i);
  v8.writeHeapSnapshot(served ? second : first);
  if (served) clearInterval(timer);
  served += 10;
}, 1);

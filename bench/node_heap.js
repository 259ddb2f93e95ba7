// Writes a snapshot of a heap like a web shop's: `node node_heap.js CUSTOMERS FILE`.
// Each 100,000 customers make about 200 MB of it.
'use strict';
const { EventEmitter } = require('events');
const v8 = require('v8');

class Product {
  constructor(id) {
    this.name = `product ${id}`;
    this.price = id + 0.99;
    this.tags = [`tag ${id % 50}`, `brand ${id % 700}`];
  }
}

class Line {
  constructor(product, count) {
    this.product = product;
    this.count = count;
  }
}

class Order {
  constructor(customer, lines) {
    this.customer = customer;
    this.lines = lines;
    this.placed = new Date();
  }
}

class Customer {
  constructor(id) {
    this.email = `customer${id}@example.com`;
    this.address = JSON.parse(`{"street":"${id} High Street","city":"City ${id % 900}"}`);
    this.orders = [];
  }
}

class Session {
  constructor(customer) {
    this.customer = customer;
    this.seen = new Set();
    this.refresh = () => customer.email;
  }
}

class Shop extends EventEmitter {
  products = Array.from({ length: 20000 }, (_, id) => new Product(id));
  customers = [];
  sessions = new Map();
  notes = new WeakMap();

  serve(id) {
    const product = (n) => this.products[(id * 7919 + n * 104729) % this.products.length];
    const customer = new Customer(id);
    for (let n = 0; n < 1 + (id % 3); n++) {
      customer.orders.push(new Order(customer, [new Line(product(n), 1), new Line(product(n + 3), 2)]));
    }
    const session = new Session(customer);
    session.seen.add(product(0)).add(product(1));
    this.customers.push(customer);
    this.sessions.set(id.toString(36).padStart(12, '0'), session);
    if (id % 10 === 0) this.notes.set(customer, { visits: [id] });
    if (id % 20 === 0) this.on('sale', function onSale() { return session; });
  }
}

const shop = (globalThis.shop = new Shop().setMaxListeners(0));
for (let id = 0; id < Number(process.argv[2]); id++) shop.serve(id);
v8.writeHeapSnapshot(process.argv[3]);

// Sorts the tables and draws the flame graphs and charts. Names from the trace only ever become textContent.
'use strict';

const BOX_HEIGHT = 20;
const NARROWEST_BOX = 0.001; // Of the graph's width.

function formatAmount(amount, unit) {
  if (unit === 'nanoseconds') return `${(amount / 1e9).toFixed(2)} s`;
  if (unit !== 'bytes') return amount.toLocaleString('en');
  const power = Math.floor(Math.log2(Math.max(Math.abs(amount), 1)) / 10);
  return power ? `${(amount / 1024 ** power).toFixed(1)} ${'KMGTPE'[power - 1]}iB` : `${Math.round(amount)} B`;
}

function formatShare(part, whole) {
  return whole > 0 ? ` (${(100 * part / whole).toFixed(1)}%)` : '';
}

function sortBy(header) {
  const isNumber = header.classList.contains('number');
  const [first, second] = isNumber ? ['descending', 'ascending'] : ['ascending', 'descending'];
  const order = header.getAttribute('aria-sort') === first ? second : first;
  for (const other of header.parentNode.children) other.removeAttribute('aria-sort');
  header.setAttribute('aria-sort', order);
  const cell = row => row.cells[header.cellIndex];
  const compare = isNumber ? (a, b) => (cell(a).dataset.number ?? 0) - (cell(b).dataset.number ?? 0)
                           : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent);
  const body = header.closest('table').tBodies[0];
  body.append(...[...body.rows].sort((a, b) => order === 'ascending' ? compare(a, b) : compare(b, a)));
}

// Lists the nodes, parents first, under a new root. A box is as wide as the largest of its node's sizes,
// taken without their signs, and never narrower than its children: so every child fits, whatever the values.
function buildTree(rows) {
  const root = {name: 'all', size: 0, before_size: rows[0].before_size === null ? null : 0, children: []};
  const byId = new Map(rows.map(row => [row.id, {...row, children: []}]));
  for (const node of byId.values()) {
    node.parent = byId.get(node.parent_id) ?? root;
    node.parent.children.push(node);
  }
  for (const child of root.children) {
    root.size += child.size;
    if (root.before_size !== null) root.before_size += child.before_size;
  }
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children);
  for (const node of [...nodes].reverse()) {
    node.children.sort((a, b) => b.width - a.width);
    node.width = Math.max(Math.abs(node.size), Math.abs(node.before_size ?? 0), 1,
                          node.children.reduce((sum, child) => sum + child.width, 0));
  }
  root.left = root.depth = 0;
  for (const node of nodes) {
    let left = node.left;
    for (const child of node.children) {
      Object.assign(child, {left, depth: node.depth + 1});
      left += child.width;
    }
  }
  return nodes;
}

// In a comparison red grew and blue shrank. Otherwise a name keeps one warm colour, and blue is negative.
function colourOf(node) {
  if (node.before_size !== null) {
    const change = (node.size - node.before_size) / Math.max(Math.abs(node.size), Math.abs(node.before_size), 1);
    const strength = Math.sqrt(Math.min(Math.abs(change), 1));
    return `hsl(${change > 0 ? 4 : 215} ${90 * strength}% ${86 - 18 * strength}%)`;
  }
  const hash = [...node.name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 0);
  return `hsl(${node.size < 0 ? 215 : 12 + hash % 38} 88% ${68 + hash % 9}%)`;
}

class FlameGraph {
  constructor(element) {
    this.unit = element.dataset.unit;
    this.nodes = buildTree(JSON.parse(element.dataset.rows));
    this.root = this.nodes[0];
    element.append(document.getElementById('flame').content.cloneNode(true));
    [this.input, this.found, this.reset, this.boxes, this.detail] =
        ['input', 'output', 'button', '.boxes', '.detail'].map(selector => element.querySelector(selector));
    this.input.addEventListener('input', () => this.search());
    this.reset.addEventListener('click', () => this.zoom(this.root));
    this.detail.textContent =
        (this.root.before_size === null ? '' : 'Red grew and blue shrank. ') + 'Click a box to zoom in.';
    this.zoom(this.root);
  }

  describe(node) {
    const size = formatAmount(node.size, this.unit);
    if (node.before_size === null) return `${node.name}: ${size}${formatShare(node.size, this.root.size)}`;
    const change = node.size - node.before_size;
    return `${node.name}: ${change < 0 ? '' : '+'}${formatAmount(change, this.unit)}, ` +
        `from ${formatAmount(node.before_size, this.unit)} to ${size}`;
  }

  makeBox(node, left, width) {
    const box = document.createElement('div');
    box.className = 'box';
    box.classList.toggle('match', Boolean(node.matches));
    box.classList.toggle('ancestor', node.depth < this.focus.depth);
    box.textContent = width > 0.02 ? node.name : '';
    box.title = this.describe(node);
    Object.assign(box.style, {
      left: `${100 * left}%`, width: `${100 * width}%`, top: `${node.depth * BOX_HEIGHT}px`,
      background: colourOf(node),
    });
    box.addEventListener('click', () => this.zoom(node));
    box.addEventListener('mouseenter', () => { this.detail.textContent = box.title; });
    return box;
  }

  zoom(focus) {
    this.focus = focus;
    this.reset.disabled = focus === this.root;
    const boxes = [];
    for (let above = focus.parent; above; above = above.parent) boxes.push(this.makeBox(above, 0, 1));
    const shown = [focus];
    for (const node of shown) {
      boxes.push(this.makeBox(node, (node.left - focus.left) / focus.width, node.width / focus.width));
      shown.push(...node.children.filter(child => child.width >= focus.width * NARROWEST_BOX));
    }
    this.boxes.replaceChildren(...boxes);
    this.boxes.style.height = `${(shown.at(-1).depth + 1) * BOX_HEIGHT}px`;
  }

  // A match inside another is not counted again.
  search() {
    const wanted = this.input.value.toLowerCase();
    let size = 0;
    for (const node of this.nodes.slice(1)) {
      node.matches = wanted !== '' && node.name.toLowerCase().includes(wanted);
      node.isCounted = node.matches || node.parent.isCounted;
      if (node.matches && !node.parent.isCounted) size += node.size;
    }
    this.found.textContent =
        wanted && `Matched ${formatAmount(size, this.unit)}${formatShare(size, this.root.size)}`;
    this.zoom(this.focus);
    this.boxes.querySelector('.match')?.scrollIntoView({block: 'nearest'});
  }
}

function addShape(parent, name, attributes, text = '') {
  const shape = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, value);
  shape.textContent = text;
  return parent.appendChild(shape);
}

function drawChart(element) {
  const [left, right, top, bottom] = [80, 1130, 10, 130];
  const dumps = JSON.parse(element.dataset.rows);
  const low = dumps.reduce((least, dump) => Math.min(least, dump.size), 0);
  const high = dumps.reduce((most, dump) => Math.max(most, dump.size), low + 1);
  const duration = dumps.at(-1).seconds;
  const x = dump => left + (right - left) * (duration ? dump.seconds / duration : (dump.dump - 1) / (dumps.length - 1));
  const y = size => bottom - (bottom - top) * (size - low) / (high - low);
  const label = size => formatAmount(size, element.dataset.unit);
  const svg = addShape(element, 'svg', {viewBox: `0 0 ${right + 20} ${bottom + 22}`});
  for (const size of [low, (low + high) / 2, high]) {
    addShape(svg, 'line', {x1: left, x2: right, y1: y(size), y2: y(size)});
    addShape(svg, 'text', {'x': left - 8, 'y': y(size) + 4, 'text-anchor': 'end'}, label(size));
  }
  addShape(svg, 'text', {x: left, y: bottom + 18}, '0 s');
  addShape(svg, 'text', {'x': right, 'y': bottom + 18, 'text-anchor': 'end'}, `${duration} s`);
  addShape(svg, 'polyline', {points: dumps.map(dump => `${x(dump)},${y(dump.size)}`).join(' ')});
  for (const dump of dumps) {
    const point = addShape(svg, 'circle', {cx: x(dump), cy: y(dump.size), r: 3});
    addShape(point, 'title', {}, `Dump ${dump.dump}, at ${dump.seconds} s: ${label(dump.size)}`);
  }
}

for (const header of document.querySelectorAll('th')) header.addEventListener('click', () => sortBy(header));
for (const element of document.querySelectorAll('.flame')) new FlameGraph(element);
for (const element of document.querySelectorAll('.chart')) drawChart(element);

// Where the boxes of a flame graph go.

/** A row of heap_flame or heap_flame_changes. */
export interface FlameNode {
  hash: string;
  parent_hash: string | null;
  name: string;
  size: number;
  self_size: number;
  pruned_size: number;
  pruned_count: number;
  count?: number | null;
  object_id?: number | null;
  before_size?: number;
  before_self_size?: number;
  before_pruned_size?: number;
  is_match?: number;
  matched_size?: number;
  before_matched_size?: number;
}

export interface Box {
  key: string;
  /** For the box of all that is too small to draw, the node above it. */
  node: FlameNode;
  /** How many children that box stands for, and 0 for any other. */
  restCount: number;
  size: number;
  beforeSize: number | undefined;
  depth: number;
  left: number;
  width: number;
  parent: Box | undefined;
  isAboveFocus: boolean;
  isMatch: boolean;
}

interface Branch {
  node: FlameNode;
  parent: Branch | undefined;
  children: Branch[];
  weight: number;
}

const larger = (size: number, before = 0) => Math.max(Math.abs(size), Math.abs(before));

/** A part is as wide as it is on its larger side, whatever its sign, so children always fit in their parent. */
function weigh(nodes: FlameNode[]): Map<string, Branch> {
  const branches = new Map<string, Branch>();
  for (const node of nodes) {
    const weight = larger(node.self_size, node.before_self_size) + larger(node.pruned_size, node.before_pruned_size);
    const branch: Branch = { node, parent: branches.get(node.parent_hash ?? ""), children: [], weight };
    branch.parent?.children.push(branch);
    branches.set(node.hash, branch);
  }
  for (const branch of [...branches.values()].reverse()) if (branch.parent) branch.parent.weight += branch.weight;
  return branches;
}

function boxOf(node: FlameNode, parent: Box | undefined, left: number, width: number): Box {
  return {
    key: node.hash,
    node,
    restCount: 0,
    size: node.size,
    beforeSize: node.before_size,
    parent,
    left,
    width,
    depth: parent ? parent.depth + 1 : 0,
    isAboveFocus: false,
    isMatch: Boolean(node.is_match),
  };
}

function restOf(box: Box, drawn: Branch[], hiddenCount: number, isInMatch: boolean): Box {
  const left = (amount: (node: FlameNode) => number | undefined) =>
    drawn.reduce((rest, child) => rest - (amount(child.node) ?? 0), amount(box.node) ?? 0);
  const { node } = box;
  return {
    ...boxOf(node, box, 0, 0),
    key: `${node.hash}+`,
    restCount: node.pruned_count + hiddenCount,
    size: left((each) => each.size) - node.self_size,
    beforeSize:
      node.before_size === undefined ? undefined : left((each) => each.before_size) - (node.before_self_size ?? 0),
    isMatch: !isInMatch && Boolean(left((each) => each.matched_size) || left((each) => each.before_matched_size)),
  };
}

/** Lefts and widths are shares of the whole width. Children below `least` of it join the pruned ones. */
export function layOut(nodes: FlameNode[], focus: string | undefined, least: number): Box[] {
  const branches = weigh(nodes);
  const top = branches.get(focus ?? "") ?? branches.values().next().value;
  if (!top) return [];
  const boxes: Box[] = [];
  const above: Branch[] = [];
  for (let branch = top.parent; branch; branch = branch.parent) above.push(branch);
  for (const { node } of above.reverse()) boxes.push({ ...boxOf(node, boxes.at(-1), 0, 1), isAboveFocus: true });

  const scale = 1 / (top.weight || 1);
  const waiting = [
    { branch: top, box: boxOf(top.node, boxes.at(-1), 0, 1), isBelowMatch: boxes.some((b) => b.isMatch) },
  ];
  for (const { branch, box, isBelowMatch } of waiting) {
    const { node, children } = branch;
    const isInMatch = isBelowMatch || box.isMatch;
    const drawn = children.filter((child) => child.weight * scale >= least).sort((a, b) => b.weight - a.weight);
    let left = box.left;
    boxes.push(box);
    for (const child of drawn) {
      waiting.push({ branch: child, box: boxOf(child.node, box, left, child.weight * scale), isBelowMatch: isInMatch });
      left += child.weight * scale;
    }
    const rest = restOf(box, drawn, children.length - drawn.length, isInMatch);
    const width = (branch.weight - larger(node.self_size, node.before_self_size)) * scale - (left - box.left);
    if (rest.restCount && (width >= least || rest.isMatch)) {
      const shownWidth = Math.max(width, least);
      boxes.push({ ...rest, left: Math.min(left, 1 - shownWidth), width: shownWidth });
    }
  }
  return boxes;
}

"""Retained sizes by the rules of Chrome's DevTools, worked out in the plainest way."""
import json
import re


def read(path):
    """Gives the nodes as dictionaries, each with its edges."""
    document = json.loads(path.read_text())
    meta, strings = document["snapshot"]["meta"], document["strings"]
    width, numbers = len(meta["node_fields"]), iter(document["edges"])
    nodes = [dict(zip(meta["node_fields"], document["nodes"][at:at + width]))
             for at in range(0, len(document["nodes"]), width)]
    for node in nodes:
        node.update(type=meta["node_types"][0][node["type"]], name=strings[node["name"]], edges=[])
        for _ in range(node["edge_count"]):
            kind, name, target = meta["edge_types"][0][next(numbers)], next(numbers), next(numbers) // width
            node["edges"].append((kind, strings[name] if kind == "internal" else "", target))
    return nodes


def postorder(starts, successors, seen):
    order = []
    for start in starts:
        stack = [] if start in seen else [(start, iter(successors[start]))]
        seen.add(start)
        while stack:
            target = next((each for each in stack[-1][1] if each not in seen), None)
            if target is None:
                order.append(stack.pop()[0])
            else:
                seen.add(target)
                stack.append((target, iter(successors[target])))
    return order


def strong_edges(nodes):
    def holds(place, kind, name):
        table = re.search(r"pair in WeakMap \(table @(\d+)\)$", name)
        return not (kind == "weak" or kind == "shortcut" and place
                    or table and int(table[1]) == nodes[place]["id"])

    edges = [[target for kind, name, target in node["edges"] if holds(place, kind, name) and target != place]
             for place, node in enumerate(nodes)]
    inside = set()
    postorder([target for kind, _, target in nodes[0]["edges"] if kind == "shortcut"], edges, inside)
    edges = [[target for target in own if not place or place in inside or target not in inside]
             for place, own in enumerate(edges)]
    held = {target for own in edges for target in own}
    edges[0] += [place for place in range(1, len(nodes)) if place not in held]
    reached = set(postorder([0], edges, set()))
    edges[0] += [place for place in range(len(nodes)) if place not in reached]
    return edges


def own_sizes(nodes):
    def is_part(node):
        return node["type"] in ("hidden", "array") or node["name"] == "system / ExternalStringData"

    owners = [set() if is_part(node) else {place} for place, node in enumerate(nodes)]
    waiting = [place for place, own in enumerate(owners) if own]
    while waiting:
        place = waiting.pop()
        for kind, _, target in nodes[place]["edges"]:
            if kind != "weak" and is_part(nodes[target]) and len(owners[target]) < 2:
                if not owners[place] <= owners[target]:
                    owners[target] |= owners[place]
                    waiting.append(target)
    sizes = [0] * len(nodes)
    for place, own in enumerate(owners):
        has_owner = len(own) == 1 and nodes[min(own)]["type"] != "synthetic"
        sizes[min(own) if has_owner else place] += nodes[place]["self_size"]
    return sizes


def retained_sizes(nodes):
    """The dominators are found as by Cooper, Harvey and Kennedy."""
    edges = strong_edges(nodes)
    order = postorder([0], edges, set())
    rank = {place: number for number, place in enumerate(order)}
    holders = [[] for _ in nodes]
    for place, own in enumerate(edges):
        for target in own:
            holders[target].append(place)
    dominators, earlier = {0: 0}, None
    while dominators != earlier:
        earlier = dict(dominators)
        for place in order[-2::-1]:
            common, *others = (holder for holder in holders[place] if holder in dominators)
            for other in others:
                while other != common:
                    if rank[other] < rank[common]:
                        other = dominators[other]
                    else:
                        common = dominators[common]
            dominators[place] = common
    sizes = own_sizes(nodes)
    for place in order[:-1]:
        sizes[dominators[place]] += sizes[place]
    return sizes

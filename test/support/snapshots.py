"""V8 heap snapshots, built by hand."""
import json

NODE_FIELDS = ["type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"]
EDGE_FIELDS = ["type", "name_or_index", "to_node"]
NODE_TYPES = ["hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native",
              "synthetic", "concatenated string", "sliced string", "symbol", "bigint", "object shape"]
EDGE_TYPES = ["context", "element", "property", "internal", "hidden", "shortcut", "weak"]


class Snapshot:
    """A node is known by its place, which is also its object's id. `top` is the global object."""

    def __init__(self):
        self.nodes, self.edges = [], []
        self.root = self.node("", 0, "synthetic")
        self.top = self.node("global", 0)
        self.edge(self.root, "1", self.top, "shortcut")

    def node(self, name, size=8, kind="object", detachedness=0, **properties):
        place = len(self.nodes)
        self.nodes.append({"type": kind, "name": name, "id": 2 * place + 1, "self_size": size,
                           "detachedness": detachedness})
        self.edges.append([])
        for key, target in properties.items():
            self.edge(place, key, target)
        return place

    def edge(self, owner, name, target, kind="property"):
        self.edges[owner].append((kind, name, target))
        return target

    def string(self, text):
        return self.node(text, 16, "string")

    def map(self, *pairs):
        """Of up to four entries. None stands for a small integer."""
        table = self.node("", 152, "array")
        for entry, pair in enumerate(pairs):
            for part, target in enumerate(pair):
                if target is not None:
                    self.edge(table, str(5 + 3 * entry + part), target, "internal")
        owner = self.node("Map", 32)
        self.edge(owner, "table", table, "internal")
        return owner

    def weak_map(self, key, value):
        owner, table = self.node("WeakMap", 32), self.node("", 104, "array")
        pair = (f"1 / part of key (K @{2 * key + 1}) -> value (V @{2 * value + 1}) "
                f"pair in WeakMap (table @{2 * table + 1})")
        self.edge(owner, "table", table, "internal")
        self.edge(table, "3", key, "weak")
        self.edge(table, "4", value, "weak")
        self.edge(table, pair, value, "internal")
        self.edge(key, pair, value, "internal")
        return owner

    def document(self, node_fields=NODE_FIELDS, edge_fields=EDGE_FIELDS, node_types=NODE_TYPES,
                 edge_types=EDGE_TYPES):
        strings, nodes, edges = {"<dummy>": 0}, [], []

        def number(text):
            return strings.setdefault(text, len(strings))

        def types(fields, names):
            return [names if field == "type" else "number" for field in fields]

        for node, own_edges in zip(self.nodes, self.edges):
            values = node | {"type": node_types.index(node["type"]), "name": number(node["name"]),
                             "edge_count": len(own_edges)}
            nodes += [values.get(field, 0) for field in node_fields]
            for kind, name, target in own_edges:
                values = {"type": edge_types.index(kind), "to_node": target * len(node_fields),
                          "name_or_index": name if kind in ("element", "hidden") else number(name)}
                edges += [values.get(field, 0) for field in edge_fields]
        meta = {"node_fields": node_fields, "node_types": types(node_fields, node_types),
                "edge_fields": edge_fields, "edge_types": types(edge_fields, edge_types)}
        return {"snapshot": {"meta": meta}, "nodes": nodes, "edges": edges, "trace_tree": [1, [2, []]],
                "strings": list(strings)}

    def __bytes__(self):
        return encoded(self.document())


def encoded(document):
    return json.dumps(document, separators=(",", ":")).encode()


def sample():
    """A little of everything."""
    heap = Snapshot()
    items, store = heap.node("Array", 32), heap.node("(object elements)", 24, "array")
    heap.edge(items, 1, heap.edge(store, "1", heap.node("Item", 100), "internal"), "element")
    heap.edge(items, "elements", store, "internal")
    joined = heap.node("(concatenated string)", 32, "concatenated string")
    heap.edge(joined, "first", heap.string("café "), "internal")
    heap.edge(joined, "second", heap.string("\U0001f600\n"), "internal")
    function, scope = heap.node("run", 64, "closure"), heap.node("system / Context", 40)
    shared, key = heap.node("run", 56, "code"), heap.node("Key")
    heap.edge(function, "context", scope, "internal")
    heap.edge(function, "shared", shared, "internal")
    heap.edge(shared, "script", heap.node("/srv/app/main.js", 128, "code"), "internal")
    heap.edge(scope, "cache", heap.map((heap.string("a"), heap.node("Item", 200)), (None, joined)), "context")
    division = heap.node('<div id="a">', 96, "native", detachedness=2)
    heap.edge(division, 1, heap.node("Text", 80, "native"), "element")
    heap.edge(heap.top, "app", heap.node("App", items=items, run=function, key=key, view=division,
                                         notes=heap.weak_map(key, heap.node("Note", 1000))))
    return heap

"""Builds HPROF files object by object. A class is declared by its first instance."""
from .dumps import BYTE, OBJECT, Dump


def with_types(fields):
    return {name: value if isinstance(value, tuple) else (OBJECT, value) for name, value in fields.items()}


class Heap(Dump):
    def __init__(self, android=False):
        super().__init__(android)
        self.classes = {}
        self.declare("java.lang.Object")

    def declare(self, name, fields=None, statics=None):
        """Also makes the class a root."""
        if name not in self.classes:
            base = self.classes.get("java.lang.Object", (0,))[0]
            id = self.root(self.add_class(name.replace(".", "/"), fields, statics, superclass=base,
                                          size=0 if name.startswith("[") else 8))
            self.classes[name] = id, list(fields or {})
        return self.classes[name][0]

    def new(self, class_name, id=None, /, **fields):
        """Each field is an object's id, or a primitive type and a value."""
        typed = with_types(fields)
        class_id = self.declare(class_name, {name: kind for name, (kind, _) in typed.items()})
        return self.instance(class_id, *(typed[name][1] for name in self.classes[class_name][1]), id=id)

    def text(self, text):
        if text is None:
            return 0
        return self.new("java.lang.String", value=self.array(BYTE, text.encode("ascii")), coder=(BYTE, 0))

    def objects(self, *elements):
        return self.object_array(self.declare("[Ljava.lang.Object;"), elements)

    def texts(self, *texts):
        return self.objects(*map(self.text, texts))

    def statics(self, class_name, /, **fields):
        return self.declare(class_name, statics=with_types(fields))

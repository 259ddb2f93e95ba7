"""What report, top, why, show, diff and check give."""
import html
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from . import _native
from ._result import Row, row_class

if TYPE_CHECKING:
    import pandas

# In the order of heapsql_form.
Form: TypeAlias = Literal["text", "markdown", "json", "csv", "ndjson", "junit", "html", "sql"]

# For each heap, the first of these that it has is its main list.
MAIN_KEYS = {"report": ("suspects", "stacks"), "top": ("rows", "callers"), "dominators": ("rows",),
             "why": ("paths", "stacks", "holders"), "show": ("entries", "fields"), "diff": ("rows",),
             "check": ("checks",), "threads": ("threads",), "search": ("strings",)}

# Without allow-same-origin, the page's script cannot reach the notebook. A frame cannot be resized, but a
# box around it can.
NOTEBOOK_HTML = ('<div style="height: 640px; resize: vertical; overflow: hidden">'
                 '<iframe sandbox="allow-scripts" title="heapsql {command}" srcdoc="{page}" '
                 'style="width: 100%; height: 100%; border: 0"></iframe></div>')


@dataclass(frozen=True)
class Section:
    """One list of a report, or one row of facts."""

    key: str | None
    """As in the JSON. None for facts, whose columns are keys there."""
    heading: str
    heap_index: int | None
    """The place in the JSON's `heaps` of the heap that it is about. None if it is about the trace."""
    columns: tuple[str, ...]
    rows: tuple[Row, ...] = field(repr=False)
    rows_not_shown: int

    def to_pandas(self) -> "pandas.DataFrame":
        from ._frames import frame_of_rows
        return frame_of_rows(self.columns, self.rows)


def _section_of(key: str | None, heading: str, heap_index: int, names: list[str], values: list[Any],
                rows_not_shown: int) -> Section:
    columns = tuple(names)
    rows = map(row_class(columns), zip(*[iter(values)] * len(columns)))
    return Section(key, heading, None if heap_index < 0 else heap_index, columns, tuple(rows), rows_not_shown)


class Report:
    """The answer of `Trace.report`, `top` and their like. It outlives the trace.

    `str` gives the text that the program prints, and a notebook shows the page.
    """

    command: str

    def __init__(self, command: str, trace_name: str, made: _native.Report,
                 make_page: Callable[[], _native.Report | None] | None = None) -> None:
        self.command = command
        self._trace_name = trace_name
        self._made = made
        self._make_page = make_page

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """In the order of the text."""
        return tuple(_section_of(*parts) for parts in self._made.sections())

    def _main_sections(self) -> list[Section]:
        first_of_heap: dict[int | None, Section] = {}
        for section in self.sections:
            if section.key in MAIN_KEYS[self.command]:
                first_of_heap.setdefault(section.heap_index, section)
        return list(first_of_heap.values())

    def _heaps(self) -> list[Section]:
        """For each heap, all its facts in one row."""
        heaps: dict[int, dict[str, Any]] = {}
        for section in self.sections:
            # A flame graph has no key either, but it has a heading.
            if section.key is None and section.heap_index is not None and not section.heading:
                facts = section.rows[0]._asdict() if section.rows else dict.fromkeys(section.columns)
                heaps.setdefault(section.heap_index, {}).update(facts)
        return [_section_of(None, "", index, list(facts), list(facts.values()), 0)
                for index, facts in heaps.items()]

    def _find(self, key: str | None) -> Sequence[Section]:
        if key is None:
            return self._main_sections()
        if key == "heaps":
            return self._heaps()
        keys = dict.fromkeys(section.key for section in self.sections if section.key)
        if key not in keys:
            raise KeyError(f"there is no list {key!r} among {', '.join(['heaps', *keys])}")
        return [section for section in self.sections if section.key == key]

    def to_pandas(self, key: str | None = None) -> "pandas.DataFrame":
        """The list that has this key in the JSON, or the main one, which the CSV form gives.

        It has the rows of every heap. Its column `heap_index` says whose they are, as does that of "heaps".
        """
        from ._frames import frame_of_rows
        sections = self._find(key)
        labels = ["heap_index"] if any(section.heap_index is not None for section in sections) else []
        columns = [*labels, *dict.fromkeys(name for section in sections for name in section.columns)]
        rows = [dict(row._asdict(), heap_index=section.heap_index)
                for section in sections for row in section.rows]
        return frame_of_rows(columns, [[row.get(name) for name in columns] for row in rows])

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        document: dict[str, Any] = json.loads(self.render("json"))
        return document

    @cached_property
    def _page(self) -> _native.Report:
        return (self._make_page and self._make_page()) or self._made

    def render(self, form: Form = "text", *, width: int | None = None, wide: bool = False) -> str:
        """`width` is that of the terminal that text is for. With `wide`, nothing is shortened.

        "junit" is only for `check`. "html" is a whole page. Its flame graph is worked out when it is first
        asked for, and is left out if the trace is closed by then, unless the report was made with `page`.
        """
        if form not in get_args(Form):
            raise ValueError(f"form is one of {', '.join(get_args(Form))}, not {form!r}")
        if width is not None and width <= 0:
            raise ValueError(f"width is above 0 or None, not {width!r}")
        made, name = self._made, self._trace_name
        if form == "html":  # A page is passed around, so it does not tell where the trace is kept.
            made, name = self._page, os.path.basename(name.rstrip("/"))
        return made.render(get_args(Form).index(form), os.fsencode(name), width or 0, wide)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return self.render().rstrip("\n")

    def _repr_html_(self) -> str:
        return NOTEBOOK_HTML.format(command=self.command, page=html.escape(self.render("html")))


class Verdict(Report):
    """The answer of `Trace.check`. It is true if the check passed, so `assert verdict, verdict` is a test."""

    @property
    def exit_code(self) -> int:
        """That of `heapsql check`: 0, 2 if a check failed, or 3 if the trace cannot be judged."""
        return self._made.exit_code()

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    def __bool__(self) -> bool:
        return self.passed

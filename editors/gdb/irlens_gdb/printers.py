"""Rows as GDB's pretty-printers."""

from __future__ import annotations

import base64
import contextlib
import itertools
import json
import weakref
from collections.abc import Callable, Iterator
from typing import ClassVar

import gdb
import gdb.printing

from .process import Json, Target
from .rows import Irlens, IrlensError, Key, printable

COPY_LIMIT = 64  # bytes of a value in memory that are sent along with its address
# A child must be a gdb.Value, so a row travels as a token: a `void *` with this as its high half.
TAG = 0xA51C7E05
GONE: Key = ("", ())


def root_of(value: gdb.Value) -> Key | None:
    """Names a class, or a pointer or reference to one. Other values have no views."""
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    outer = value.type.strip_typedefs()
    is_pointer = outer.code == gdb.TYPE_CODE_PTR
    named = outer.target() if is_pointer else value.type
    inner = named.strip_typedefs()
    name = inner.name or named.name
    if inner.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION) or not name:
        return None
    root: Json = {"class": name, "pointer": is_pointer, "size": outer.sizeof}
    if value.address is not None:
        root["address"] = hex(int(value.address))
    if outer.sizeof and (value.address is None or outer.sizeof <= COPY_LIMIT):
        root["data"] = base64.b64encode(Target.contents(value)).decode()
    return json.dumps(root), ()


class Lookup(gdb.printing.PrettyPrinter):
    """Picks the values that irlens has a view for."""

    def __init__(self, irlens: Irlens) -> None:
        super().__init__("irlens")
        self.irlens = irlens
        self.printer = Printer13 if gdb.VERSION.startswith("13.") else Printer
        self.keys: dict[int, Key] = {}
        self.numbers: dict[Key, int] = {}
        self.types: dict[str, gdb.Type | None] = {}
        self.held: dict[str, weakref.WeakSet[Printer]] = {}  # by type; MI keeps them alive
        self.standing_back = False
        gdb.events.new_objfile.connect(lambda event: self.loaded(event.new_objfile))
        for space in gdb.progspaces():
            for objfile in space.objfiles():
                self.loaded(objfile)

    def loaded(self, objfile: gdb.Objfile) -> None:
        self.types.clear()
        # GDB asks the executable's printers before those of libraries, such as libstdc++'s.
        if objfile.progspace and objfile.filename == objfile.progspace.filename:
            gdb.printing.register_pretty_printer(objfile, self, replace=True)

    def own_value(self, row: Json) -> gdb.Value | None:
        """A row with no view as a value of GDB's, if GDB knows its type."""
        name = row.get("type")
        if name and name not in self.types:
            self.types[name] = None
            with contextlib.suppress(gdb.error):
                self.types[name] = gdb.lookup_type(name)
        if name and (known := self.types[name]) is not None and known.sizeof == row["size"]:
            return gdb.Value(int(row["address"], 0)).cast(known.pointer()).dereference()
        return None

    def token(self, key: Key) -> gdb.Value:
        number = self.numbers.setdefault(key, TAG << 32 | len(self.numbers))
        self.keys[number] = key
        return gdb.Value(number).cast(gdb.lookup_type("void").pointer())

    def row(self, key: Key) -> Json | None:
        with contextlib.suppress(gdb.error, IrlensError):
            return None if key == GONE else self.irlens.row(key)
        return None

    def words(self, text: str) -> Printer:
        return self.printer(self, GONE, {"summary": text, "opens": False})

    def stand_in(self, value: gdb.Value) -> Printer | None:
        """GDB's own text, unless another printer takes the value."""
        self.standing_back = True
        try:
            return None if gdb.default_visualizer(value) else self.words(str(value))
        finally:
            self.standing_back = False

    def __call__(self, value: gdb.Value) -> Printer | None:
        if self.standing_back:
            return None
        key = row = None
        with contextlib.suppress(gdb.error):
            if value.type.code == gdb.TYPE_CODE_PTR and (key := self.keys.get(int(value))):
                row = self.row(key)
                return self.printer(self, key, row) if row else self.words("<no longer there>")
            if key := root_of(value):
                row = self.row(key)
        # GDB fails an assertion in -var-update if a variable object loses its printer, as when
        # a pointer becomes null or irlens dies. So while MI holds one, its type always gets one.
        held = self.held.get(str(value.type)) if self.held else None
        printer = None
        if key and row and (row["viewed"] or held):
            printer = self.printer(self, key, row)
        elif held:
            printer = self.stand_in(value)
        if printer:
            self.held.setdefault(str(value.type), weakref.WeakSet()).add(printer)
        return printer


class Printer:
    _newest: ClassVar[Callable[[], Printer | None]] = lambda: None

    def __init__(self, lookup: Lookup, key: Key, row: Json) -> None:
        self._lookup, self._key, self._row = lookup, key, row
        self._calls: dict[str, None] = {}  # the methods that GDB has called, in order
        self._names: dict[str, bool] = {}  # of the children that MI holds; whether each is a token
        Printer._newest = weakref.ref(self)

    def __del__(self) -> None:
        # -var-update makes a new printer, and drops the old one before it calls the new.
        heir = type(self)._newest()
        if heir and not heir._calls:
            heir._names = self._names

    def to_string(self) -> str:
        self._calls["to_string"] = None
        return printable(self._row["summary"])

    def display_hint(self) -> None:
        self._calls["display_hint"] = None

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        self._calls["children"] = None
        # `print` descends into every child at once, and IR has cycles, so it gets only their
        # summaries. MI opens a child when asked. Only `print` makes these two calls first.
        printing = list(self._calls)[:2] == ["display_hint", "to_string"]
        return self._summaries() if printing else self._values()

    def _rows(self) -> Iterator[tuple[str, Key, Json]]:
        with contextlib.suppress(gdb.error, IrlensError):
            for key, row in self._lookup.irlens.children(self._key) if self._row["opens"] else ():
                yield printable(row["name"]), key, row

    def _summaries(self) -> Iterator[tuple[str, str]]:
        for name, _, row in self._rows():
            if name != "[raw]":
                yield name, printable(row["summary"])

    def _values(self) -> Iterator[tuple[str, gdb.Value]]:
        """MI never renames a child, so those that it holds keep their places. New ones follow."""
        lookup, held, self._names = self._lookup, dict(self._names), {}
        rest = ((name, (key, row)) for name, key, row in self._rows())
        near = dict(itertools.islice(rest, 2 * len(held)))
        while held and next(reversed(held)) not in near:
            held.popitem()
        kept = [(name, near.pop(name, (GONE, {}))) for name in held]
        for name, (key, row) in itertools.chain(kept, near.items(), rest):
            own = None if held.get(name) else lookup.own_value(row)
            yield name, lookup.token(key) if own is None else own
            self._names[name] = own is None  # until GDB asks for the next, it has only peeked


class Printer13(Printer):
    """GDB 13's MI gives `{...}` in place of the text of any printer that has `children`. It takes
    the text, then one iterator, and then the text again, so the method is there only in between."""

    def __getattribute__(self, name: str) -> object:
        if name == "children":
            between = "to_string" in self._calls and "children" not in self._calls
            if not between or not (self._row["opens"] or self._names):
                raise AttributeError(name)
        return super().__getattribute__(name)

"""Importing this adds irlens's printers, its command and its function to GDB."""

import json

import gdb

from .printers import Lookup
from .rows import Irlens, IrlensError, printable


class Command(gdb.Command):
    """Print an irlens expression and its children, or the locals.
    Usage: irlens [EXPRESSION]

    Members are the rows that irlens shows: irlens stmt.value.a, irlens op.attrs["layout"].
    Built-ins work too: irlens $ir(stmt), irlens $find(stmt, "For")."""

    def __init__(self, irlens: Irlens) -> None:
        super().__init__("irlens", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
        self.irlens = irlens

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.irlens.retry()
        row = self.irlens.ask("show", (json.dumps({"expression": argument or "$locals"}), ()))
        lines = [f"{each['name']} = {each['summary']}" for each in row["children"]]
        if "text" in row:
            lines = [row["text"]]
        elif argument:
            lines = [f"{argument} = {row['summary']}", *("  " + line for line in lines)]
        gdb.write(printable("".join(line + "\n" for line in lines)))


class Function(gdb.Function):
    """The value of an irlens expression, for watches and conditions. It runs no code.
    Usage: $irlens("stmt.value")"""

    def __init__(self, lookup: Lookup) -> None:
        super().__init__("irlens")
        self.lookup = lookup

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        if len(arguments) != 1 or arguments[0].type.code != gdb.TYPE_CODE_ARRAY:
            raise IrlensError('$irlens takes one expression in quotes: $irlens("stmt.value")')
        key = (json.dumps({"expression": arguments[0].string()}), ())
        row = self.lookup.irlens.row(key)
        return gdb.Value(int(row["integer"])) if "integer" in row else self.lookup.token(key)


_irlens = Irlens()
Command(_irlens)
Function(Lookup(_irlens))

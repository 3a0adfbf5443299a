"""irlens's views in plain GDB. In ~/.gdbinit: source /path/to/this/irlens.py

This script knows no IR. It starts `irlens --under-gdb`, asks it how values read, and answers its
questions about memory, registers and files. All scripts share GDB's one Python namespace, which is
why the names here begin alike.
"""

from __future__ import annotations

import base64
import contextlib
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import gdb
import gdb.printing

IrlensJson = dict[str, Any]
# A row: its root as JSON text, and the positions of the children that lead down to it.
IrlensKey = tuple[str, tuple[int, ...]]


class IrlensError(gdb.GdbError):
    """irlens has no answer. Uncaught, it is an error message of GDB's with no traceback."""


class IrlensTarget:
    """What irlens may ask of GDB. Addresses travel as text, since JSON's numbers are too short."""

    @staticmethod
    def contents(value: gdb.Value) -> bytes:
        size = value.type.sizeof
        array = value.cast(gdb.lookup_type("unsigned char").array(size - 1))
        return bytes(int(array[i]) for i in range(size))

    def on_image(self) -> IrlensJson:
        auxv = gdb.execute("info auxv", to_string=True) or ""
        image = dict(re.findall(r"\b(AT_ENTRY|AT_BASE) .*?(0x\w+)", auxv))
        executable = gdb.selected_inferior().progspace.filename or ""
        return {**image, "path": executable.removeprefix("target:")}

    def on_register(self, name: str) -> str:
        return self.contents(gdb.newest_frame().read_register(name)).hex()

    def on_read(self, address: str, size: int) -> str:
        return bytes(gdb.selected_inferior().read_memory(int(address, 0), size)).hex()

    def on_write(self, address: str, data: str) -> None:
        gdb.selected_inferior().write_memory(int(address, 0), base64.b64decode(data))

    def on_frames(self, limit: int) -> list[IrlensJson]:
        frames: list[IrlensJson] = []
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame and len(frames) < limit:
            frames.append({"pc": hex(frame.pc()), "function": frame.name()})
            frame = frame.older() if len(frames) < limit else None
        return frames

    def on_evaluate(self, expression: str) -> IrlensJson:
        value = gdb.parse_and_eval(expression)
        address = hex(int(value.address or 0))
        return {"text": str(value), "type": str(value.type), "address": address}

    def on_fetch(self, path: str, local: str) -> None:
        """Gives the file that GDB itself has found, by its sysroot or search path."""
        names = [each.username or "" for each in gdb.objfiles() if not each.owner]
        alike = [name for name in names if Path(name).name == Path(path).name]
        found = next((name for name in alike if name.endswith(path)), alike[0] if alike else "")
        inferior = gdb.selected_inferior()
        if found and not found.startswith("target:"):
            Path(local).symlink_to(Path(found).resolve())
        elif inferior.connection and inferior.connection.type == "native":
            Path(local).symlink_to(f"/proc/{inferior.pid}/root/{path}")
        else:
            quoted = (re.sub(r"(\W)", r"\\\1", name) for name in (path, local))
            gdb.execute("remote get " + " ".join(quoted), to_string=True)


class IrlensProcess:
    """One irlens, which ends when its socket closes."""

    PATIENCE_S = 60

    def __init__(self, program: str) -> None:
        self.program = program
        self.received = b""
        self.socket, theirs = socket.socketpair()
        self.socket.settimeout(0.1)  # so that Ctrl-C is noticed
        with theirs:
            self.child = subprocess.Popen(
                [program, "--under-gdb"],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def send(self, message: IrlensJson) -> None:
        body = json.dumps(message).encode()
        self.socket.sendall(
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body), socket.MSG_NOSIGNAL
        )

    def receive(self) -> IrlensJson:
        deadline = time.monotonic() + self.PATIENCE_S
        while time.monotonic() < deadline:
            header = re.match(rb"Content-Length: (\d+)\r\n\r\n", self.received)
            if header and len(self.received) >= (end := header.end() + int(header[1])):
                body, self.received = self.received[header.end() : end], self.received[end:]
                return dict(json.loads(body))
            with contextlib.suppress(socket.timeout):
                chunk = self.socket.recv(1 << 20)
                if not chunk:
                    raise ConnectionError
                self.received += chunk
        raise TimeoutError(f"it gave no answer in {self.PATIENCE_S} s")

    def exchange(self, command: str, arguments: IrlensJson) -> IrlensJson:
        self.send({"command": command, "arguments": arguments})
        while "command" in (message := self.receive()):
            try:
                handler = getattr(IrlensTarget(), "on_" + message["command"])
                reply = {"body": handler(**message["arguments"])}
            except (RuntimeError, ValueError, OSError) as error:
                reply = {"message": str(error)}
            self.send(reply)
        return message


class Irlens(gdb.printing.PrettyPrinter):
    """Keeps irlens in step with GDB's program, and picks the values that it has a view for."""

    VERSION = 1
    CHANGES = (
        "cont",
        "stop",
        "memory_changed",
        "register_changed",
        "inferior_call",
        "before_prompt",
    )
    GONE: IrlensKey = ("", ())
    PAGE_LIMIT = 200
    COPY_LIMIT = 64  # bytes of a value in memory that are sent along with its address
    TAG = 0xA51C7E05  # the high half of a token, a pointer that stands for a row

    def __init__(self) -> None:
        super().__init__("irlens")
        self.script = Path(__file__).resolve()
        self.path = IrlensSetting("irlens-path", "the irlens program", self)
        self.views = IrlensSetting("irlens-views", "irlens's view files, joined by colons", self)
        self.process: IrlensProcess | None = None
        self.broken = False  # irlens cannot be run
        self.refused: object = None  # a program that it cannot read
        self.busy = False
        self.program: object = None  # what irlens was last told, or None to tell it again
        self.stop: object = None
        self.printer = IrlensPrinter13 if gdb.VERSION.startswith("13.") else IrlensPrinter
        self.libraries = 0
        self.rows: dict[tuple[IrlensKey, int], IrlensJson] = {}
        self.keys: dict[int, IrlensKey] = {}
        self.numbers: dict[IrlensKey, int] = {}
        self.types: dict[str, gdb.Type | None] = {}
        for name in self.CHANGES:
            getattr(gdb.events, name).connect(self.forget)
        gdb.events.exited.connect(self.restart)
        gdb.events.clear_objfiles.connect(self.restart)
        gdb.events.new_objfile.connect(lambda event: self.loaded(event.new_objfile))
        for space in gdb.progspaces():
            for objfile in space.objfiles():
                self.loaded(objfile)

    def loaded(self, objfile: gdb.Objfile) -> None:
        self.libraries += 1
        self.types.clear()
        # GDB asks the executable's printers before those of libraries, such as libstdc++'s.
        if objfile.progspace and objfile.filename == objfile.progspace.filename:
            gdb.printing.register_pretty_printer(objfile, self, replace=True)

    def forget(self, _event: object = None) -> None:
        self.stop = None

    def restart(self, _event: object = None) -> None:
        self.program = self.refused = None

    def retry(self) -> None:
        self.broken, self.refused = False, None

    def close(self) -> None:
        if self.process:
            self.process.socket.close()
        self.process = self.program = None

    def find_program(self) -> str:
        """The setting; or what came with this script, in a source tree or installed; or PATH's."""
        near = [self.script.parent / up / "irlens" for up in ("../..", "../../../../bin")]
        beside = [str(path.resolve()) for path in near if path.is_file()]
        return self.path.text or next(iter(beside), shutil.which("irlens") or "irlens")

    def give_up(self, why: str, broken: bool = True) -> IrlensError:
        self.close()
        self.broken = broken
        advice = "Values are GDB's own until the command `irlens` tries again."
        gdb.write(f"irlens: {why}. {advice}\n", gdb.STDERR)
        return IrlensError("irlens is off")

    def exchange(self, command: str, **arguments: object) -> IrlensJson:
        program = self.process.program if self.process else self.find_program()
        self.busy = True
        try:
            self.process = self.process or IrlensProcess(program)
            response = self.process.exchange(command, arguments)
        except ConnectionError:
            raise self.give_up(f"{program} has ended unexpectedly") from None
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            raise self.give_up(f"cannot run {program}: {why} (see `set irlens-path`)") from None
        except BaseException:  # Ctrl-C leaves an answer on its way, so the next irlens is a new one
            self.close()
            raise
        finally:
            self.busy = False
        gdb.write(self.printable(response.get("notes", "")), gdb.STDERR)
        if "message" in response:
            raise IrlensError(self.printable(response["message"]))
        return dict(response["body"])

    def start(self, program: tuple[int, int, str]) -> None:
        executable = program[2]
        try:
            self.exchange(
                "start",
                version=self.VERSION,
                program=None if executable.startswith("target:") else executable or None,
                cwd=str(Path.cwd()),
                debugDirs=str(gdb.parameter("debug-file-directory")).split(os.pathsep),
                views=[name for name in self.views.text.split(os.pathsep) if name],
            )
        except IrlensError as error:
            self.refused = program
            raise error if self.broken else self.give_up(str(error), broken=False) from None
        self.program, self.stop = program, None

    def catch_up(self) -> int:
        """Tells irlens what has changed, and gives the level of the selected frame."""
        inferior, thread = gdb.selected_inferior(), gdb.selected_thread()
        program = (inferior.num, inferior.pid, inferior.progspace.filename or "")
        if self.broken or self.busy or program == self.refused:
            raise IrlensError("irlens is off")
        if not thread or not inferior.pid:
            raise IrlensError("irlens needs a stopped program or a core file")
        if program != self.program:
            self.start(program)
        # No event tells of the stops at which GDB tests a condition or a watchpoint.
        if (stop := (thread.global_num, self.libraries)) != self.stop or thread.is_running():
            self.rows.clear()
            self.exchange("stop", thread=stop[0], libraries=stop[1])
            self.stop = None if thread.is_running() else stop
        return gdb.selected_frame().level()

    def ask(self, command: str, key: IrlensKey, **arguments: object) -> IrlensJson:
        level = self.catch_up()
        return self.exchange(
            command, root=json.loads(key[0]), path=key[1], level=level, **arguments
        )

    def row(self, key: IrlensKey) -> IrlensJson:
        if key == self.GONE:
            return {"summary": "<no longer there>", "viewed": True, "opens": False}
        place = (key, self.catch_up())
        if place not in self.rows:
            self.rows[place] = self.ask("describe", key)
        return self.rows[place]

    def children(self, key: IrlensKey) -> Iterator[tuple[IrlensKey, IrlensJson]]:
        first, count = 0, 1  # GDB often wants no more than to see that there is a child
        while True:
            page = self.ask("children", key, first=first, count=count)["children"]
            level = gdb.selected_frame().level()
            keys = [(key[0], (*key[1], first + i)) for i in range(len(page))]
            self.rows.update(((child, level), page[i]) for i, child in enumerate(keys))
            yield from ((child, page[i]) for i, child in enumerate(keys))
            if len(page) < count:
                return
            first, count = first + count, min(count * 8, self.PAGE_LIMIT)

    def value_for(self, key: IrlensKey, row: IrlensJson) -> gdb.Value:
        """GDB's own value if the row has no view; otherwise a token."""
        name = row.get("type")
        if name and name not in self.types:
            self.types[name] = None
            with contextlib.suppress(gdb.error):
                self.types[name] = gdb.lookup_type(name)
        if name and (known := self.types[name]) is not None and known.sizeof == row["size"]:
            return gdb.Value(int(row["address"], 0)).cast(known.pointer()).dereference()
        return self.token(key)

    def token(self, key: IrlensKey) -> gdb.Value:
        number = self.numbers.setdefault(key, self.TAG << 32 | len(self.numbers))
        self.keys[number] = key
        return gdb.Value(number).cast(gdb.lookup_type("void").pointer())

    def key_for(self, value: gdb.Value) -> IrlensKey | None:
        if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
            value = value.referenced_value()
        outer = value.type.strip_typedefs()
        is_pointer = outer.code == gdb.TYPE_CODE_PTR
        named = outer.target() if is_pointer else value.type
        inner = named.strip_typedefs()
        if is_pointer and inner.code == gdb.TYPE_CODE_VOID:
            return self.keys.get(int(value))
        name = inner.name or named.name
        if inner.code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION) or not name:
            return None
        root: IrlensJson = {"type": name + " *" * is_pointer, "size": outer.sizeof}
        if value.address is not None:
            root["address"] = hex(int(value.address))
        if outer.sizeof and (value.address is None or outer.sizeof <= self.COPY_LIMIT):
            root["data"] = base64.b64encode(IrlensTarget.contents(value)).decode()
        return json.dumps(root), ()

    def __call__(self, value: gdb.Value) -> IrlensPrinter | None:
        with contextlib.suppress(gdb.error, IrlensError):
            if key := self.key_for(value):
                row = self.row(key)
                if row["viewed"] or key in self.numbers:
                    return self.printer(self, key, row)
        return None

    @staticmethod
    def printable(text: str) -> str:
        for charset in (gdb.host_charset(), gdb.target_charset()):
            if charset != "UTF-8":
                text = text.replace("…", "...").encode("ascii", "backslashreplace").decode()
        return text


class IrlensPrinter:
    _newest: ClassVar[Callable[[], IrlensPrinter | None]] = lambda: None

    def __init__(self, irlens: Irlens, key: IrlensKey, row: IrlensJson) -> None:
        self._irlens, self._key, self._row = irlens, key, row
        self._calls: dict[str, None] = {}  # the methods that GDB has called, in order
        self._names: list[str] = []  # of the children that MI holds
        IrlensPrinter._newest = weakref.ref(self)

    def __del__(self) -> None:
        # -var-update makes a new printer, and drops the old one before it calls the new.
        heir = type(self)._newest()
        if heir and not heir._calls:
            heir._names = self._names

    def to_string(self) -> str:
        self._calls["to_string"] = None
        return self._irlens.printable(self._row["summary"])

    def display_hint(self) -> None:
        self._calls["display_hint"] = None

    def children(self) -> Iterator[tuple[str, gdb.Value | str]]:
        self._calls["children"] = None
        # `print` descends into every child at once, and IR has cycles, so it gets only their
        # summaries. MI opens a child when asked. Only `print` makes these two calls first.
        printing = list(self._calls)[:2] == ["display_hint", "to_string"]
        return self._summaries() if printing else self._values()

    def _rows(self) -> Iterator[tuple[str, IrlensKey, IrlensJson]]:
        with contextlib.suppress(gdb.error, IrlensError):
            for key, row in self._irlens.children(self._key) if self._row["opens"] else ():
                yield self._irlens.printable(row["name"]), key, row

    def _summaries(self) -> Iterator[tuple[str, str]]:
        for name, _, row in self._rows():
            if name != "[raw]":
                yield name, self._irlens.printable(row["summary"])

    def _values(self) -> Iterator[tuple[str, gdb.Value]]:
        """MI never renames a child, so those that it holds keep their places. New ones follow."""
        rest = ((name, self._irlens.value_for(key, row)) for name, key, row in self._rows())
        held, self._names = self._names, []
        near = dict(itertools.islice(rest, 2 * len(held)))
        while held and held[-1] not in near:
            held.pop()
        kept = [(name, near.pop(name, self._irlens.token(Irlens.GONE))) for name in held]
        for name, value in itertools.chain(kept, near.items(), rest):
            yield name, value
            self._names.append(name)  # GDB has only peeked at a child until it asks for the next


class IrlensPrinter13(IrlensPrinter):
    """GDB 13's MI gives `{...}` in place of the text of any printer that has `children`. It takes
    the text, then one iterator, and then the text again, so the method is there only in between."""

    def __getattribute__(self, name: str) -> object:
        if name == "children":
            between = "to_string" in self._calls and "children" not in self._calls
            if not between or not (self._row["opens"] or self._names):
                raise AttributeError(name)
        return super().__getattribute__(name)


class IrlensSetting(gdb.Parameter):
    """Takes effect at the next value that is shown."""

    def __init__(self, name: str, what: str, irlens: Irlens) -> None:
        self.set_doc, self.show_doc = f"Set {what}.", f"Show {what}."
        super().__init__(name, gdb.COMMAND_DATA, gdb.PARAM_OPTIONAL_FILENAME)
        self.irlens = irlens

    @property
    def text(self) -> str:
        return str(self.value or "")

    def get_set_string(self) -> str:
        self.irlens.close()
        self.irlens.retry()
        return ""


class IrlensCommand(gdb.Command):
    """Print an irlens expression and its children, or the locals.
    Usage: irlens [EXPRESSION]

    Members are the rows that irlens shows: irlens stmt.value.a, irlens op.attrs["layout"].
    Built-ins work too: irlens $ir(stmt), irlens $find(stmt, "BufferLoad")."""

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
        gdb.write(self.irlens.printable("".join(line + "\n" for line in lines)))


class IrlensFunction(gdb.Function):
    """The value of an irlens expression, for watches and conditions. It runs no code.
    Usage: $irlens("stmt.value")"""

    def __init__(self, irlens: Irlens) -> None:
        super().__init__("irlens")
        self.irlens = irlens

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        if len(arguments) != 1 or arguments[0].type.code != gdb.TYPE_CODE_ARRAY:
            raise IrlensError('$irlens takes one expression in quotes: $irlens("stmt.value")')
        key = (json.dumps({"expression": arguments[0].string()}), ())
        row = self.irlens.row(key)
        return (
            gdb.Value(int(row["integer"])) if "integer" in row else self.irlens.value_for(key, row)
        )


IrlensFunction(IrlensCommand(Irlens()).irlens)

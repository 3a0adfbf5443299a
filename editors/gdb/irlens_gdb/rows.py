"""Rows from irlens, kept until the program changes."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import gdb

from .process import Json, Process

# A row: its root as JSON text, and the positions of the children that lead down to it.
Key = tuple[str, tuple[int, ...]]


class IrlensError(gdb.GdbError):
    """irlens has no answer. Uncaught, it is an error message of GDB's with no traceback."""


def printable(text: str) -> str:
    for charset in (gdb.host_charset(), gdb.target_charset()):
        if charset != "UTF-8":
            text = text.replace("…", "...").encode("ascii", "backslashreplace").decode()
    return text


class Irlens:
    """Keeps irlens in step with GDB's program, and asks it for rows."""

    VERSION = 1
    PAGE_LIMIT = 200

    def __init__(self) -> None:
        self.path = Setting("irlens-path", "the irlens program", self)
        self.views = Setting("irlens-views", "irlens's view files, joined by colons", self)
        self.process: Process | None = None
        self.broken = False  # irlens cannot be run
        self.refused: object = None  # a program that it cannot read
        self.busy = False
        self.program: object = None  # what irlens was last told, or None to tell it again
        self.stop: object = None
        self.libraries = 0
        self.rows: dict[tuple[Key, int], Json] = {}
        for name in ("cont", "stop", "memory_changed", "register_changed", "inferior_call"):
            getattr(gdb.events, name).connect(self.forget)
        gdb.events.before_prompt.connect(self.forget)  # `restore` changes memory with no event
        gdb.events.exited.connect(self.restart)
        gdb.events.clear_objfiles.connect(self.restart)
        gdb.events.new_objfile.connect(self.loaded)

    def loaded(self, _event: object) -> None:
        self.libraries += 1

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
        folder = Path(__file__).resolve().parents[1]
        near = [folder / up / "irlens" for up in ("../..", "../../../../bin")]
        beside = [str(path.resolve()) for path in near if path.is_file()]
        return self.path.text or next(iter(beside), shutil.which("irlens") or "irlens")

    def give_up(self, why: str, broken: bool = True) -> IrlensError:
        self.close()
        self.broken = broken
        advice = "Values are GDB's own until the command `irlens` tries again."
        gdb.write(f"irlens: {why}. {advice}\n", gdb.STDERR)
        return IrlensError("irlens is off")

    def exchange(self, command: str, **arguments: object) -> Json:
        program = self.process.program if self.process else self.find_program()
        self.busy = True
        try:
            self.process = self.process or Process(program)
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
        gdb.write(printable(response.get("notes", "")), gdb.STDERR)
        if "message" in response:
            raise IrlensError(printable(response["message"]))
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

    def ask(self, command: str, key: Key, **arguments: object) -> Json:
        level = self.catch_up()
        return self.exchange(
            command, root=json.loads(key[0]), path=key[1], level=level, **arguments
        )

    def row(self, key: Key) -> Json:
        place = (key, self.catch_up())
        if place not in self.rows:
            self.rows[place] = self.ask("describe", key)
        return self.rows[place]

    def children(self, key: Key) -> Iterator[tuple[Key, Json]]:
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


class Setting(gdb.Parameter):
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

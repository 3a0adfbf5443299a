"""The line to `irlens --under-gdb`. While it works on a request, it sends its own."""

import base64
import contextlib
import json
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gdb

Json = dict[str, Any]


def connection_type() -> str:
    connection = gdb.selected_inferior().connection
    return connection.type if connection else ""


@contextlib.contextmanager
def one_thread_only() -> Iterator[None]:
    """Keeps the other threads stopped during a call, where the target can do that."""
    before = gdb.parameter("scheduler-locking")
    with contextlib.suppress(gdb.error):
        gdb.execute("set scheduler-locking on", to_string=True)
    try:
        yield
    finally:
        with contextlib.suppress(gdb.error):
            gdb.execute(f"set scheduler-locking {before}", to_string=True)


class Target:
    """What irlens may ask of GDB. Addresses travel as text, since JSON's numbers are too short."""

    @staticmethod
    def contents(value: gdb.Value) -> bytes:
        size = value.type.sizeof
        array = value.cast(gdb.lookup_type("unsigned char").array(size - 1))
        return bytes(int(array[i]) for i in range(size))

    def on_image(self) -> Json:
        auxv = gdb.execute("info auxv", to_string=True) or ""
        image = dict(re.findall(r"\b(AT_ENTRY|AT_BASE) .*?(0x\w+)", auxv))
        inferior = gdb.selected_inferior()
        executable = inferior.progspace.filename or ""
        pid = inferior.pid if connection_type() == "native" else 0
        return {**image, "path": executable.removeprefix("target:"), "localPid": pid}

    def on_register(self, name: str) -> str:
        return self.contents(gdb.newest_frame().read_register(name)).hex()

    def on_read(self, address: str, size: int) -> str:
        return bytes(gdb.selected_inferior().read_memory(int(address, 0), size)).hex()

    def on_write(self, address: str, data: str) -> None:
        gdb.selected_inferior().write_memory(int(address, 0), base64.b64decode(data))

    def on_frames(self, limit: int) -> list[Json]:
        frames: list[Json] = []
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame and len(frames) < limit:
            frames.append({"pc": hex(frame.pc()), "function": frame.name()})
            frame = frame.older() if len(frames) < limit else None
        return frames

    def on_evaluate(self, expression: str) -> Json:
        with one_thread_only():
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
        elif connection_type() == "native":
            Path(local).symlink_to(f"/proc/{inferior.pid}/root/{path}")
        else:
            quoted = (re.sub(r"(\W)", r"\\\1", name) for name in (path, local))
            gdb.execute("remote get " + " ".join(quoted), to_string=True)


class Process:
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

    def send(self, message: Json) -> None:
        body = json.dumps(message).encode()
        self.socket.sendall(
            b"Content-Length: %d\r\n\r\n%s" % (len(body), body), socket.MSG_NOSIGNAL
        )

    def receive(self) -> Json:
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

    def exchange(self, command: str, arguments: Json) -> Json:
        self.send({"command": command, "arguments": arguments})
        while "command" in (message := self.receive()):
            try:
                handler = getattr(Target(), "on_" + message["command"])
                reply = {"body": handler(**message["arguments"])}
            except (RuntimeError, ValueError, OSError) as error:
                reply = {"message": str(error)}
            self.send(reply)
        return message

"""Stops in getppid(), below each kind of Python call, after printing both threads' own stacks."""

import os
import sys
import threading
from collections.abc import Iterator
from types import FrameType


def describe(frame: FrameType | None) -> str:
    calls = []
    while frame:
        name = getattr(frame.f_code, "co_qualname", frame.f_code.co_name)  # 3.10 has none
        calls.append(f"{name}:{frame.f_lineno}")
        frame = frame.f_back
    return " < ".join(calls)


def stop() -> object:
    return print(describe(sys._getframe()), flush=True), os.getppid()


class Größe:
    def __init__(self, wanted: bool) -> None:
        if wanted:
            stop()


def 生成() -> Iterator[Größe]:
    for turn in range(100):  # the interpreter specialises a call that is made often
        yield Größe(turn == 99)


def descend(depth: int) -> object:
    if depth:
        return descend(
            depth - 1,
        )
    return sorted([1], key=lambda _: len(list(生成())))


def bystander() -> None:
    started.release(), forever.acquire()  # // STOP bystander


started, forever = threading.Lock(), threading.Lock()
started.acquire()
forever.acquire()
threading.Thread(target=bystander, daemon=True).start()
started.acquire()
descend(3)

"""Statements of every kind, run often enough for the interpreter to specialise them.

With `trace`, it prints each line of plain() that Python's own tracing reports. A line of counted()
says how many times it begins in one call. With `profile`, the program is itself traced meanwhile.
"""

# fmt: off
import contextlib
import sys
from collections.abc import Iterator
from types import FrameType


def evens(limit: int) -> Iterator[int]:  # // STOP first
    for number in range(limit):
        if number % 2:
            continue
        yield number


def fails(number: int) -> int:
    if number == 2:
        raise ValueError(number)
    return number


def ends_in_finally(number: int) -> int | None:
    try:
        if fails(number):
            return 1
    finally:
        abs(number)


def plain(turn: int) -> None:
    a = turn
    b = a
    c = b
    while c > turn - 2:
        c -= 1
    for number in evens(5):
        try:
            a += fails(number)
        except ValueError:
            pass
        finally:
            b = a
    while True:
        c -= 1
        if c < turn:
            break
    try:
        ends_in_finally(turn % 3)
    except ValueError:
        c = 0
    while c < turn + 2: c += 1  # noqa: E701
    if turn % 2:
        a = b  # // STOP last


def counted(turn: int) -> object:
    total = max(  # 1 time
        turn,  # 1 time
        abs(1),  # 1 time
    )
    with contextlib.nullcontext():  # 1 time
        squares = [each * each for each in range(4)]  # 1 time
    for each in range(2): total += each  # noqa: E701  # 3 times
    chosen = (total  # 1 time
              if turn % 2 else 0)  # 1 time

    class Local:  # 1 time
        member = 1  # 1 time

    for _ in (  # 3 times
        total, chosen,  # 1 time
    ):
        total += sum(x for x in squares)  # 2 times
    return [  # 1 time
        total, Local,  # 1 time
    ]


def report(frame: FrameType, event: str, _: object) -> object:
    if event == "line" and "trace" in sys.argv:
        print(frame.f_lineno)
    return report


for turn in range(24):
    sys.settrace(report if sys.argv[1] else None)
    plain(turn)
    sys.settrace(report if "profile" in sys.argv else None)
    counted(turn)

"""Something to step through, by the name of a function; then the path of the C++ extension."""

import asyncio
import ctypes
import importlib.util
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path


def add(left: int, right: int) -> int:
    total = left + right  # // STOP add
    return total  # // STOP added


def factorial(number: int) -> int:
    if number < 2:
        return 1
    smaller = factorial(number - 1)  # // STOP recur
    return number * smaller  # // STOP recurred


def raising() -> None:
    secret = ["kept"]
    raise ValueError(f"no {secret[0]} value")  # // STOP raise


def produce() -> Iterator[int]:
    yield 1  # // STOP produce
    yield 2  # // STOP produce again


def lines() -> None:
    first = add(1, 2)  # // STOP start

    # // STOP comment
    text = json.dumps([first])  # // STOP library
    json.dumps({text}, default=lambda each: [*each])  # // STOP callback
    factorial(4)  # // STOP factorial
    try:  # // STOP try
        raising()  # // STOP raising
    except ValueError:  # // STOP except
        items = produce()  # // STOP caught
    next(items)  # // STOP next
    next(items)  # // STOP next again
    asyncio.run(outer())  # // STOP run
    print("finished")  # // STOP finished


async def inner() -> None:
    await asyncio.sleep(0.001)  # // STOP await
    await asyncio.sleep(0)  # // STOP awaited


async def outer() -> None:
    await inner()


def callback(number: int) -> int:
    return number + 1  # // STOP in callback


def mixed() -> None:
    spec = importlib.util.spec_from_file_location("python_native", sys.argv[2])
    native, library = importlib.util.module_from_spec(spec), ctypes.CDLL(sys.argv[2])
    result = native.apply(callback)  # // STOP mixed
    result = native.apply(callback)  # // STOP mixed again
    library.by_ctypes(result)  # // STOP ctypes
    print("finished")  # // STOP mixed finished


def count(name: str) -> None:
    for number in range(200):
        add(number, len(name))  # // STOP count


def threads() -> None:
    sys.setswitchinterval(1e-5)
    workers = [threading.Thread(target=count, args=[name]) for name in ("one", "three")]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, workers))
    if os.fork() == 0:
        count("child")
        os._exit(7)
    print("child", os.waitstatus_to_exitcode(os.wait()[1]))


def forever() -> None:
    print("begun", flush=True)
    for turn in range(10**9):
        time.sleep(0.002)
        print("turn", add(turn, 0), flush=True)  # // STOP turn


def busy() -> None:
    print("begun", flush=True)
    turn = 0
    while turn >= 0:
        turn = add(turn, 1)
    print(turn)  # // STOP never


def mapped() -> None:
    print("anonymous code:", " r-xp 00000000 00:00 0 \n" in Path("/proc/self/maps").read_text())


def in_thread() -> None:
    threading.Thread(target=raising).start()


def own_hook() -> None:
    sys.excepthook = lambda *_: None
    raising()


def leaves() -> None:
    lines()
    sys.exit(3)


globals()[sys.argv[1]]()  # // STOP top

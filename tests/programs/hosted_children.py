"""Starts children in each way there is. Those that run Python call getppid(), and then it does."""

import multiprocessing
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor


def work() -> None:
    os.getppid()


def in_fork() -> int:
    if (child := os.fork()) == 0:
        work()
        os._exit(0)
    return os.waitpid(child, 0)[1]


def in_process(method: str) -> int | None:
    process = multiprocessing.get_context(method).Process(target=work)
    process.start()
    process.join()
    return process.exitcode


def in_subprocess(name: str) -> int:
    return subprocess.call([sys.executable, __file__, name])


def from_many_threads() -> int:
    with ThreadPoolExecutor(4) as pool:
        return sum(pool.map(subprocess.call, ["true"] * 12))


def parent() -> None:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    statuses = [
        os.system("exit 0"),
        from_many_threads() if "--at-once" in sys.argv else 0,
        in_fork(),
        in_subprocess("first-worker"),
        in_subprocess("second-worker"),
        in_process("fork"),
        in_process("spawn"),
    ]
    print("statuses", *statuses, flush=True)
    work()
    sys.exit(7)


if __name__ == "__main__":
    if sys.argv[-1].endswith("worker"):
        work()
    else:
        parent()

"""Builds a C++ program with a given amount of .debug_info, for the benchmarks.

Usage: generate_large.py OUTPUT MEGABYTES COMPILER [FLAG]...

Compiling that much would take an hour. So one unit is compiled once, and each copy of its object
file gets a namespace of its own by a change of the bytes that spell it.
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = Path(__file__).resolve().parent


def debug_info_size(path: Path) -> int:
    listing = subprocess.run(["size", "-A", path], check=True, capture_output=True, text=True)
    rows = (line.split() for line in listing.stdout.splitlines())
    return sum(int(row[1]) for row in rows if row and row[0] == ".debug_info")


def generate(output: Path, size: int, compiler: list[str], scratch: Path) -> None:
    def compiled(name: str) -> Path:
        result = scratch / f"{name}.o"
        subprocess.run(
            [*compiler, "-g", "-c", SOURCES / f"large_{name}.cc", "-o", result], check=True
        )
        return result

    part = compiled("part")
    copies = [scratch / f"part{n:04}.o" for n in range(math.ceil(size / debug_info_size(part)))]
    for copy in copies:
        copy.write_bytes(part.read_bytes().replace(b"part0000", copy.stem.encode()))
    objects = [compiled("main"), *copies, compiled("node")]
    linker = ["clang++-19", *compiler[1:], "-fuse-ld=lld", "-Wl,--build-id"]
    subprocess.run([*linker, *objects, "-o", output], check=True)


if __name__ == "__main__":
    target, megabytes, *command = sys.argv[1:]
    with tempfile.TemporaryDirectory(dir=Path(target).parent) as directory:
        generate(Path(target), int(megabytes) * 10**6, command, Path(directory))

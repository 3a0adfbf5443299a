"""Stops in getppid() with many kinds of value at hand, after printing what Python makes of each.

A line of output is `local` or `expression`, a name or an expression, and its repr, between tabs.
"""

import collections
import dataclasses
import enum
import math
import os
import random
import struct
import sys
import threading
import types
from collections.abc import Iterator

LIMIT = 7
hidden = key = "the global"
Point = collections.namedtuple("Point", "x y")


class Plain:
    shared = "of the class"

    def __init__(self, first: object, second: object) -> None:
        self.first, self.second = first, second

    def method(self) -> None:
        pass

    @property
    def computed(self) -> int:
        return 1

    class Inner:
        pass


class Slots:
    __slots__ = ("set", "unset")


class Contrary(int):
    def __eq__(self, other: object) -> bool:
        return False


class Evasive:
    def __getattribute__(self, name: str) -> int:
        return 99


Evasive.instance = Evasive()


class Text(str):
    pass


class Items(list[int]):
    pass


@dataclasses.dataclass
class Record:
    name: str
    sizes: list[int]


class Colour(enum.Enum):
    RED = 1


class Level(enum.IntEnum):
    HIGH = 3


def counting() -> Iterator[int]:
    yield 1


def random_values() -> list[object]:
    dice = random.Random(22)
    floats = [struct.unpack("d", dice.randbytes(8))[0] for _ in range(200)]
    floats += [dice.randrange(10**6) * 10.0 ** dice.randrange(-12, 18) for _ in range(200)]
    ints = [dice.getrandbits(bits) * dice.choice([1, -1]) for bits in range(0, 400, 7)]
    return [floats, ints, dice.randbytes(300), "".join(map(chr, range(0x370)))]


EXPRESSIONS = """
LIMIT; hidden; captured; argument; len; mapping['two'][1]; mapping[3, 4]; mapping.get('none', 5)
numbers[-1]; numbers[1:3]; numbers[::-1]; text[1]; text[-3:]; data[0]; plain.first; plain.shared
plain.second.first; slots.set; point.y; point[0]; record.sizes[1]; colour.name; colour.value
os.sep; Plain.shared; Plain.Inner; type(plain).__name__; plain.__class__; error.args; queue[70]
1 + 2 * 3; -7 // 2; -7 % 3; 7 / 2; 2 ** 70; 2 ** -1; -2 ** 2; 7.5 // -2; -7.5 % 2; 1 << 80 >> 3
~5 & 0xff | 0b11 ^ 0o7; 1_000 * 1e3; True + True; True & False; level + 1; not numbers; not []
0 < argument <= 3 < LIMIT; 1 < 2 > 5; argument == 3.0; text == 'h\\xe9llo'; 'a' < 'b'
(1, 2) < (1, 3)
numbers == [1, 2, 3, 4]; numbers != (1, 2, 3, 4); nothing is None; plain is not plain; plain == 1
colour == Colour.RED; colour is Colour.RED; 3 in numbers; 'two' not in mapping; 'll' in text
2 in several; argument in {1, 3}; 0 or 'x'; [] and 1; 'yes' if numbers else 1 // 0; text + "!"
len(mapping); len(text); isinstance(plain, Plain); isinstance(level, (str, int)); abs(-2.5)
min(numbers); max(1, 9, 4); sum(numbers); any([0, 0]); all(numbers); int(-2.9); float(3); str(1.5)
repr(text); hasattr(plain, 'first'); hasattr(slots, 'unset'); hasattr(plain, 'no'); id(plain)
text.startswith('h'); text.endswith(('x', 'lo')); list(mapping); tuple(numbers); b'\\0' + data
r'\\n'; argument, LIMIT; math.nan == math.nan; counting.__name__; texts.note; tuple(text); key
"""


def examine(argument: int, *rest: object, **options: object) -> None:
    def inner(argument: int = argument) -> None:
        hidden = (captured, rest, options)
        nothing, truth, big, small = None, True, -(10**40), 255
        reals = [0.0, -0.0, 1e16, 123456789012345.6, 1e-4, 1e-5, math.inf, math.nan, 0.1 + 0.2]
        complexes = [1j, 1.5 - 2j, complex(-0.0, 0), complex(math.nan, -math.inf)]
        text, wide, astral = "h\xe9llo", "\u65e5\u672c\u200b\u2028", "\U0001f600\ud800\U000e0001"
        quotes = ["it's", 'a "b"', "both ' and \"", "\\\t\n\r\0\x7f", ""]
        data, buffer = b"\x00\xffab'", bytearray(b"xy")
        numbers, single, empties = [1, 2, 3, 4], (1,), [(), [], {}, set(), frozenset()]
        mapping = {1: None, "two": [2, 2.5], (3, 4): {"deep": b""}, "gone": 0}
        del mapping["gone"]
        several, frozen = {1, 2, 3, 99}, frozenset({"a"})
        several.remove(3)
        ring: list[object] = [1]
        ring.append({"back": ring})
        ranges = [range(5), range(1, 9, 2), slice(1, None)]
        plain = Plain(1, Plain("x", None))
        reordered = Plain(1, 2)
        del reordered.first
        reordered.first = 3
        attributes = vars(Plain(5, 6))
        slots = Slots()
        slots.set = 4
        point, record = Point(1, 2), Record("r", [8, 9])
        colour, level, contrary = Colour.RED, Level.HIGH, Contrary(1)
        texts, items = Text("sub"), Items([1])
        texts.note = "on a str"
        ordered = collections.OrderedDict(a=1, b=2)
        ordered.move_to_end("a")
        default = collections.defaultdict(list, k=[1])
        queue, bounded = collections.deque(range(100)), collections.deque([1], maxlen=3)
        error, space = ValueError("bad", 2), types.SimpleNamespace(a=1)
        callables = [examine, plain.method, print, numbers.append]
        classes = [Plain, int, Plain.Inner, Colour, collections.OrderedDict]
        generator, modules = counting(), [sys, random]
        many, wide_dict = random_values(), {i: str(i) for i in range(300)}
        copied = [key for key in numbers]
        scope = dict(locals())
        for name, value in scope.items():
            print("local", name, repr(value), sep="\t")
        for line in EXPRESSIONS.strip().splitlines():
            for each in line.split("; "):
                print("expression", each, repr(eval(each, globals(), scope)), sep="\t")
        print("end", flush=True)
        os.getppid()
        unbound = 0

    captured = ["by a closure"]
    inner()


def bystander(own: str) -> None:
    started.set()
    threading.Event().wait()


started = threading.Event()
threading.Thread(target=bystander, args=["the other thread's"], daemon=True).start()
started.wait()
examine(3, "more", key=1.5)

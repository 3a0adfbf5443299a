"""Writes a C++ program of random expressions in random scopes: random_expressions.py SEED COUNT.

Each scope appends `expression TAB type TAB value` for its expressions to the file that is the
program's argument, and then passes a line that ends in `// STOP n`.

A name keeps its category (integer or floating) in every scope that declares it, and no more. So an
expression is valid whichever declaration it finds, and this script needs no rule of name lookup.
"""

import random
import sys

SCOPES = 16
INTEGERS = [
    "bool", "char", "signed char", "unsigned char", "wchar_t", "char8_t", "char16_t", "char32_t",
    "short", "unsigned short", "int", "unsigned", "long", "unsigned long", "long long",
    "unsigned long long", "__int128", "unsigned __int128",
]  # fmt: skip
ENUMS = ["Plain", "Negative", "Large", "Huge", "Byte", "Unsigned", "Long"]
REALS = ["float", "double", "long double", "__float128"]
ALIASES = ["alias_short", "alias_unsigned", "alias_unsigned_long"]
BIT_FIELDS = [
    ("unsigned", 3), ("int", 5), ("unsigned", 31), ("unsigned", 32), ("unsigned long", 5),
    ("unsigned long", 32), ("long", 32), ("unsigned long", 40), ("long long", 50), ("bool", 1),
    ("unsigned char", 7), ("Plain", 4),
]  # fmt: skip
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
INTEGER_NAMES = [f"i{n}" for n in range(28)]
REAL_NAMES = [f"r{n}" for n in range(8)]

PRELUDE = r"""
extern "C" {
int open(const char *, int, ...);
int dprintf(int, const char *, ...);
}
enum Plain { P0, P1, P7 = 7 };
enum Negative { N0 = -8, N1 = 7 };
enum Large { L0 = 0xffffffff };
enum Huge { H0 = 0x7fffffffff };
enum Byte : unsigned char { B0 = 200 };
enum Unsigned : unsigned { U0, U1 };
enum Long : long { G0 = 3 };
enum class Scoped : short { A = -3, B = 9 } scoped = Scoped::B;
typedef short alias_short;
typedef unsigned alias_unsigned;
typedef unsigned long alias_unsigned_long;
struct Root { int root = 1; virtual ~Root() {} };
struct Left : virtual Root { int id = 2; };
struct Right : virtual Root { short id = 3; };
struct Other { virtual ~Other() {} char other = 'o'; };
struct Both : Left, Right, Other { long id = 4; } both;
Left lone;
Root *to_both = &both, *to_lone = &lone, *to_none = nullptr;
Right *right = &both;
short numbers[8] = {5, -6, 7, 8, -9, 10, 11, 12};
const short *middle = numbers + 4;
int Left::*to_id = &Left::id;
_Float16 half = 0.1, other_half = -713.5, set_half;
int out;
void stop() {}

void record(const char *text, const char *function, unsigned __int128 bits) {
  dprintf(out, "%s\t%s\t%lx %lx\n", text, function, (unsigned long)(bits >> 64),
          (unsigned long)bits);
}
// g++ 12 gives the instance for the type of a bit-field the symbol of another, so there are none.
template <class T> [[gnu::always_inline]] inline void show(const char *text, T value) {
  unsigned __int128 bits;
  if constexpr (__is_same(T, float) || __is_same(T, double) || __is_same(T, long double) ||
                __is_same(T, __float128) || __is_same(T, _Float16)) {
    __float128 wide = value;
    __builtin_memcpy(&bits, &wide, sizeof bits);
  } else if constexpr (requires { value == nullptr; }) {
    bits = (unsigned long)value;
  } else {
    bits = (unsigned __int128)value;
  }
  record(text, __PRETTY_FUNCTION__, bits);
}
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__));
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.in_template = False

    def integer_literal(self) -> str:
        number = self.pick([0, 1, 2, 5, 97, 255, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**24 + 1])
        number = self.pick([number, number, self.random.getrandbits(self.pick([7, 30, 63]))])
        text = self.pick(
            [str(number), hex(number), f"0{number:o}", f"{number:_}".replace("_", "'")]
        )
        others = [
            "'a'",
            r"'\xf0'",
            r"L'\u20ac'",
            "u'z'",
            r"U'\U0001f600'",
            "true",
            "0b101",
            "P7",
            "L0",
        ]
        return self.pick(
            [text + self.pick(["", "", "u", "L", "ul", "ll", "ULL"])] * 3 + [self.pick(others)]
        )

    def real_literal(self) -> str:
        digits = self.pick(["0.1", "2.5", "3.", ".75", "1e2", "0x1.8p1", "1.000000000000000000001"])
        return digits + self.pick(["", "", "f", "L", "Q"])

    def initial(self, name: str) -> tuple[str, str]:
        """A type of the name's category, and a value of it."""
        if name in REAL_NAMES:
            kind = self.pick(REALS)
            return kind, f"({kind}){self.random.uniform(0.5, 100):.30f}Q"
        kind = self.pick(INTEGERS + ENUMS + ALIASES)
        if kind in ENUMS:
            return kind, f"({kind}){self.random.randrange(8)}"
        number = self.random.getrandbits(self.pick([3, 8, 16, 32, 63]))
        shift = " << 60" if "128" in kind else ""
        return kind, f"({kind})((__int128){self.pick(['', '-'])}{number}L{shift})"

    def declare(self, name: str, where: str) -> str:
        kind, value = self.initial(name)
        forms = [f"{kind} {name} = {value};"] * 3
        if where in ("class", "template"):
            forms += [f"static inline {kind} {name} = {value};"]
        if where == "block":
            forms += [f"static {kind} {name} = {value};"]
            forms += [f"{kind} to_{name} = {value}; {kind} &{name} = to_{name};"]
        if name in INTEGER_NAMES:
            forms += [
                f"enum {{ {name} = {self.random.randrange(-2, 50)} }}{self.enum_user(where)};"
            ]
            # In a template's own body both compilers forget the width of its bit-fields.
            if where == "class":
                kind, width = self.pick(BIT_FIELDS)
                forms += [f"{kind} {name} : {width} = ({kind}){self.random.randrange(8)};"] * 2
        return self.pick(forms)

    def enum_user(self, where: str) -> str:
        """A compiler may describe no enum of which there is no variable."""
        return f" user{self.random.getrandbits(32)}" + (
            "" if where in ("class", "template") else "{}"
        )

    def some(self, share: float, but: list[str] | None = None) -> list[str]:
        names = INTEGER_NAMES + REAL_NAMES
        return [n for n in names if n not in (but or []) and self.random.random() < share]

    def declarations(self, names: list[str], where: str) -> str:
        return "".join(self.declare(name, where) + "\n" for name in names)

    def cast(self, kind: str, operand: str) -> str:
        forms = [
            f"({kind}){operand}",
            f"static_cast<{kind}>({operand})",
            f"(const {kind} &){'(' + kind + ')'}{operand}",
        ]
        return self.pick(forms + ([] if " " in kind else [f"{kind}({operand})"]))

    def pointer(self) -> str:
        root = self.pick(["to_both", "to_lone", "to_none", "&both", "right"])
        target = self.pick(["Left", "Right", "Both", "Other", "const Root", "void"])
        return self.pick(
            [
                f"dynamic_cast<{target} *>({root})",
                "static_cast<Both *>(right)",
                "(Other *)&both",
                "reinterpret_cast<Other *>(&both)",
                "(Root *)right",
                "const_cast<short *>(middle)",
                f"({self.pick(INTEGER_NAMES)} ? right : &both)",
                f"({self.pick(INTEGER_NAMES)} ? 0 : numbers)",
                f"(middle - ({self.pick(INTEGER_NAMES)} & 3))",
                "&numbers[3]",
                "&both.Right::id",
            ]
        )

    def integer_leaf(self) -> str:
        index = f"{self.pick(INTEGER_NAMES)} & 3"
        others = [
            f"bits.b{self.random.randrange(len(BIT_FIELDS))}",
            f"numbers[{index}]",
            f"*(middle + ({index}))",
            "(middle - numbers)",
            "right->id",
            "both.Left::id",
            "static_cast<Left &>(both).id",
            "lone.*to_id",
            "dynamic_cast<Other &>(*to_both).other",
            "(int)scoped",
            "(scoped > Scoped::A)",
            "(right == &both)",
            f"!{self.pointer()}",
            f"((const void *){self.pointer()} == &both)",
            "(to_both != right)",
            f"reinterpret_cast<unsigned char &>(numbers[{index}])",
            f"::{self.pick(INTEGER_NAMES)}",
            f"far::{self.pick(INTEGER_NAMES)}",
            f"sizeof({self.pick(INTEGERS + REALS + ENUMS)})",
            f"alignof({self.pick(INTEGERS + REALS)})",
            'sizeof("four")',
            "sizeof numbers",
            self.cast(self.pick(INTEGERS), self.pick(REAL_NAMES)),
        ]
        name = self.pick(INTEGER_NAMES)
        return self.pick([name, name, name, self.integer_literal(), others[0], self.pick(others)])

    def number(self, depth: int) -> str:
        return self.real(depth) if self.random.random() < 0.3 else self.integer(depth)

    def integer(self, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.15:
            return self.integer_leaf()
        depth -= 1
        a, b = self.integer(depth), self.integer(depth)
        # In a template both compilers may forget the width of a bit-field after a comma.
        comma_result = f"0 + {b}" if self.in_template else b
        cast_operand = self.pick([a, "-" + self.spaced(a)]) if "." not in a else f"({a})"
        # With no parentheses a chain of these is as valid, so precedence is tested too.
        chain = f"{a} {self.pick(['+', '-', '*', '&', '|', '^', '<', '>=', '==', '&&', '||'])} {b}"
        return self.pick(
            [
                f"({chain})",
                f"({chain})",
                f"({chain} {self.pick('+-*&|^')} {self.integer_leaf()})",
                f"({a} {self.pick('/%')} ({b} | 2) )" if depth else f"({a} / 3)",
                f"({a} {self.pick(['<<', '>>'])} ({b} & 15))",
                f"({self.number(depth)} {self.pick(COMPARISONS)} {self.number(depth)})",
                f"({self.number(depth)} ? {a} : {b})",
                f"({self.number(depth)} ? {a} : {b})",
                f"({self.pick('-+~!')}{self.spaced(a)})",
                f"({a}, {comma_result})",
                f"sizeof(+{self.spaced(self.number(depth))})",
                self.cast(self.pick(INTEGERS + ALIASES + ["Byte", "Unsigned"]), cast_operand),
                f"(decltype({a} + {b}))-1",
            ]
        )

    @staticmethod
    def spaced(text: str) -> str:
        return f"({text})" if "*to_id" in text else " " + text

    def half(self) -> str:
        """Apart from the other floating types, since clang cannot mix one with an enum."""
        other = self.pick(
            [
                "other_half",
                "3",
                f"+{self.pick(INTEGER_NAMES)}",
                self.pick(REAL_NAMES),
                "(_Float16)0.3",
            ]
        )
        return self.pick(
            [f"(half {self.pick('+-*/')} {other})", f"(_Float16){other}", "-other_half"]
        )

    def real(self, depth: int) -> str:
        if depth <= 0 or self.random.random() < 0.15:
            return self.pick(
                [self.pick(REAL_NAMES)] * 2 + [self.real_literal(), f"(float){self.half()}"]
            )
        depth -= 1
        a, b = self.random.sample([self.real(depth), self.number(depth)], 2)
        return self.pick(
            [
                f"({a} {self.pick('+-*/')} {b})",
                f"({a} {self.pick('+-*/')} {b})",
                f"(- {self.real(depth)})",
                f"({self.number(depth)} ? {a} : {b})",
                self.cast(self.pick(REALS), f"({self.number(depth)})"),
            ]
        )

    def assignment(self) -> str:
        """It first sets its target, so that it gives the same a second time."""
        if self.random.random() < 0.3:
            target = f"set_real{self.random.randrange(len(REALS))}"
            change = f"{target} {self.pick('+-*/')}= {self.number(1)}"
            return f"{target} = {self.number(1)}, {change}, {target}"
        target = self.pick(
            [
                f"set{self.random.randrange(1, len(INTEGERS))}",
                f"set_bits.b{self.random.randrange(len(BIT_FIELDS) - 3)}",
            ]
        )
        change = self.pick(
            [
                f"{target} {self.pick('+-*&|^')}= {self.integer(1)}",
                f"{target} >>= 3",
                f"{target}++",
                f"--{target}",
            ]
        )
        return f"{target} = {self.integer(1)}, {change}" + self.pick(["", f", {target}"])

    def expression(self) -> str:
        chance = self.random.random()
        if chance > 0.98:
            return self.pick([self.half(), f"set_half = {self.half()}, set_half"])
        if chance < 0.04:
            return self.assignment()
        return self.pointer() if chance < 0.07 else self.number(self.pick([0, 1, 1, 2, 2, 3]))

    def globals(self) -> str:
        fields = "".join(f"{kind} b{n} : {width};" for n, (kind, width) in enumerate(BIT_FIELDS))
        values = ", ".join(
            f"({kind}){self.random.getrandbits(3 if kind == 'Plain' else width)}L"
            for kind, width in BIT_FIELDS
        )
        text = f"struct Bits {{ {fields} }} bits = {{{values}}}, set_bits;\n"
        text += "".join(f"{kind} set{n};\n" for n, kind in enumerate(INTEGERS))
        text += "".join(f"{kind} set_real{n};\n" for n, kind in enumerate(REALS))
        inline = self.some(0.5)
        text += f"namespace far {{\n{self.declarations(self.some(1, inline), 'namespace')}"
        text += f"inline namespace v1 {{\n{self.declarations(inline, 'namespace')}}}\n}}\n"
        return text + self.declarations(self.some(1), "namespace")

    def body(self, number: int, count: int, constants: list[str], parameters: list[str]) -> str:
        """The blocks of a function. None may declare the name of a template parameter again."""
        outer = self.some(0.12, constants + parameters)
        inner = self.some(0.1, constants)
        imported = self.some(0.06, inner + constants)
        shows = "".join(f"SHOW({self.expression()})\n" for _ in range(count))
        stop = f"{shows}stop(); // STOP {number}\n"
        if self.random.random() < 0.4:
            # A compiler describes only what a lambda captures, and it captures only what it uses.
            uses = "".join(f"SHOW({name})\n" for name in INTEGER_NAMES + REAL_NAMES)
            stop = f"[{self.pick(['&', '=, this', '=, *this'])}] {{\n{uses}{stop}}}();\n"
        return (
            self.declarations(outer, "block")
            + f"{{\n{self.declarations(self.some(0.2, constants), 'block')}}}\n{{\n"
            + self.pick(["", "using namespace used;\n"])
            + "".join(f"using far::{name};\n" for name in imported)
            + self.declarations(inner, "block")
            + stop
            + self.declarations(self.some(0.15, inner + imported + constants), "block")
            + "}\n"
        )

    def scope(self, number: int, count: int) -> tuple[str, str]:
        """A method of a class in a namespace, and the statement that calls it."""
        used = self.some(0.15)
        hidden = self.some(0.1, used)
        own = self.some(0.15, used + hidden)
        constants = [name for name in self.some(0.08) if name in INTEGER_NAMES]
        self.in_template = bool(constants)
        parameters = {name: self.initial(name) for name in self.some(0.08, constants)}
        head = (
            f"template <{', '.join('short ' + name for name in constants)}> " if constants else ""
        )
        arguments = (
            f"<{', '.join(str(self.random.randrange(-9, 99)) for _ in constants)}>"
            if constants
            else ""
        )
        members = self.declarations(
            self.some(0.12, constants), "template" if constants else "class"
        )
        signature = ", ".join(f"{kind} {name}" for name, (kind, _) in parameters.items())
        hiding = self.declarations(self.some(0.3), "class")
        text = (
            f"namespace scope{number} {{\n{self.declarations(own, 'namespace')}"
            f"namespace used {{\n{self.declarations(used, 'namespace')}}}\n"
            f"namespace {{\n{self.declarations(hidden, 'namespace')}}}\n"
            f"namespace inner {{\n{self.declarations(self.some(0.1), 'namespace')}"
            f"struct Base {{\n{self.declarations(self.some(0.15), 'class')}"
            "virtual ~Base() {} };\n"
            f"{head}struct Class : {self.pick(['', 'virtual '])}Base {{\n"
            f"{members}"
            f"void run({signature}) {{\n"
            f"{self.body(number, count, constants, list(parameters))}}}\n}};\n"
            f"struct Derived : Class{arguments} {{\n{hiding}}};\n"
            "}\n}\n"
        )
        values = ", ".join(value for _, value in parameters.values())
        return text, f"scope{number}::inner::Derived().run({values});\n"

    def program(self, count: int) -> str:
        text = PRELUDE + self.globals()
        scopes = [self.scope(number, count // SCOPES + 1) for number in range(SCOPES)]
        text += "".join(scope for scope, _ in scopes)
        calls = "".join(call for _, call in scopes)
        return text + f"int main(int, char **argv) {{\nout = open(argv[1], 1);\n{calls}}}\n"


if __name__ == "__main__":
    print(Generator(int(sys.argv[1])).program(int(sys.argv[2])))

"""Writes a C++ program with seeded variables of the standard library's types.

Built with -DORACLE, the program prints a line for each of many seeded expressions over them:
"EXPRESSION\\tVALUE\\tPROMOTED TYPE\\tsure", or "doubtful" if only the program's own code can know
the value. Built without, it has the same variables and instantiates none of those operators.

usage: std_expressions.py [SEED [COUNT]]
"""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass

PRELUDE = r"""
struct Base { int id, weight; int get() const { return -1; } };
struct Derived : Base { int id; };
struct Descending { bool operator()(int a, int b) const { return a > b; } };
struct ByParity { bool operator()(int a, int b) const { return (a & 1) < (b & 1); } };
struct NoCase {
    bool operator()(const std::string &a, const std::string &b) const
    {
        return strcasecmp(a.c_str(), b.c_str()) < 0;
    }
};
struct OneBucket { std::size_t operator()(int) const { return 0; } };
struct SameParity { bool operator()(int a, int b) const { return (a & 1) == (b & 1); } };
struct Numbers : std::vector<int> { using vector::vector; };
struct Padded : std::vector<int> {
    using vector::vector;
    std::size_t size() const { return vector::size() + 100; }
};
enum Colour { red = -1, green, blue };

template <class T> static T *shared_object(T value)
{
    static std::list<T> all;
    return &all.emplace_back(value);
}

// Its elements lie across the end of a block.
template <class T> static std::deque<T> straddling(std::initializer_list<T> elements)
{
    std::deque<T> deque(elements);
    deque.push_front(T());
    return deque;
}

#ifdef ORACLE
static const char *name_of(int) { return "int"; }
static const char *name_of(unsigned) { return "unsigned int"; }
static const char *name_of(long) { return "long"; }
static const char *name_of(unsigned long) { return "unsigned long"; }
static const char *name_of(float) { return "float"; }
static const char *name_of(double) { return "double"; }
// It has the size and the sign of these, and which one to_ullong() gives is of no consequence.
static const char *name_of(unsigned long long) { return "unsigned long"; }
static const char *name_of(long long) { return "long"; }

template <class T> static void tell(const char *text, T value, const char *confidence)
{
    if constexpr (std::is_same_v<T, bool>)
        std::printf("%s\t%s", text, value ? "true" : "false");
    else
        std::printf("%s\t%.21Lg", text, static_cast<long double>(value));
    std::printf("\t%s\t%s\n", name_of(+value), confidence);
}
#endif
"""
HEADERS = """any array atomic bitset chrono cstdio deque forward_list functional list map memory
optional queue set span stack string string_view strings.h tuple unordered_map unordered_set
variant vector"""

EQUALITY = ["==", "!="]
COMPARISONS = [*EQUALITY, "<", "<=", ">", ">="]
LITERALS = {
    "int": ["-1", "0", "1", "2", "3"],
    "unsigned": ["0u", "1u", "3u", "4294967295u"],
    "long": ["-1L", "0L", "2L", "4294967297L"],
    "short": ["(short)-1", "(short)0", "(short)2"],
    "unsigned char": ["(unsigned char)0", "(unsigned char)1", "(unsigned char)255"],
    "bool": ["true", "false"],
    "float": ["0.1f", "1.0f", "-1.5f"],
    "double": ["0.0", "0.1", "1.0", "1.5", "-1.0"],
}
TEXTS = ['""', '"a"', '"ab"', '"Ab"', '"b"', '"é"', '"a text that is too long to lie in place"']


@dataclass(frozen=True)
class Type:
    kind: str
    name: str
    arguments: tuple["Type", ...] = ()
    size: int = 0  # of an array or a bitset
    own_order: bool = False  # its comparator is the program's


@dataclass(frozen=True)
class Term:
    text: str
    type: Type
    guards: tuple[str, ...] = ()  # without which its behaviour is undefined
    doubtful: bool = False

    def then(
        self,
        form: str,
        type_: Type,
        guard: str | None = None,
        other: "Term | None" = None,
        *,
        doubtful: bool = False,
    ) -> "Term":
        """`form` and `guard` have {0} for this term, and {1} for `other`."""
        texts = self.text, other.text if other else ""
        guards = self.guards + (other.guards if other else ())
        return Term(
            form.format(*texts),
            type_,
            guards + ((guard.format(*texts),) if guard else ()),
            doubtful or self.doubtful or bool(other and other.doubtful),
        )


def template(name: str, *arguments: Type, more: str = "", kind: str = "", **details: int) -> Type:
    listed = ", ".join(each.name for each in arguments)
    return Type(kind or name, f"std::{name}<{listed}{more}>", arguments, **details)


def duration(count: Type, unit: str) -> Type:
    return template("chrono::duration", count, more=f", std::ratio<{unit}>", kind="duration")


INT, UNSIGNED, LONG, SHORT, BYTE, BOOL, FLOAT, DOUBLE = (Type("number", n) for n in LITERALS)
NUMBER = Type("number", "")  # of whatever type the library gives
STRING, VIEW = Type("string", "std::string"), Type("string", "std::string_view")
BASE = Type("base", "Base")
PAIR = template("pair", INT, STRING)
MAYBE = template("optional", INT)
VECTOR = template("vector", INT)
OWN = {"own_order": True}

TYPES = [
    STRING,
    VIEW,
    Type("wide", "std::wstring"),
    Type("wide", "std::u16string"),
    VECTOR,
    *(template("vector", each) for each in (BOOL, DOUBLE, STRING, MAYBE, VECTOR)),
    Type("vector", "Numbers", (INT,)),
    Type("padded", "Padded", (INT,)),
    template("array", UNSIGNED, more=", 3", size=3),
    template("span", INT),
    template("deque", LONG),
    template("list", PAIR),
    template("forward_list", INT),
    *(template(name, INT, kind="adaptor") for name in ("stack", "queue", "priority_queue")),
    *(template("set", each) for each in (UNSIGNED, BYTE, FLOAT, PAIR)),
    template("set", INT, more=", std::less<>"),
    template("set", INT, more=", ByParity", **OWN),
    template("multiset", INT, more=", std::greater<int>", kind="set"),
    template("multiset", INT, more=", ByParity", kind="set", **OWN),
    template("map", UNSIGNED, STRING),
    template("map", STRING, VECTOR),
    template("map", STRING, INT, more=", NoCase", **OWN),
    template("map", INT, DOUBLE, more=", Descending", **OWN),
    template("multimap", SHORT, INT, kind="map"),
    template("unordered_set", UNSIGNED, kind="set"),
    template("unordered_set", INT, more=", OneBucket, SameParity", kind="set", **OWN),
    template("unordered_map", STRING, INT, kind="map"),
    template("unordered_multimap", LONG, INT, kind="map"),
    PAIR,
    template("tuple", UNSIGNED, MAYBE, STRING),
    MAYBE,
    *(template("optional", each) for each in (BOOL, UNSIGNED, STRING, MAYBE, VECTOR)),
    template("variant", INT, DOUBLE, STRING),
    Type("any", "std::any"),
    Type("function", "std::function<int()>"),
    *(template("unique_ptr", each, kind="pointer") for each in (INT, MAYBE)),
    *(template("shared_ptr", each, kind="pointer") for each in (BASE, VECTOR)),
    template("atomic", UNSIGNED),
    *(template("reference_wrapper", each) for each in (INT, MAYBE)),
    *(Type("bitset", f"std::bitset<{size}>", size=size) for size in (2, 70)),
    duration(LONG, "1, 1000"),
    duration(LONG, "60"),
    duration(INT, "2, 6"),
    duration(DOUBLE, "1"),
]
SEQUENCES = {"vector", "array", "span", "deque", "list", "forward_list"}
INDEXED = {"string", "wide", "vector", "array", "span", "deque"}
COPIES = 3


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice

    # ---- Values ----

    def some(self, make: Callable[[], str]) -> str:
        return ", ".join(make() for _ in range(self.random.randint(0, 4)))

    def value(self, of: Type) -> str:
        first = of.arguments[0] if of.arguments else None
        match of.kind:
            case "number":
                return self.pick(LITERALS[of.name])
            case "string":
                return f"{of.name}({self.pick(TEXTS)})"
            case "wide":
                return ("L" if "wstring" in of.name else "u") + self.pick(TEXTS)
            case "array":
                return f"{of.name}{{{', '.join(self.value(first) for _ in range(of.size))}}}"
            case "span":
                return f"{of.name}(*shared_object({self.value(VECTOR)}))"
            case "deque":
                return f"straddling<{first.name}>({{{self.some(lambda: self.value(first))}}})"
            case "adaptor":
                pushes = "".join(f"a.push({self.value(first)}); " for _ in range(self.pick([0, 3])))
                return f"[] {{ {of.name} a; {pushes}return a; }}()"
            case "map":
                entries = self.some(lambda: f"{{{', '.join(map(self.value, of.arguments))}}}")
                return f"{of.name}(std::initializer_list<{of.name}::value_type>{{{entries}}})"
            case "pair" | "tuple":
                return f"{of.name}({', '.join(map(self.value, of.arguments))})"
            case "set" | "vector" | "padded" | "list" | "forward_list":
                elements = self.some(lambda: self.value(first))
                return f"{of.name}(std::initializer_list<{first.name}>{{{elements}}})"
        return self.single_value(of, first)

    def single_value(self, of: Type, first: Type) -> str:
        if of.kind in ("optional", "any", "function", "pointer") and self.random.random() < 0.3:
            return f"{of.name}()"
        match of.kind:
            case "optional":
                return f"{of.name}(std::in_place, {self.value(first)})"
            case "variant":
                return f"{of.name}({self.value(self.pick(of.arguments))})"
            case "any":
                return f"std::any({self.value(INT)})"
            case "function":
                return "[] { return 0; }"
            case "pointer" if first == BASE:
                return f"std::make_shared<Derived>(Derived{{{{1, {self.value(INT)}}}, 2}})"
            case "pointer":
                return f"{of.name}(new {first.name}({self.value(first)}))"
            case "reference_wrapper":
                return f"{of.name}(*shared_object({self.value(first)}))"
            case "bitset":
                return f"{of.name}({self.pick('0113')}) << {self.pick([0, 0, of.size - 1])}"
            case "duration":
                return f"{of.name}({self.pick(['-1', '1', '3', '60', '1000', '60000'])})"
        return self.value(first)

    # ---- Operands ----

    def variable(self, of: Type) -> Term:
        return Term(f"v{TYPES.index(of)}_{self.random.randrange(COPIES)}", of)

    def number(self) -> Term:
        of = self.pick([INT, INT, UNSIGNED, LONG, DOUBLE])
        return Term(f"({self.value(of)})", of)

    def like(self, of: Type) -> Term:
        """Something that C++ compares with a value of this type, or converts to one."""
        if of.kind == "number":
            return self.number()
        if of.kind == "string" and self.random.random() < 0.6:
            return Term(self.pick([*TEXTS, r'"a\0b"']), of)
        return self.variable(of)

    def compared(self, term: Term, other: Term, operators: list[str] = COMPARISONS) -> Term:
        a, b = self.pick([(term, other), (other, term)])
        return a.then(f"({{0}} {self.pick(operators)} {{1}})", BOOL, other=b)

    # ---- One step, from a term of each kind ----

    def iterate(self, term: Term) -> Term:
        of, index = term.type, self.random.randrange(3)
        element = of.arguments[0] if of.arguments else NUMBER
        one_way = of.kind == "forward_list" or "unordered" in of.name
        prefix = self.pick([""] if one_way or of.kind == "span" else ["", "c", "r"])
        begin, end = f"{{0}}.{prefix}begin()", f"{{0}}.{prefix}end()"
        forms = [(f"({begin} {self.pick(EQUALITY)} {end})", BOOL, None)]
        if of.kind == "map":
            forms.append((f"{begin}->first", element, "!{0}.empty()"))
            forms.append((f"(*{begin}).second", of.arguments[1], "!{0}.empty()"))
        else:
            forms.append((f"(*{begin})", element, "!{0}.empty()"))
        if of.kind in INDEXED:
            within = f"{{0}}.size() > {index}"
            forms += [
                (f"({end} - {begin})", NUMBER, None),
                (f"{begin}[{index}]", element, within),
                (f"(*({end} - {index + 1}))", element, within),
                (f"({index} + {begin} {self.pick(COMPARISONS)} {end} - 1)", BOOL, within),
            ]
        return term.then(*self.pick(forms))

    def of_sequence(self, term: Term) -> Term:
        of, index = term.type, self.random.randrange(3)
        element = of.arguments[0] if of.arguments else NUMBER
        forms = [("{0}.empty()", BOOL), ("{0}.front()", element, "!{0}.empty()")]
        if of.kind != "forward_list":
            forms += [("{0}.size()", NUMBER), ("{0}.back()", element, "!{0}.empty()")]
        if of.kind in INDEXED:
            within = f"{{0}}.size() > {index}"
            forms.append((f"{{0}}[{index}]", element, within))
            if of.kind != "span":
                forms.append((f"{{0}}.at({index})", element, within))
            if of.kind != "deque" and element != BOOL:
                forms.append((f"{{0}}.data()[{index}]", element, within))
        if of == VECTOR:
            forms.append(("{0}.capacity()", NUMBER))
        if of == STRING:
            forms += [("{0}[{0}.length()]", NUMBER), ("(*{0}.c_str())", NUMBER)]
        if of.kind == "string":
            forms.append((f"{{0}}.{self.pick(['starts', 'ends'])}_with({self.pick(TEXTS)})", BOOL))
        return term.then(*self.pick(forms))

    def look_up(self, term: Term) -> Term:
        of = term.type
        key = self.like(of.arguments[0])
        # A negative double has no unsigned value, and std::less<> needs one order for all.
        while ("-" in key.text and key.type == DOUBLE) or (
            "<>" in of.name and key.type == UNSIGNED
        ):
            key = self.number()
        is_multi, present = "multi" in of.name, "{0}.count({1})"
        forms = [("{0}.count({1})", NUMBER, None), ("{0}.contains({1})", BOOL, None)]
        forms.append(("({0}.find({1}) != {0}.end())", BOOL, present + " < 2"))
        if "unordered" not in of.name:
            bound = f"{{0}}.{self.pick(['lower', 'upper'])}_bound({{1}})"
            read = f"{bound}->first" if of.kind == "map" else f"(*{bound})"
            forms.append((read, of.arguments[0], f"{bound} != {{0}}.end()"))
        if of.kind == "map" and not is_multi:
            for form in ("{0}[{1}]", "{0}.at({1})", "{0}.find({1})->second"):
                forms.append((form, of.arguments[1], present))
        return term.then(*self.pick(forms), other=key, doubtful=of.own_order)

    def through_arrow(self, term: Term, content: Type) -> Term:
        match content.kind:
            case "base":
                form = self.pick(["{0}->id", "(*{0}).id", "{0}->weight", "{0}->get()"])
                return term.then(form, INT, "bool({0})", doubtful="get" in form)
            case "optional":
                return term.then("{0}->has_value()", BOOL, "bool({0})")
            case "number":
                return term.then("(*{0})", content, "bool({0})")
        return term.then("{0}->size()", NUMBER, "bool({0})")

    def as_condition(self, term: Term) -> Term:
        form = self.pick(["(bool){0}", "!{0}", "({0} ? 1 : 2)", "({0} && true)"])
        return term.then(f"({form})", NUMBER)

    def of_optional(self, term: Term) -> Term:
        content = term.type.arguments[0]
        steps = [
            lambda: self.as_condition(term),
            lambda: self.through_arrow(term, content),
            lambda: term.then("{0}.has_value()", BOOL),
            lambda: term.then(self.pick(["(*{0})", "{0}.value()"]), content, "{0}.has_value()"),
            lambda: self.compared(term, self.like(content)),
        ]
        if content in (INT, BOOL):
            steps.append(lambda: term.then("{0}.value_or({1})", content, other=self.number()))
            steps.append(lambda: self.compared(term, self.variable(template("optional", UNSIGNED))))
        return self.pick(steps)()

    def of_pointer(self, term: Term) -> Term:
        content = term.type.arguments[0]
        steps = [
            lambda: self.as_condition(term),
            lambda: self.through_arrow(term, content),
            lambda: self.compared(term, Term("nullptr", term.type), EQUALITY),
            lambda: term.then(self.pick(["(*{0})", "(*{0}.get())"]), content, "bool({0})"),
        ]
        if "shared" in term.type.name:
            steps.append(lambda: term.then("{0}.use_count()", NUMBER))
        return self.pick(steps)()

    def of_bitset(self, term: Term) -> Term:
        index = self.pick([0, 1, term.type.size - 1])
        if self.random.random() < 0.3:
            return self.compared(term, Term(self.pick(["0", "1", "3", "7", "(-1)"]), INT), EQUALITY)
        forms = [(f"{{0}}.{name}()", NUMBER) for name in ("count", "size", "any", "none", "all")]
        forms += [(f"{{0}}.test({index})", BOOL), (f"((bool){{0}}[{index}])", BOOL)]
        forms.append(("{0}.to_ulong()", NUMBER, "({0} >> 64).none()"))
        return term.then(*self.pick(forms))

    def of_duration(self, term: Term) -> Term:
        other = self.variable(self.pick([each for each in TYPES if each.kind == "duration"]))
        result = Type("duration", "")  # whose class the program may not have
        steps = [
            lambda: term.then("{0}.count()", NUMBER),
            lambda: self.compared(term, other),
            lambda: term.then(f"({{0}} {self.pick('+-')} {{1}})", result, other=other),
            lambda: term.then("({0} / {1})", NUMBER, other=other),
            lambda: term.then(
                self.pick(["(-{0})", "({0} * 2)", "(1.5 * {0})", "({0} / 7)"]), result
            ),
        ]
        return self.pick(steps)()

    def of_wrapper(self, term: Term) -> Term:
        of = term.type
        match of.kind:
            case "adaptor":
                name = self.pick(["front", "back"]) if "::queue" in of.name else "top"
                forms = [(f"{{0}}.{name}()", INT, "!{0}.empty()"), ("{0}.size()", NUMBER)]
            case "pair":
                forms = [("{0}.first", of.arguments[0]), ("{0}.second", of.arguments[1])]
            case "variant":
                forms = [("{0}.index()", NUMBER), ("{0}.valueless_by_exception()", BOOL)]
            case "any":
                forms = [("{0}.has_value()", BOOL)]
            case "function":
                forms = [("(!{0})", BOOL), ("({0} == nullptr)", BOOL), ("((bool){0})", BOOL)]
            case "base":
                forms = [("{0}.id", INT)]
            case "padded":
                return term.then("{0}.size()", NUMBER, doubtful=True)
            case _:
                content = of.arguments[0]
                forms = [("{0}.load()" if of.kind == "atomic" else "{0}.get()", content)]
                if content.kind == "number":
                    forms += [
                        (f"({form})", NUMBER) for form in ("{0} - 2", "-{0}", "!{0}", "1 < {0}")
                    ]
        return term.then(*self.pick(forms))

    def comparisons_of(self, of: Type) -> list[str]:
        """The operators that two values of this type have."""
        if of not in TYPES or of.kind in ("span", "any", "function", "reference_wrapper"):
            return []
        if "priority" in of.name or ("unordered" in of.name and of.own_order):
            return []
        # The addresses that pointers hold differ from one run to the next.
        return (
            EQUALITY if "unordered" in of.name or of.kind in ("bitset", "pointer") else COMPARISONS
        )

    def step(self, term: Term) -> Term:
        of, chance = term.type, self.random.random()
        if self.comparisons_of(of) and (chance < 0.25 or of.kind == "tuple"):
            return self.compared(term, self.like(of), self.comparisons_of(of))
        if of.kind in ("set", "map"):
            return self.iterate(term) if chance < 0.4 else self.look_up(term)
        if of.kind in SEQUENCES | INDEXED:
            return self.iterate(term) if chance < 0.55 else self.of_sequence(term)
        return getattr(self, f"of_{of.kind}", self.of_wrapper)(term)

    def expression(self) -> Term:
        term = self.variable(self.pick(TYPES))
        while term.type.kind != "number":
            term = self.step(term)
        if self.random.random() < 0.15:  # where the result's type decides the value
            term = term.then(self.pick(["({0} - 5)", "({0} > -1)"]), NUMBER)
        return term

    # ---- Iterators that the program itself has ----

    def iterators(self) -> tuple[list[str], list[Term]]:
        """Declarations, and the expressions over them."""
        declarations, terms = [], []
        for number, of in enumerate(TYPES):
            if of.kind not in (SEQUENCES | INDEXED | {"set", "map"}) - {"span"}:
                continue
            container = self.variable(of).text
            one_way = of.kind == "forward_list" or "unordered" in of.name
            prefix = "" if one_way else self.pick(["", "r"])
            begin, end = f"{container}.{prefix}begin()", f"{container}.{prefix}end()"
            a, b = f"at{number}", f"past{number}"
            declarations.append(f"auto {a} = {begin}, {b} = {end};")
            declarations.append(f"if ({a} != {b}) ++{a};")
            forms = [f"{a} == {b}", f"{a} != {begin}", f"{end} == {b}"]
            if of.kind in INDEXED:
                forms += [f"{b} - {a}", f"{a} < {b}", f"{a} - {begin}", f"{a} >= {end}"]
            terms += [Term(form, NUMBER) for form in forms]
            element = of.arguments[0] if of.arguments else NUMBER
            term = Term(f"{a}->first" if of.kind == "map" else f"(*{a})", element, (f"{a} != {b}",))
            while term.type.kind != "number":
                term = self.step(term)
            terms.append(term)
        return declarations, terms

    def program(self, count: int) -> str:
        lines = [f"#include <{header}>" for header in HEADERS.split()] + [
            PRELUDE,
            "int main()",
            "{",
        ]
        for number, of in enumerate(TYPES):
            lines += [f"{of.name} v{number}_{i} = {self.value(of)};" for i in range(COPIES)]
        declarations, terms = self.iterators()
        lines += [*declarations, "#ifdef ORACLE"]
        terms += [self.expression() for _ in range(count)]
        for term in dict.fromkeys(terms):
            guard = " && ".join(f"({each})" for each in term.guards) or "true"
            confidence = "doubtful" if term.doubtful else "sure"
            # A bit of a vector<bool> is a proxy, which `tell` must not be given.
            value = f"bool({term.text})" if term.type == BOOL else term.text
            lines.append(f'if ({guard}) tell(R"~({term.text})~", {value}, "{confidence}");')
        return "\n".join([*lines, "#endif", "return 0; // STOP ready", "}"])


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    chosen_seed, chosen_count = given + [1, 2000][len(given) :]
    print(Generator(chosen_seed).program(chosen_count))

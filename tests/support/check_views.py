"""Checks the built-in rules and every view file of a source tree against the published schema."""

import json
import re
import sys
from pathlib import Path

from jsonschema import Draft7Validator

WRONG_VIEWS = [
    {"text": "no type"},
    {"type": "A", "sumary": ""},
    {"type": "A", "list": {"first": "a"}},
    {"type": "A", "subclass": {"tag": "a"}},
    {"type": "A", "text": [{"if": "a"}]},
]


def main(root: Path) -> int:
    schema = json.loads((root / "protocol/views.schema.json").read_text())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    problems = [
        f"the schema allows {view}"
        for view in WRONG_VIEWS
        if validator.is_valid({"version": 1, "views": [view]})
    ]
    for pattern in ("src/**/views.json", "examples/*/views.json", "tests/programs/own_ir.json"):
        paths = sorted(root.glob(pattern))
        if not paths:
            problems.append(f"no file is {pattern}")
        for path in paths:
            document = json.loads(re.sub(r"(?m)^\s*//.*", "", path.read_text()))
            problems += [f"{path}: {error.message}" for error in validator.iter_errors(document)]
    print("\n".join(problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

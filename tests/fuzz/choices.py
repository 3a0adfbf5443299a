"""Writes seeded inputs for a fuzz target that reads its bytes as a list of choices.

Usage: choices.py FOLDER COUNT LENGTH

libFuzzer's own mutations follow the addresses that a run happens to compare, so with one seed they
still differ from run to run. These inputs are the same on every machine.
"""

import random
import sys
from pathlib import Path

folder, count, length = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
generator = random.Random(1)
for number in range(count):
    (folder / str(number)).write_bytes(generator.randbytes(generator.randint(4, length)))

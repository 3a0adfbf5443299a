"""Makes a shared library look as if a function had been inlined. Usage: LIBRARY PART-OF-SYMBOL

The symbol loses its type, so the loader still binds it, but it names no function.
"""

import re
import subprocess
import sys
from pathlib import Path

SYMBOL_SIZE, INFO_AT, GLOBAL_WITH_NO_TYPE = 24, 4, b"\x10"

library, part = sys.argv[1:]
listing = subprocess.check_output(["readelf", "-WS", "--dyn-syms", library], text=True)
table = int(re.search(r"DYNSYM +\w+ (\w+)", listing)[1], 16)
(number,) = re.findall(rf"^ *(\d+):.* FUNC .*{part}", listing, re.MULTILINE)
with Path(library).open("r+b") as file:
    file.seek(table + int(number) * SYMBOL_SIZE + INFO_AT)
    file.write(GLOBAL_WITH_NO_TYPE)

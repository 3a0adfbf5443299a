"""Has Triton convert an op for which it has no pattern. Its argument is a folder for the input."""

import sys
from pathlib import Path

from triton._C.libtriton import ir, passes

SOURCE = """tt.func @kernel(%out: tensor<32x!tt.ptr<f32>>, %x: tensor<32xf32>) {
  %root = math.cbrt %x : tensor<32xf32>
  tt.store %out, %root : tensor<32x!tt.ptr<f32>>
  tt.return
}
"""

path = Path(sys.argv[1]) / "kernel.ttir"
path.write_text(SOURCE)
context = ir.context()
ir.load_dialects(context)
module = ir.parse_mlir_module(str(path), context)
manager = ir.pass_manager(context)
passes.ttir.add_convert_to_ttgpuir(manager, "cuda:80", 4, 32, 1)
manager.run(module, "faults")

// torch-mlir cannot lower this to linalg, since the dimension is not a constant.
func.func @flip(%t: !torch.vtensor<[2,3],f32>, %dim: !torch.int) -> !torch.vtensor<[?,?],f32> {
  %one = torch.constant.int 1
  %r = torch.aten.transpose.int %t, %one, %dim : !torch.vtensor<[2,3],f32>, !torch.int, !torch.int -> !torch.vtensor<[?,?],f32>
  return %r : !torch.vtensor<[?,?],f32>
}

// A dense layer in the torch dialect, with constants of each kind of storage.
func.func @layer(%input: !torch.vtensor<[?,3],f32>) -> (!torch.vtensor<[2,?],f32>, !torch.vtensor<[3],i1>) {
  %weights = torch.vtensor.literal(dense<[[1.5, -2.0], [0.25, 3.0], [0.0, 1.0e-3]]> : tensor<3x2xf32>) : !torch.vtensor<[3,2],f32>
  %bias = torch.vtensor.literal(dense<0.5> : tensor<2xf32>) : !torch.vtensor<[2],f32>
  %first = torch.vtensor.literal(dense<[true, false, false]> : tensor<3xi1>) : !torch.vtensor<[3],i1>
  %all = torch.vtensor.literal(dense<true> : tensor<3xi1>) : !torch.vtensor<[3],i1>
  %zero = torch.constant.int 0
  %one = torch.constant.int 1
  %product = torch.aten.mm %input, %weights : !torch.vtensor<[?,3],f32>, !torch.vtensor<[3,2],f32> -> !torch.vtensor<[?,2],f32>
  %sum = torch.aten.add.Tensor %product, %bias, %one : !torch.vtensor<[?,2],f32>, !torch.vtensor<[2],f32>, !torch.int -> !torch.vtensor<[?,2],f32>
  %active = torch.aten.relu %sum : !torch.vtensor<[?,2],f32> -> !torch.vtensor<[?,2],f32>
  %turned = torch.aten.transpose.int %active, %zero, %one : !torch.vtensor<[?,2],f32>, !torch.int, !torch.int -> !torch.vtensor<[2,?],f32>
  %others = torch.aten.logical_xor %first, %all : !torch.vtensor<[3],i1>, !torch.vtensor<[3],i1> -> !torch.vtensor<[3],i1>
  return %turned, %others : !torch.vtensor<[2,?],f32>, !torch.vtensor<[3],i1>
}

// A dense layer: a product, a bias, and a mask that is a constant.
func.func @layer(%input: tensor<4x12xf32>, %weights: tensor<12x4xf32>) -> tensor<4x4xf32> {
  %bias = arith.constant dense<0.25> : tensor<4x4xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x4xf32>
  %keep = arith.constant dense<[[true, false, false, false], [true, true, false, false],
                                [true, true, true, false], [true, true, true, true]]> : tensor<4x4xi1>
  %product = linalg.matmul ins(%input, %weights : tensor<4x12xf32>, tensor<12x4xf32>)
                           outs(%bias : tensor<4x4xf32>) -> tensor<4x4xf32>
  %masked = arith.select %keep, %product, %zeros : tensor<4x4xi1>, tensor<4x4xf32>
  return %masked : tensor<4x4xf32>
}

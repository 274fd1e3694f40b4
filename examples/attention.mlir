// softmax(q kᵀ / 4) v for two heads, with the heads moved to the front and back again.
func.func @main(%q: tensor<5x2x16xf32>, %k: tensor<7x2x16xf32>, %v: tensor<7x2x3xf32>) -> tensor<5x2x3xf32> {
  %heads_first = "tf.Const"() <{value = dense<[1, 0, 2]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %keys_last = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %scale = "tf.Const"() <{value = dense<0.25> : tensor<f32>}> : () -> tensor<f32>
  %qt = "tf.Transpose"(%q, %heads_first) : (tensor<5x2x16xf32>, tensor<3xi32>) -> tensor<2x5x16xf32>
  %kt = "tf.Transpose"(%k, %keys_last) : (tensor<7x2x16xf32>, tensor<3xi32>) -> tensor<2x16x7xf32>
  %vt = "tf.Transpose"(%v, %heads_first) : (tensor<7x2x3xf32>, tensor<3xi32>) -> tensor<2x7x3xf32>
  %scores = "tf.BatchMatMulV2"(%qt, %kt) : (tensor<2x5x16xf32>, tensor<2x16x7xf32>) -> tensor<2x5x7xf32>
  %scaled = "tf.Mul"(%scores, %scale) : (tensor<2x5x7xf32>, tensor<f32>) -> tensor<2x5x7xf32>
  %weights = "tf.Softmax"(%scaled) : (tensor<2x5x7xf32>) -> tensor<2x5x7xf32>
  %mixed = "tf.BatchMatMulV2"(%weights, %vt) : (tensor<2x5x7xf32>, tensor<2x7x3xf32>) -> tensor<2x5x3xf32>
  %y = "tf.Transpose"(%mixed, %heads_first) : (tensor<2x5x3xf32>, tensor<3xi32>) -> tensor<5x2x3xf32>
  return %y : tensor<5x2x3xf32>
}

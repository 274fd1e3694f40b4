// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @broadcasts(
// CHECK: "mhlo.broadcast_in_dim"(%arg0) <{broadcast_dimensions = dense<[0, 1]>
// CHECK: "mhlo.broadcast_in_dim"(%arg1) <{broadcast_dimensions = dense<1>
// CHECK: mhlo.add %0, %1
func.func @broadcasts(%x: tensor<2x1xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = "tf.AddV2"(%x, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @unknown_sizes(
// CHECK: get_dimension_size
// CHECK: dynamic_broadcast_in_dim
// CHECK: mhlo.multiply
func.func @unknown_sizes(%x: tensor<?x3xf32>, %y: tensor<3xf32>) -> tensor<?x3xf32> {
  %0 = "tf.Mul"(%x, %y) : (tensor<?x3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// CHECK-LABEL: func.func @unknown_rank(
// CHECK: mhlo.tanh %arg0 : tensor<*xf32>
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Tanh"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @compares(
// CHECK: mhlo.compare LE, %arg0, %arg1
func.func @compares(%x: tensor<3xui8>, %y: tensor<3xui8>) -> tensor<3xi1> {
  %0 = "tf.LessEqual"(%x, %y) : (tensor<3xui8>, tensor<3xui8>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @unequal_shapes(
// CHECK: mhlo.constant dense<true>
func.func @unequal_shapes(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<i1> {
  %0 = "tf.NotEqual"(%x, %y) <{incompatible_shape_error = false}> : (tensor<2xf32>, tensor<3xf32>) -> tensor<i1>
  return %0 : tensor<i1>
}

// A vector chooses rows, where SelectV2 would choose columns.
// CHECK-LABEL: func.func @select_rows(
// CHECK: broadcast_dimensions = dense<0>
// CHECK: mhlo.select %0, %arg1, %arg2
func.func @select_rows(%x: tensor<3xi1>, %y: tensor<3x3xf32>, %z: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = "tf.Select"(%x, %y, %z) : (tensor<3xi1>, tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: func.func @cast(
// CHECK: mhlo.convert %arg0
func.func @cast(%x: tensor<3xf32>) -> tensor<3xi8> {
  %0 = "tf.Cast"(%x) : (tensor<3xf32>) -> tensor<3xi8>
  return %0 : tensor<3xi8>
}

// CHECK-LABEL: func.func @truncating_cast(
// CHECK: mhlo.bitcast_convert %arg0
// CHECK: dense<-65536>
// CHECK: mhlo.and
// CHECK: mhlo.convert
func.func @truncating_cast(%x: tensor<3xf32>) -> tensor<3xbf16> {
  %0 = "tf.Cast"(%x) <{Truncate = true}> : (tensor<3xf32>) -> tensor<3xbf16>
  return %0 : tensor<3xbf16>
}

// CHECK-LABEL: func.func @stop_gradient(
// CHECK: mhlo.optimization_barrier {xhlo.stop_gradient} %arg0
func.func @stop_gradient(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tf.StopGradient"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: func.func @integers_have_no_gradient(
// CHECK-NOT: barrier
// CHECK: return %arg0
func.func @integers_have_no_gradient(%x: tensor<3xi32>) -> tensor<3xi32> {
  %0 = "tf.StopGradient"(%x) : (tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func.func @half_is_rounded_once(
// CHECK: mhlo.convert %arg0
// CHECK: mhlo.divide {{.*}} : tensor<3xf32>
// CHECK: mhlo.convert
func.func @half_is_rounded_once(%x: tensor<3xf16>) -> tensor<3xf16> {
  %0 = "tf.Softsign"(%x) : (tensor<3xf16>) -> tensor<3xf16>
  return %0 : tensor<3xf16>
}

// CHECK-LABEL: func.func @empty_result(
// CHECK: mhlo.constant dense<> : tensor<0x3xf32>
func.func @empty_result(%x: tensor<0x3xf32>) -> tensor<0x3xf32> {
  %0 = "tf.Exp"(%x) : (tensor<0x3xf32>) -> tensor<0x3xf32>
  return %0 : tensor<0x3xf32>
}

// CHECK-LABEL: func.func @floats(
func.func @floats(%x: tensor<7xf32>, %y: tensor<7xf32>, %z: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xi1>, tensor<7xi1>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) {
  // CHECK: mhlo.abs %arg0
  %0 = "tf.Abs"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.add %arg0, %arg1
  // CHECK: mhlo.add %{{.*}}, %arg2
  %1 = "tf.AddN"(%x, %y, %z) : (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.select %{{.*}}, %arg2, %arg0
  // CHECK: mhlo.select %{{.*}}, %arg1, %
  %2 = "tf.ClipByValue"(%x, %y, %z) : (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.divide %arg0, %arg1
  // CHECK: mhlo.floor
  %3 = "tf.FloorDiv"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.divide %arg0, %arg1
  // CHECK: mhlo.ceil
  %4 = "tf.TruncateDiv"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.divide %{{.*}}, %arg0
  %5 = "tf.Inv"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.divide %{{.*}}, %arg1
  %6 = "tf.Reciprocal"(%y) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.abs %arg1
  %7 = "tf.IsInf"(%y) : (tensor<7xf32>) -> tensor<7xi1>
  // CHECK: mhlo.compare NE, %arg0, %arg0
  %8 = "tf.IsNan"(%x) : (tensor<7xf32>) -> tensor<7xi1>
  // CHECK: mhlo.round_nearest_even %arg0
  %9 = "tf.Round"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.multiply %arg0, %arg0
  %10 = "tf.Square"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: dense<1.000000e+00>
  %11 = "tf.OnesLike"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: dense<0.000000e+00>
  %12 = "tf.ZerosLike"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12 : tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xi1>, tensor<7xi1>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>
}

// CHECK-LABEL: func.func @zero_wins(
func.func @zero_wins(%x: tensor<7xf32>, %y: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) {
  // CHECK: mhlo.compare EQ, %arg1
  // CHECK: mhlo.divide
  %0 = "tf.DivNoNan"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare EQ, %arg1
  // CHECK: mhlo.multiply
  %1 = "tf.MulNoNan"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare EQ, %arg0
  // CHECK: mhlo.divide
  %2 = "tf.Xdivy"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare EQ, %arg0
  // CHECK: mhlo.log_plus_one
  %3 = "tf.Xlog1py"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare EQ, %arg0
  // CHECK: mhlo.log %
  %4 = "tf.Xlogy"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  return %0, %1, %2, %3, %4 : tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>
}

// CHECK-LABEL: func.func @integers(
func.func @integers(%x: tensor<7xi8>, %y: tensor<7xi8>, %u: tensor<7xui8>) -> (tensor<7xi8>, tensor<7xi8>, tensor<7xi8>, tensor<7xi8>, tensor<7xui8>) {
  // CHECK: mhlo.divide %arg0, %arg1
  // CHECK: mhlo.subtract
  %0 = "tf.FloorDiv"(%x, %y) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  // CHECK: mhlo.remainder %arg0, %arg1
  // CHECK: mhlo.add
  %1 = "tf.FloorMod"(%x, %y) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  // CHECK: mhlo.clamp
  // CHECK: mhlo.shift_left %arg0
  %2 = "tf.LeftShift"(%x, %y) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  // CHECK: mhlo.shift_right_arithmetic %arg0
  %3 = "tf.RightShift"(%x, %y) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  // CHECK: mhlo.shift_right_logical %arg2
  %4 = "tf.RightShift"(%u, %u) : (tensor<7xui8>, tensor<7xui8>) -> tensor<7xui8>
  return %0, %1, %2, %3, %4 : tensor<7xi8>, tensor<7xi8>, tensor<7xi8>, tensor<7xi8>, tensor<7xui8>
}

// CHECK-LABEL: func.func @complex(
func.func @complex(%x: tensor<7xcomplex<f32>>, %y: tensor<7xcomplex<f32>>) -> (tensor<7xf32>, tensor<7xcomplex<f32>>, tensor<7xcomplex<f32>>) {
  // CHECK: mhlo.atan2
  %0 = "tf.Angle"(%x) : (tensor<7xcomplex<f32>>) -> tensor<7xf32>
  // CHECK: mhlo.negate
  // CHECK: mhlo.complex
  %1 = "tf.Conj"(%y) : (tensor<7xcomplex<f32>>) -> tensor<7xcomplex<f32>>
  // CHECK: mhlo.subtract
  // CHECK: mhlo.multiply
  // CHECK: mhlo.complex
  %2 = "tf.SquaredDifference"(%x, %y) : (tensor<7xcomplex<f32>>, tensor<7xcomplex<f32>>) -> tensor<7xcomplex<f32>>
  return %0, %1, %2 : tensor<7xf32>, tensor<7xcomplex<f32>>, tensor<7xcomplex<f32>>
}

// CHECK-LABEL: func.func @activations(
func.func @activations(%x: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) {
  // CHECK: mhlo.maximum %{{.*}}, %arg0
  %0 = "tf.Relu"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: %[[RELU:.*]] = mhlo.maximum %{{.*}}, %arg0
  // CHECK: mhlo.minimum %{{.*}}, %[[RELU]]
  %1 = "tf.Relu6"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare GT, %arg0
  %2 = "tf.LeakyRelu"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: %[[SAFE:.*]] = mhlo.minimum %arg0
  // CHECK: mhlo.exponential_minus_one %[[SAFE]]
  %3 = "tf.Elu"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.exponential_minus_one
  %4 = "tf.Selu"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.log_plus_one
  %5 = "tf.Softplus"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>
}

// CHECK-LABEL: func.func @derivatives(
func.func @derivatives(%x: tensor<7xf32>, %y: tensor<7xf32>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>) {
  // CHECK: mhlo.compare LT, %arg1
  %0 = "tf.EluGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare GE, %arg1
  %1 = "tf.SeluGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare GT, %arg1
  %2 = "tf.LeakyReluGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.compare GT, %arg1
  %3 = "tf.ReluGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.and
  %4 = "tf.Relu6Grad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.logistic %arg1
  %5 = "tf.SoftplusGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.abs %arg1
  %6 = "tf.SoftsignGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.multiply %arg1, %arg0
  %7 = "tf.SigmoidGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.multiply %arg0, %arg0
  %8 = "tf.TanhGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.negate
  %9 = "tf.ReciprocalGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: dense<-5.000000e-01>
  %10 = "tf.RsqrtGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.divide
  %11 = "tf.SqrtGrad"(%x, %y) : (tensor<7xf32>, tensor<7xf32>) -> tensor<7xf32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11 : tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>, tensor<7xf32>
}

// CHECK-LABEL: func.func @population_count(
// CHECK: mhlo.popcnt
// CHECK: mhlo.convert
func.func @population_count(%x0: tensor<3xi32>) -> tensor<3xui8> {
  %0 = "tf.PopulationCount"(%x0) : (tensor<3xi32>) -> tensor<3xui8>
  return %0 : tensor<3xui8>
}

// CHECK-LABEL: func.func @bitcast(
// CHECK: mhlo.bitcast_convert
func.func @bitcast(%x0: tensor<3xi32>) -> tensor<3x4xui8> {
  %0 = "tf.Bitcast"(%x0) : (tensor<3xi32>) -> tensor<3x4xui8>
  return %0 : tensor<3x4xui8>
}

// CHECK-LABEL: func.func @fake_quant(
// CHECK: mhlo.floor
func.func @fake_quant(%x0: tensor<5xf32>) -> tensor<5xf32> {
  %0 = "tf.FakeQuantWithMinMaxArgs"(%x0) <{num_bits = 4}> : (tensor<5xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @poles_and_signs(
func.func @poles_and_signs(%x: tensor<7xf32>, %z: tensor<7xcomplex<f32>>) -> (tensor<7xf32>, tensor<7xf32>, tensor<7xcomplex<f32>>) {
  // CHECK: mhlo.compare EQ, %arg0
  // CHECK: dense<0xFF800000>
  %0 = "tf.Digamma"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.sign %arg0
  %1 = "tf.Sign"(%x) : (tensor<7xf32>) -> tensor<7xf32>
  // CHECK: mhlo.abs
  // CHECK: mhlo.complex
  %2 = "tf.Sign"(%z) : (tensor<7xcomplex<f32>>) -> tensor<7xcomplex<f32>>
  return %0, %1, %2 : tensor<7xf32>, tensor<7xf32>, tensor<7xcomplex<f32>>
}

// CHECK-LABEL: func.func @poles_and_signs_need_a_rank(
func.func @poles_and_signs_need_a_rank(%x: tensor<*xf32>, %z: tensor<*xcomplex<f32>>) -> (tensor<*xf32>, tensor<*xcomplex<f32>>) {
  // CHECK: "tf.Digamma"
  %0 = "tf.Digamma"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  // CHECK: "tf.Sign"
  %1 = "tf.Sign"(%z) : (tensor<*xcomplex<f32>>) -> tensor<*xcomplex<f32>>
  return %0, %1 : tensor<*xf32>, tensor<*xcomplex<f32>>
}

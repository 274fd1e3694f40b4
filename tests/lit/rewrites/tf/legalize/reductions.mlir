// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @min(
// CHECK: dense<0x7F800000>
// CHECK: applies mhlo.minimum across dimensions = [0, 2]
// CHECK: mhlo.reshape
func.func @min(%x: tensor<2x3x4xf32>) -> tensor<1x3x1xf32> {
  %k0 = "tf.Const"() <{value = dense<[-1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %0 = "tf.Min"(%x, %k0) <{keep_dims = true}> : (tensor<2x3x4xf32>, tensor<2xi32>) -> tensor<1x3x1xf32>
  return %0 : tensor<1x3x1xf32>
}

// CHECK-LABEL: func.func @sum(
// CHECK: applies mhlo.add across dimensions = [1]
func.func @sum(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Sum"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @integer_mean(
// CHECK: -> tensor<2x3xi64>
// CHECK: mhlo.divide
func.func @integer_mean(%x: tensor<2x3xi8>) -> tensor<2xi8> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Mean"(%x, %k0) : (tensor<2x3xi8>, tensor<i32>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// CHECK-LABEL: func.func @arg_max(
// CHECK: applies mhlo.maximum
// CHECK: applies mhlo.minimum
func.func @arg_max(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %k0 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ArgMax"(%x, %k0) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xi64>
  return %0 : tensor<2xi64>
}

// Five elements take three doublings.
// CHECK-LABEL: func.func @cumsum(
// CHECK: edge_padding_low = dense<1>
// CHECK: edge_padding_low = dense<2>
// CHECK: edge_padding_low = dense<4>
// CHECK-NOT: mhlo.pad
func.func @cumsum(%x: tensor<5xf32>) -> tensor<5xf32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Cumsum"(%x, %k0) : (tensor<5xf32>, tensor<i32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// CHECK-LABEL: func.func @exclusive_reverse(
// CHECK: edge_padding_low = dense<-1>
// CHECK: edge_padding_low = dense<-1>
// CHECK: mhlo.multiply
func.func @exclusive_reverse(%x: tensor<2xi32>) -> tensor<2xi32> {
  %k0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.Cumprod"(%x, %k0) <{exclusive = true, reverse = true}> : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func.func @top_k(
// CHECK: mhlo.topk
// CHECK: mhlo.convert
func.func @top_k(%x: tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi64>) {
  %k0 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = "tf.TopKV2"(%x, %k0) : (tensor<2x5xf32>, tensor<i32>) -> (tensor<2x3xf32>, tensor<2x3xi64>)
  return %0#0, %0#1 : tensor<2x3xf32>, tensor<2x3xi64>
}

// CHECK-LABEL: func.func @lower_bound(
// CHECK: mhlo.gather
// CHECK: mhlo.gather
func.func @lower_bound(%x1: tensor<2x5xi32>) -> tensor<2x5xi32> {
  %k0 = "tf.Const"() <{value = dense<[[-1, 0, 4], [1, 1, 2]]> : tensor<2x3xi32>}> : () -> tensor<2x3xi32>
  %0 = "tf.LowerBound"(%k0, %x1) : (tensor<2x3xi32>, tensor<2x5xi32>) -> tensor<2x5xi32>
  return %0 : tensor<2x5xi32>
}

// CHECK-LABEL: func.func @bucketize(
// CHECK: mhlo.gather
func.func @bucketize(%x0: tensor<5xf32>) -> tensor<5xi32> {
  %0 = "tf.Bucketize"(%x0) <{boundaries = [-0.5 : f32, 1.0 : f32]}> : (tensor<5xf32>) -> tensor<5xi32>
  return %0 : tensor<5xi32>
}

// CHECK-LABEL: func.func @in_top_k(
// CHECK: mhlo.gather
// CHECK: mhlo.is_finite
func.func @in_top_k(%x0: tensor<3x4xf32>, %x1: tensor<3xi32>) -> tensor<3xi1> {
  %k2 = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.InTopKV2"(%x0, %x1, %k2) : (tensor<3x4xf32>, tensor<3xi32>, tensor<i32>) -> tensor<3xi1>
  return %0 : tensor<3xi1>
}

// CHECK-LABEL: func.func @bincount(
// CHECK: mhlo.scatter
func.func @bincount(%x0: tensor<2x5xi32>, %x2: tensor<2x5xf32>) -> tensor<2x3xf32> {
  %k1 = "tf.Const"() <{value = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.DenseBincount"(%x0, %k1, %x2) : (tensor<2x5xi32>, tensor<i32>, tensor<2x5xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @norm(
// CHECK: mhlo.reduce
// CHECK: mhlo.sqrt
func.func @norm(%x0: tensor<2x3xf32>) -> tensor<2xf32> {
  %x1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.EuclideanNorm"(%x0, %x1) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @norm_along_unknown_axis(
// CHECK: tf.EuclideanNorm
func.func @norm_along_unknown_axis(%x0: tensor<2x3xf32>, %x1: tensor<i32>) -> tensor<?xf32> {
  %0 = "tf.EuclideanNorm"(%x0, %x1) : (tensor<2x3xf32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @cumulative_logsumexp(
// CHECK-COUNT-2: mhlo.log_plus_one
func.func @cumulative_logsumexp(%x0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %x1 = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.CumulativeLogsumexp"(%x0, %x1) : (tensor<2x3xf32>, tensor<i32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

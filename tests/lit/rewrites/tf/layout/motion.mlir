// RUN: xhlo-opt %s --tf-move-transposes=direction=end --check-rewrites | FileCheck %s --check-prefix=END
// RUN: xhlo-opt %s --tf-move-transposes=direction=begin --check-rewrites | FileCheck %s --check-prefix=BEGIN

// END-LABEL: @inverses_meet
// END-NOT: tf.Transpose
// BEGIN-LABEL: @inverses_meet
// BEGIN-NOT: tf.Transpose
func.func @inverses_meet(%x: tensor<2x3x4xf32>, %scale: tensor<4x1xf32>) -> tensor<3x3x4xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %q = "tf.Const"() <{value = dense<[2, 0, 1]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %margins = "tf.Const"() <{value = dense<[[0, 0], [0, 0], [1, 0]]> : tensor<3x2xi32>}> : () -> tensor<3x2xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %1 = "tf.Exp"(%0) : (tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
  %2 = "tf.Mul"(%1, %scale) : (tensor<3x4x2xf32>, tensor<4x1xf32>) -> tensor<3x4x2xf32>
  %3 = "tf.Sub"(%0, %2) : (tensor<3x4x2xf32>, tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
  %4 = "tf.Pad"(%3, %margins) : (tensor<3x4x2xf32>, tensor<3x2xi32>) -> tensor<3x4x3xf32>
  %5 = "tf.Transpose"(%4, %q) : (tensor<3x4x3xf32>, tensor<3xi32>) -> tensor<3x3x4xf32>
  return %5 : tensor<3x3x4xf32>
}

// The surviving axes come out in another order, so a transpose must follow.
// END-LABEL: @mean
// END: "tf.Mean"(%arg0, {{.*}} -> tensor<2x5x4xf32>
// END-NEXT: dense<[0, 2, 1]>
// END-NEXT: "tf.Transpose"
// BEGIN-LABEL: @mean
func.func @mean(%x: tensor<2x5x4x6xf32>) -> tensor<2x4x5xf32> {
  %p = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %axes = "tf.Const"() <{value = dense<[2]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x5x4x6xf32>, tensor<4xi32>) -> tensor<2x4x6x5xf32>
  %1 = "tf.Mean"(%0, %axes) : (tensor<2x4x6x5xf32>, tensor<1xi32>) -> tensor<2x4x5xf32>
  return %1 : tensor<2x4x5xf32>
}

// END-LABEL: @survivors_in_a_cycle
// END: "tf.Sum"(%arg0,
func.func @survivors_in_a_cycle(%x: tensor<3x3x3x3xf32>) -> tensor<3x3x3xf32> {
  %p = "tf.Const"() <{value = dense<[2, 1, 3, 0]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %axes = "tf.Const"() <{value = dense<[1]> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<3x3x3x3xf32>, tensor<4xi32>) -> tensor<3x3x3x3xf32>
  %1 = "tf.Sum"(%0, %axes) : (tensor<3x3x3x3xf32>, tensor<1xi32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// END-LABEL: @a_pool_flips_only_between_formats
// END: "tf.MaxPool"(%arg0) <{data_format = "NCHW", ksize = [1, 1, 2, 1]
// END: %[[SWAPPED:.*]] = "tf.Transpose"(%arg0,
// END-NEXT: "tf.MaxPool"(%[[SWAPPED]])
func.func @a_pool_flips_only_between_formats(%x: tensor<2x3x3x3xf32>) -> (tensor<2x2x3x3xf32>, tensor<2x2x3x3xf32>) {
  %p = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %q = "tf.Const"() <{value = dense<[0, 2, 1, 3]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x3x3xf32>, tensor<4xi32>) -> tensor<2x3x3x3xf32>
  %1 = "tf.MaxPool"(%0) <{ksize = [1, 2, 1, 1], padding = "VALID", strides = [1, 1, 1, 1]}> : (tensor<2x3x3x3xf32>) -> tensor<2x2x3x3xf32>
  %2 = "tf.Transpose"(%x, %q) : (tensor<2x3x3x3xf32>, tensor<4xi32>) -> tensor<2x3x3x3xf32>
  %3 = "tf.MaxPool"(%2) <{ksize = [1, 2, 1, 1], padding = "VALID", strides = [1, 1, 1, 1]}> : (tensor<2x3x3x3xf32>) -> tensor<2x2x3x3xf32>
  return %1, %3 : tensor<2x2x3x3xf32>, tensor<2x2x3x3xf32>
}

// END-LABEL: @operands_disagree
// END: %0 = "tf.Transpose"
// END-NEXT: "tf.AddV2"(%0, %arg0)
// BEGIN-LABEL: @operands_disagree
func.func @operands_disagree(%x: tensor<3x3x3xf32>) -> tensor<3x3x3xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  %1 = "tf.AddV2"(%0, %x) : (tensor<3x3x3xf32>, tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  return %1 : tensor<3x3x3xf32>
}

// BEGIN-LABEL: @concatenation
// BEGIN: %[[X:.*]] = "tf.Transpose"(%arg0,
// BEGIN: "tf.ConcatV2"(%[[X]], %[[X]], {{.*}} -> tensor<3x8x2xf32>
// BEGIN-NEXT: return
func.func @concatenation(%x: tensor<2x3x4xf32>) -> tensor<3x8x2xf32> {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %axis = "tf.Const"() <{value = dense<-1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ConcatV2"(%x, %x, %axis) : (tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<i32>) -> tensor<2x3x8xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<2x3x8xf32>, tensor<3xi32>) -> tensor<3x8x2xf32>
  return %1 : tensor<3x8x2xf32>
}

// BEGIN-LABEL: @users_disagree
// BEGIN: "tf.Relu"(%arg0)
func.func @users_disagree(%x: tensor<3x3x3xf32>) -> (tensor<3x3x3xf32>, tensor<3x3x3xf32>) {
  %p = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %0 = "tf.Relu"(%x) : (tensor<3x3x3xf32>) -> tensor<3x3x3xf32>
  %1 = "tf.Transpose"(%0, %p) : (tensor<3x3x3xf32>, tensor<3xi32>) -> tensor<3x3x3xf32>
  return %0, %1 : tensor<3x3x3xf32>, tensor<3x3x3xf32>
}

// BEGIN-LABEL: @identity_of_the_permutation
// BEGIN: %[[P:.*]] = "tf.Identity"
// BEGIN-NEXT: "tf.Transpose"(%arg0, %[[P]])
func.func @identity_of_the_permutation(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %c = "tf.Const"() <{value = dense<[1, 2, 0]> : tensor<3xi32>}> : () -> tensor<3xi32>
  %p = "tf.Identity"(%c) : (tensor<3xi32>) -> tensor<3xi32>
  %0 = "tf.Transpose"(%x, %p) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

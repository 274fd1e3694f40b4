// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @equal_bounds(
// CHECK-NEXT: dense<6>
// CHECK-NEXT: return
func.func @equal_bounds(%n: tensor<i32>) -> tensor<i32> {
  %low = "tf.Const"() <{value = dense<6> : tensor<i32>}> : () -> tensor<i32>
  %high = "tf.Const"() <{value = dense<6> : tensor<i32>}> : () -> tensor<i32>
  %m = "tf.Maximum"(%low, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %0 = "tf.Minimum"(%high, %m) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// CHECK-LABEL: func.func @room_between(
// CHECK: tf.Maximum
// CHECK: tf.Minimum
func.func @room_between(%n: tensor<i32>) -> tensor<i32> {
  %low = "tf.Const"() <{value = dense<5> : tensor<i32>}> : () -> tensor<i32>
  %high = "tf.Const"() <{value = dense<6> : tensor<i32>}> : () -> tensor<i32>
  %m = "tf.Maximum"(%low, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %0 = "tf.Minimum"(%high, %m) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// RUN: xhlo-opt %s --inline --cse --dce --check-rewrites | FileCheck %s

// CHECK-NOT: @twice
func.func private @twice(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = mhlo.add %x, %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @repeated_calls_are_computed_once
// CHECK-NEXT: %0 = mhlo.add %arg0, %arg0
// CHECK-NEXT: return %0, %0
func.func @repeated_calls_are_computed_once(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = call @twice(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %1 = call @twice(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %unused = mhlo.exponential %1 : tensor<3xf32>
  %also_unused = mhlo.sine %unused : tensor<3xf32>
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @zeros_of_either_sign_differ
// CHECK-NEXT: dense<0.000000e+00>
// CHECK-NEXT: dense<-0.000000e+00>
func.func @zeros_of_either_sign_differ() -> (tensor<f32>, tensor<f32>) {
  %0 = mhlo.constant dense<0.0> : tensor<f32>
  %1 = mhlo.constant dense<-0.0> : tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @regions_are_compared
// CHECK: return %0, %1, %0
func.func @regions_are_compared(%x: tensor<3xf32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %0 = mhlo.reduce(%x init: %y) applies mhlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  %1 = mhlo.reduce(%x init: %y) applies mhlo.maximum across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  %2 = mhlo.reduce(%x init: %y) applies mhlo.add across dimensions = [0] : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @an_unknown_op_may_have_effects
// CHECK-COUNT-2: "tf.Mystery"
func.func @an_unknown_op_may_have_effects(%x: tensor<3xf32>) {
  %0 = "tf.Mystery"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %1 = "tf.Mystery"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// CHECK-LABEL: @recursion_stays_a_call
// CHECK-NEXT: call @recursion_stays_a_call
func.func @recursion_stays_a_call(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @recursion_stays_a_call(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

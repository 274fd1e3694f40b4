// RUN: xhlo-opt %s --split-input-file --mhlo-differentiate | filecheck %s

// CHECK-LABEL: func.func @transpose(
// CHECK-SAME: %arg0: tensor<2x3x4xf32>, %arg1: tensor<3x4x2xf32>) -> tensor<2x3x4xf32>
// CHECK-NEXT: "mhlo.transpose"(%arg1) <{permutation = dense<[2, 0, 1]>
// CHECK-NEXT: return
func.func @transpose(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = "mhlo.transpose"(%x) <{permutation = dense<[1, 2, 0]> : tensor<3xi64>}> : (tensor<2x3x4xf32>) -> tensor<3x4x2xf32>
  return %0 : tensor<3x4x2xf32>
}

// -----

// Every result takes a cotangent. An integer has no gradient, and an unused float gets zeros.
// CHECK-LABEL: func.func @signature(
// CHECK-SAME: %arg2: tensor<2xf32> {a.note}, %arg3: tensor<3xf32>, %arg4: tensor<i32>) -> (tensor<3xf32>, tensor<2xf32>)
// CHECK-SAME: inputs = "x,n,y,cotangent_p,cotangent_q", outputs = "gradient_x,gradient_y"
// CHECK-NEXT: %[[ZERO:.*]] = mhlo.constant dense<0.000000e+00> : tensor<2xf32>
// CHECK-NEXT: return %arg3, %[[ZERO]]
func.func @signature(%x: tensor<3xf32>, %n: tensor<i32>, %y: tensor<2xf32> {a.note}) -> (tensor<3xf32> {a.name}, tensor<i32>)
    attributes {tf.entry_function = {inputs = "x,n,y", outputs = "p,q"}} {
  return %x, %n : tensor<3xf32>, tensor<i32>
}

// -----

// An op needs no rule if it does not vary, is behind a stop, or leads only to a comparison.
// CHECK-LABEL: func.func @off_the_path(
// CHECK: mhlo.select
func.func @off_the_path(%x: tensor<3xf32>, %n: tensor<i32>) -> tensor<3xf32> {
  %0 = mhlo.custom_call @table(%n) : (tensor<i32>) -> tensor<3xf32>
  %1 = mhlo.custom_call @score(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %2 = mhlo.compare GT, %1, %0 : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %3 = mhlo.optimization_barrier {xhlo.stop_gradient} %1 : tensor<3xf32>
  %4 = mhlo.multiply %x, %3 : tensor<3xf32>
  %5 = mhlo.select %2, %4, %0 : tensor<3xi1>, tensor<3xf32>
  return %5 : tensor<3xf32>
}

// -----

// A loop with a known limit records the state that its gradient reads, and no other.
// CHECK-LABEL: func.func @tape(
// CHECK: mhlo.while({{.*}}) : tensor<i32>, tensor<5x3xf32>, tensor<i32>, tensor<3xf32>, tensor<3xf32>
// CHECK: mhlo.while
// CHECK-NOT: mhlo.while
func.func @tape(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<3xf32> {
  %zero = mhlo.constant dense<0> : tensor<i32>
  %two = mhlo.constant dense<2> : tensor<i32>
  %nine = mhlo.constant dense<9> : tensor<i32>
  %0:3 = mhlo.while(%i = %zero, %y = %x, %v = %w) : tensor<i32>, tensor<3xf32>, tensor<3xf32>
  cond {
    %1 = mhlo.compare LT, %i, %nine : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %1 : tensor<i1>
  } do {
    %1 = mhlo.add %i, %two : tensor<i32>
    %2 = mhlo.multiply %y, %v : tensor<3xf32>
    mhlo.return %1, %2, %v : tensor<i32>, tensor<3xf32>, tensor<3xf32>
  }
  return %0#1 : tensor<3xf32>
}

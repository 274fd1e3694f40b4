// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s

// CHECK-LABEL: @idle_results
// CHECK-NEXT: %0 = "mhlo.if"(%arg0)
// CHECK-NOT: mhlo.cosine
// CHECK: return %arg1, %0, %0
func.func @idle_results(%p: tensor<i1>, %x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %not = mhlo.not %p : tensor<i1>
  %0:4 = "mhlo.if"(%not) ({
    %y = mhlo.sine %x : tensor<3xf32>
    %u = mhlo.cosine %x : tensor<3xf32>
    mhlo.return %x, %y, %y, %u : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
  }, {
    mhlo.return %x, %x, %x, %x : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
  }) : (tensor<i1>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %0#0, %0#1, %0#2 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @decided_inside
// CHECK-NEXT: "mhlo.if"(%arg0)
// CHECK-NEXT: mhlo.sine %arg1
// CHECK-NEXT: mhlo.return
// CHECK-NEXT: }, {
// CHECK-NEXT: mhlo.return %arg2
func.func @decided_inside(%p: tensor<i1>, %x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %chosen = mhlo.select %p, %x, %y : tensor<i1>, tensor<3xf32>
  %0 = "mhlo.if"(%p) ({
    %1 = mhlo.sine %chosen : tensor<3xf32>
    mhlo.return %1 : tensor<3xf32>
  }, {
    %1 = "mhlo.if"(%p) ({ mhlo.return %x : tensor<3xf32> }, { mhlo.return %y : tensor<3xf32> }) : (tensor<i1>) -> tensor<3xf32>
    mhlo.return %1 : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// CHECK-LABEL: @like_branches
// CHECK-NEXT: %0 = mhlo.sine %arg1
// CHECK-NEXT: "mhlo.case"
func.func @like_branches(%i: tensor<i32>, %x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "mhlo.case"(%i) ({
    %y = mhlo.sine %x : tensor<f32>
    mhlo.return %y : tensor<f32>
  }, {
    %y = mhlo.sine %x : tensor<f32>
    mhlo.return %y : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  %1 = "mhlo.case"(%i) ({
    %y = mhlo.convert %x : (tensor<f32>) -> tensor<f16>
    %z = mhlo.convert %y : (tensor<f16>) -> tensor<f32>
    mhlo.return %z : tensor<f32>
  }, {
    %y = mhlo.convert %x : (tensor<f32>) -> tensor<bf16>
    %z = mhlo.convert %y : (tensor<bf16>) -> tensor<f32>
    mhlo.return %z : tensor<f32>
  }) : (tensor<i32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @its_own_predicate
// CHECK-NEXT: return %arg0
func.func @its_own_predicate(%p: tensor<i1>) -> tensor<i1> {
  %true = mhlo.constant dense<true> : tensor<i1>
  %false = mhlo.constant dense<false> : tensor<i1>
  %0 = "mhlo.if"(%p) ({ mhlo.return %true : tensor<i1> }, { mhlo.return %false : tensor<i1> }) : (tensor<i1>) -> tensor<i1>
  return %0 : tensor<i1>
}

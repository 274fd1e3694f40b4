// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: @known_branches
func.func @known_branches(%x: tensor<3xf32>, %p: tensor<i1>) -> (tensor<3xf32>, tensor<3xf32>) {
  // CHECK-NEXT: %0 = mhlo.negate %arg0
  // CHECK-NEXT: %1 = "mhlo.if"(%arg1)
  %past_the_end = mhlo.constant dense<-1> : tensor<i32>
  %0 = "mhlo.case"(%past_the_end) ({
    mhlo.return %x : tensor<3xf32>
  }, {
    %y = mhlo.negate %x : tensor<3xf32>
    mhlo.return %y : tensor<3xf32>
  }) : (tensor<i32>) -> tensor<3xf32>
  %1 = "mhlo.if"(%p) ({ mhlo.return %x : tensor<3xf32> }, { mhlo.return %0 : tensor<3xf32> }) : (tensor<i1>) -> tensor<3xf32>
  return %0, %1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @invariant_state
func.func @invariant_state(%x: tensor<3xf32>, %step: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  // CHECK: mhlo.while(%{{.*}} = %{{[0-9]+}}, %[[SUM:.*]] = %arg0) : tensor<i32>, tensor<3xf32>
  // CHECK: mhlo.add %[[SUM]], %arg1
  // CHECK: return %{{.*}}#1, %arg1
  %zero = mhlo.constant dense<0> : tensor<i32>
  %one = mhlo.constant dense<1> : tensor<i32>
  %three = mhlo.constant dense<3> : tensor<i32>
  %0:3 = mhlo.while(%i = %zero, %s = %step, %y = %x) : tensor<i32>, tensor<3xf32>, tensor<3xf32>
  cond {
    %go = mhlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %next = mhlo.add %i, %one : tensor<i32>
    %sum = mhlo.add %y, %s : tensor<3xf32>
    mhlo.return %next, %s, %sum : tensor<i32>, tensor<3xf32>, tensor<3xf32>
  }
  return %0#2, %0#1 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @members
func.func @members(%x: tensor<f32>, %y: tensor<f32>, %t: tuple<tensor<f32>>) -> (tensor<f32>, tensor<f32>) {
  // CHECK-NEXT: %0 = mhlo.get_tuple_element %arg2[0]
  // CHECK-NEXT: return %arg1, %0
  %0 = mhlo.tuple %x, %y : tuple<tensor<f32>, tensor<f32>>
  %1 = mhlo.get_tuple_element %0[1] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  %2 = mhlo.get_tuple_element %t[0] : (tuple<tensor<f32>>) -> tensor<f32>
  return %1, %2 : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @member_of_tensors
func.func @member_of_tensors(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  // CHECK-NEXT: return %arg0
  %0 = mhlo.tuple %x, %y : tuple<tensor<f32>, tensor<f32>>
  %1 = mhlo.get_tuple_element %0[0] : (tuple<tensor<f32>, tensor<f32>>) -> tensor<f32>
  return %1 : tensor<f32>
}

// CHECK-LABEL: @never_folded
func.func @never_folded() -> (tensor<f32>, tensor<ui32>) {
  // CHECK: mhlo.optimization_barrier
  // CHECK: mhlo.partition_id
  %one = mhlo.constant dense<1.0> : tensor<f32>
  %0 = mhlo.optimization_barrier %one : tensor<f32>
  %1 = mhlo.partition_id : tensor<ui32>
  return %0, %1 : tensor<f32>, tensor<ui32>
}

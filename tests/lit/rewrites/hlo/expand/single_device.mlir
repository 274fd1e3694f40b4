// RUN: xhlo-opt %s --mhlo-expand-for-loops --check-rewrites | FileCheck %s

sdy.mesh @mesh = <["x"=1, "y"=2]>

// CHECK-LABEL: @hints
func.func @hints(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<ui32>) {
  // CHECK-NEXT: %0 = mhlo.negate %arg0
  // CHECK-NEXT: %1 = mhlo.constant dense<0> : tensor<ui32>
  // CHECK-NEXT: return %0, %1
  %0 = mhlo.optimization_barrier %x : tensor<4xf32>
  %1 = mhlo.copy %0 : tensor<4xf32>
  %2 = sdy.sharding_constraint %1 <@mesh, [{"y"}]> : tensor<4xf32>
  %3 = mhlo.custom_call @Sharding(%2) {mhlo.sharding = "{replicated}"} : (tensor<4xf32>) -> tensor<4xf32>
  %4 = sdy.manual_computation(%3) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%part: tensor<4xf32>) {
    %y = mhlo.negate %part : tensor<4xf32>
    sdy.return %y : tensor<4xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  %5 = mhlo.replica_id : tensor<ui32>
  return %4, %5 : tensor<4xf32>, tensor<ui32>
}

// CHECK-LABEL: @out_of_reach
func.func @out_of_reach(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: mhlo.custom_call @mystery
  // CHECK-NEXT: sdy.manual_computation
  %0 = mhlo.custom_call @mystery(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = sdy.manual_computation(%0) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[<@mesh, [{"y"}]>] manual_axes={"y"} (%part: tensor<2xf32>) {
    sdy.return %part : tensor<2xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @computed_bounds
func.func @computed_bounds(%x: tensor<5xf32>, %v: tensor<f32>, %p: tensor<1xi1>) -> (tensor<2xf32>, tensor<10xf32>) {
  // CHECK-NOT: dynamic_pad %
  // CHECK-NOT: real_dynamic_slice %
  // CHECK: return
  %one = mhlo.constant dense<1> : tensor<1xi32>
  %two = mhlo.constant dense<2> : tensor<1xi32>
  %three = mhlo.constant dense<3> : tensor<1xi32>
  %low = mhlo.convert %p : (tensor<1xi1>) -> tensor<1xi32>
  %limit = mhlo.add %low, %three : tensor<1xi32>
  %high = mhlo.subtract %one, %low : tensor<1xi32>
  %0 = mhlo.real_dynamic_slice %x, %low, %limit, %two : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xf32>
  %1 = mhlo.dynamic_pad %x, %v, %low, %high, %one : (tensor<5xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<10xf32>
  return %0, %1 : tensor<2xf32>, tensor<10xf32>
}

// CHECK-LABEL: @computed_shapes
func.func @computed_shapes(%x: tensor<5xf32>, %v: tensor<f32>, %s: tensor<1xi32>) -> tensor<?xf32> {
  // CHECK-NEXT: real_dynamic_slice
  // CHECK-NEXT: dynamic_pad
  %0 = mhlo.real_dynamic_slice %x, %s, %s, %s : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %1 = mhlo.dynamic_pad %0, %v, %s, %s, %s : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @tokens
func.func @tokens(%p: tensor<i1>, %x: tensor<i32>) -> tensor<i32> {
  // CHECK-NOT: token
  // CHECK: return %{{.*}}#1 : tensor<i32>
  %start = mhlo.create_token : !mhlo.token
  %0:3 = mhlo.while(%t = %start, %go = %p, %y = %x) : !mhlo.token, tensor<i1>, tensor<i32> cond {
    mhlo.return %go : tensor<i1>
  } do {
    %stop = mhlo.not %go : tensor<i1>
    %1:2 = "mhlo.if"(%go) ({
      %z = mhlo.negate %y : tensor<i32>
      mhlo.return %t, %z : !mhlo.token, tensor<i32>
    }, {
      mhlo.return %start, %y : !mhlo.token, tensor<i32>
    }) : (tensor<i1>) -> (!mhlo.token, tensor<i32>)
    mhlo.return %1#0, %stop, %1#1 : !mhlo.token, tensor<i1>, tensor<i32>
  }
  return %0#2 : tensor<i32>
}

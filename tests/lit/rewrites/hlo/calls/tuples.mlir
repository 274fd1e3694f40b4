// RUN: xhlo-opt %s --mhlo-flatten-tuples --check-rewrites | FileCheck %s

!pair = tuple<tensor<i1>, tuple<tensor<2xf32>, tuple<>>>

// CHECK: @main(%arg0: tensor<i1>, %arg1: tensor<2xf32>, %arg2: tensor<i32> {kept}) -> (tensor<i1>, tensor<2xf32>)
func.func @main(%t: !pair {dropped}, %n: tensor<i32> {kept}) -> !pair {
  // CHECK-NEXT: %0:2 = mhlo.while(%iterArg = %arg0, %iterArg_0 = %arg1)
  // CHECK: mhlo.return %iterArg : tensor<i1>
  // CHECK: call @stop(%iterArg, %iterArg_0)
  %0 = mhlo.while(%s = %t) : !pair cond {
    %go = mhlo.get_tuple_element %s[0] : (!pair) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %next = func.call @stop(%s) : (!pair) -> !pair
    mhlo.return %next : !pair
  }
  // CHECK: %1:2 = "mhlo.case"
  %1 = "mhlo.case"(%n) ({ mhlo.return %0 : !pair }, { mhlo.return %t : !pair }) : (tensor<i32>) -> !pair
  // CHECK: %2:2 = mhlo.optimization_barrier %1#0, %1#1
  %2 = mhlo.optimization_barrier %1 : !pair
  // CHECK-NEXT: return %2#0, %2#1
  return %2 : !pair
}

func.func private @stop(%t: !pair) -> !pair {
  %false = mhlo.constant dense<false> : tensor<i1>
  %rest = mhlo.get_tuple_element %t[1] : (!pair) -> tuple<tensor<2xf32>, tuple<>>
  %0 = mhlo.tuple %false, %rest : !pair
  return %0 : !pair
}

// CHECK-LABEL: @custom_call
func.func @custom_call() -> tensor<f32> {
  // CHECK-NEXT: %0:2 = mhlo.custom_call @pair() : () -> (tensor<i32>, tensor<f32>)
  // CHECK-NEXT: return %0#1
  %0 = mhlo.custom_call @pair() : () -> tuple<tensor<i32>, tensor<f32>>
  %1 = mhlo.get_tuple_element %0[1] : (tuple<tensor<i32>, tensor<f32>>) -> tensor<f32>
  return %1 : tensor<f32>
}

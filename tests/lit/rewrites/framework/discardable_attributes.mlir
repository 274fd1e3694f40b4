// RUN: xhlo-opt %s --check-rewrites --xla-legalize-tf --canonicalize | FileCheck %s

// CHECK-LABEL: @simplified
// CHECK-NEXT: mhlo.reshape %arg0 {mhlo.sharding = "{replicated}", note = 1 : i32}
func.func @simplified(%x: tensor<6xf32>) -> tensor<1x6xf32> {
  %0 = "mhlo.broadcast_in_dim"(%x) <{broadcast_dimensions = dense<1> : tensor<1xi64>}> {mhlo.sharding = "{replicated}", note = 1 : i32} : (tensor<6xf32>) -> tensor<1x6xf32>
  return %0 : tensor<1x6xf32>
}

// Only the op that gives the result is sharded, since the others have other shapes.
// CHECK-LABEL: @decomposed
// CHECK-NEXT: }> : (tensor<3xf32>)
// CHECK: mhlo.add {{.*}} {mhlo.frontend_attributes = {a = "b"}, mhlo.sharding = "{devices=[2,1]<=[2]}"}
func.func @decomposed(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = chlo.broadcast_add %x, %y {mhlo.frontend_attributes = {a = "b"}, mhlo.sharding = "{devices=[2,1]<=[2]}"} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: @legalized
// CHECK-NEXT: mhlo.tanh %arg0 {mhlo.sharding = "{replicated}"} :
func.func @legalized(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = "tf.Tanh"(%x) {T = f32, device = "", mhlo.sharding = "{replicated}"} : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

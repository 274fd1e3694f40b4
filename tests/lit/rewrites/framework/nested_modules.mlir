// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// A name in a nested module means a function of that module, whatever the outer one defines.
// CHECK-LABEL: module @inner
// CHECK: call @f({{.*}}) : (tensor<2xf32>) -> tensor<2xf32>
// CHECK: mhlo.if
// CHECK: call @only_here({{.*}}) : (tensor<2xf32>) -> tensor<2xf32>
// CHECK: call @f({{.*}}) : (tensor<2xf32>) -> tensor<2xf32>
module {
  func.func private @f(tensor<i32>) -> tensor<i32>
  module @inner {
    func.func private @f(tensor<2xf32>) -> tensor<2xf32>
    func.func private @only_here(tensor<2xf32>) -> tensor<2xf32>
    func.func @main(%p: tensor<i1>, %x: tensor<2xf32>) -> tensor<2xf32> {
      %0 = "tf.PartitionedCall"(%x) {f = @f} : (tensor<2xf32>) -> tensor<2xf32>
      %1 = "tf.If"(%p, %0) {then_branch = @only_here, else_branch = @f, is_stateless = true}
        : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
      return %1 : tensor<2xf32>
    }
  }
}

// RUN: xhlo-opt %s --mhlo-legalize-quant-to-math --check-rewrites | FileCheck %s

// CHECK-LABEL: module @inner
// CHECK: func.func private @elsewhere(tensor<2xi8>) -> tensor<2xi8>
// CHECK: call @elsewhere({{.*}}) : (tensor<2xi8>) -> tensor<2xi8>
!q = tensor<2x!quant.uniform<i8:f32, 0.5:3>>
module {
  module @inner {
    func.func private @elsewhere(!q) -> !q
    func.func @main(%x: !q) -> !q {
      %0 = call @elsewhere(%x) : (!q) -> !q
      return %0 : !q
    }
  }
}

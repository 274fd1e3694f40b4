// RUN: xhlo-opt %s -split-input-file -pass-pipeline='builtin.module(func.func(xla-legalize-tf,canonicalize))' | FileCheck %s
// RUN: xhlo-opt - --split-input-file --xla-legalize-tf --mlir-print-op-generic --mlir-elide-elementsattrs-if-larger=2 < %s | FileCheck %s --check-prefix=GENERIC
// RUN: xhlo-opt %s --split-input-file -p cse,dce --mlir-print-ir-after-all --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=REPORT

// CHECK: func.func @main(%arg0: tensor<3xf32>)
// CHECK-NEXT: %0 = mhlo.constant dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]>
// CHECK-NEXT: %1 = mhlo.multiply %arg0, %0
// CHECK: // {{-----}}
// CHECK: mhlo.constant dense<1.000000e+00> : tensor<100000x100000xf32>

// GENERIC: "func.func"()
// GENERIC: "mhlo.constant"() <{value = dense_resource<__elided__> : tensor<3xf32>}>
// GENERIC: "mhlo.multiply"(%arg0, %0)

// REPORT: IR Dump After cse
// REPORT: IR Dump After dce
// REPORT: Total Execution Time
// REPORT: cse
func.func @main(%named: tensor<3xf32>) -> tensor<3xf32> {
  %c = "tf.Const"() {value = dense<[1.0, 2.0, 3.0]> : tensor<3xf32>} : () -> tensor<3xf32>
  %y = "tf.Mul"(%named, %c) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @splat() -> tensor<100000x100000xf32> {
  %c = "tf.Const"() {value = dense<1.0> : tensor<100000x100000xf32>} : () -> tensor<100000x100000xf32>
  return %c : tensor<100000x100000xf32>
}

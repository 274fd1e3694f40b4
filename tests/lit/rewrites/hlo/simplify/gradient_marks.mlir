// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --mhlo-drop-gradient-marks --check-rewrites | FileCheck %s --check-prefix=DROPPED

// CHECK-LABEL: @main
// DROPPED-LABEL: @main
func.func @main(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  // CHECK-NOT: xhlo.stop_gradient
  // CHECK: %[[Y:.*]] = mhlo.maximum %arg0, %{{.*}} {xhlo.ties = "first"}
  // CHECK: mhlo.optimization_barrier {xhlo.backward = @straight} %[[Y]], %arg0
  // DROPPED-NOT: xhlo.
  // DROPPED: mhlo.optimization_barrier %
  // DROPPED-NOT: @straight
  %c = mhlo.constant dense<2.0> : tensor<3xf32>
  %0 = mhlo.optimization_barrier {xhlo.stop_gradient} %c : tensor<3xf32>
  %y = mhlo.maximum %x, %0 {xhlo.ties = "first"} : tensor<3xf32>
  %1:2 = mhlo.optimization_barrier {xhlo.backward = @straight} %y, %x : tensor<3xf32>, tensor<3xf32>
  // CHECK: mhlo.optimization_barrier %
  %2 = mhlo.optimization_barrier %c : tensor<3xf32>
  return %0, %1#0, %2 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

func.func private @straight(%y: tensor<3xf32>, %x: tensor<3xf32>, %g: tensor<3xf32>) -> tensor<3xf32> {
  return %g : tensor<3xf32>
}

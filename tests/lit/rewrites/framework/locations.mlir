// RUN: xhlo-opt %s --check-rewrites --canonicalize --mlir-print-debuginfo | FileCheck %s
// RUN: xhlo-opt %s --check-rewrites --canonicalize --mlir-print-debuginfo | xhlo-opt --mlir-print-debuginfo | FileCheck %s
// RUN: xhlo-opt %s --check-rewrites --strip-debuginfo --mlir-print-debuginfo | FileCheck %s --check-prefix=STRIPPED

// A new op has the locations of all that it replaces, and not of an op that stays.
// CHECK: mhlo.reshape %arg0 {{.*}} loc([[MERGED:#loc[0-9]*]])
// CHECK: mhlo.reshape %arg1 {{.*}} loc([[SHARED:#loc[0-9]*]])
// CHECK: mhlo.reshape %arg1 {{.*}} loc([[ALONE:#loc[0-9]*]])
// CHECK: return {{.*}} loc([[END:#loc[0-9]*]])
// CHECK: [[LINE:#loc[0-9]*]] = loc("model.py":3:4)
// CHECK: [[OUTER:#loc[0-9]*]] = loc("outer"([[LINE]]))
// CHECK: [[INNER:#loc[0-9]*]] = loc("inner")
// CHECK: [[MERGED]] = loc(fused{{\[}}[[OUTER]], [[INNER]]])
// CHECK: [[SHARED]] = loc("shared")
// CHECK: [[ALONE]] = loc("alone")
// CHECK: [[END]] = loc("{{.*}}locations.mlir":25:3)
// STRIPPED: return {{.*}} loc(#loc)
// STRIPPED: #loc = loc(unknown)
// STRIPPED-NOT: loc
func.func @f(%x: tensor<6xf32>, %y: tensor<6xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>, tensor<3x2xf32>) {
  %0 = mhlo.reshape %x : (tensor<6xf32>) -> tensor<2x3xf32> loc("inner")
  %1 = mhlo.reshape %0 : (tensor<2x3xf32>) -> tensor<3x2xf32> loc("outer"("model.py":3:4))
  %2 = mhlo.reshape %y : (tensor<6xf32>) -> tensor<2x3xf32> loc("shared")
  %3 = mhlo.reshape %2 : (tensor<2x3xf32>) -> tensor<3x2xf32> loc("alone")
  return %1, %2, %3 : tensor<3x2xf32>, tensor<2x3xf32>, tensor<3x2xf32>
}

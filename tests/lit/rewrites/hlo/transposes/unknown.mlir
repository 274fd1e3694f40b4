// RUN: xhlo-opt %s --mhlo-optimize-transposes=report --allow-unregistered-dialect --check-rewrites 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT <%t

// CHECK-LABEL: func @unknown_op
// CHECK-NEXT:    mhlo.transpose
// CHECK-NEXT:    "other.op"(%0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
// CHECK-NEXT:    mhlo.transpose
// REPORT: the signature fixes argument 0, and other.op at {{.*}} works in one axis order only
func.func @unknown_op(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = "other.op"(%0) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = mhlo.transpose %1, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: func @unknown_size
// CHECK-COUNT-2: mhlo.transpose
// REPORT: tensor<?x3xf32>, by mhlo.transpose at {{.*}}: left alone, because of its type
func.func @unknown_size(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<?x3xf32>) -> tensor<3x?xf32>
  %1 = mhlo.sine %0 : tensor<3x?xf32>
  %2 = mhlo.transpose %1, dims = [1, 0] : (tensor<3x?xf32>) -> tensor<?x3xf32>
  return %2 : tensor<?x3xf32>
}

// CHECK-LABEL: func @sharded
// CHECK: mhlo.sine %0 {mhlo.sharding = "{devices=[3,1]<=[3]}"} : tensor<3x2xf32>
func.func @sharded(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = mhlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = mhlo.sine %0 {mhlo.sharding = "{devices=[3,1]<=[3]}"} : tensor<3x2xf32>
  %2 = mhlo.transpose %1, dims = [1, 0] : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

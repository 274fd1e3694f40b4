// RUN: xhlo-opt %s --xla-legalize-tf --check-rewrites | FileCheck %s

// CHECK-LABEL: @qr
// CHECK: @lapack_sgeqrf_ffi(%arg0)
// CHECK: @lapack_sorgqr_ffi
func.func @qr(%a: tensor<2x4x3xf32>) -> (tensor<2x4x4xf32>, tensor<2x4x3xf32>) {
  %0:2 = "tf.Qr"(%a) <{full_matrices = true}> : (tensor<2x4x3xf32>) -> (tensor<2x4x4xf32>, tensor<2x4x3xf32>)
  return %0#0, %0#1 : tensor<2x4x4xf32>, tensor<2x4x3xf32>
}

// CHECK-LABEL: @svd
// CHECK: @lapack_dgesdd_ffi(%arg0) {{.*}}mode = 83 : ui8
func.func @svd(%a: tensor<2x3xf64>) -> (tensor<2xf64>, tensor<2x2xf64>, tensor<3x2xf64>) {
  %0:3 = "tf.Svd"(%a) : (tensor<2x3xf64>) -> (tensor<2xf64>, tensor<2x2xf64>, tensor<3x2xf64>)
  return %0#0, %0#1, %0#2 : tensor<2xf64>, tensor<2x2xf64>, tensor<3x2xf64>
}

// CHECK-LABEL: @eigenvalues
// CHECK: @lapack_ssyevd_ffi(%arg0) {{.*}}uplo = 76 : ui8
func.func @eigenvalues(%a: tensor<3x3xf32>) -> tensor<3xf32> {
  %0:2 = "tf.SelfAdjointEigV2"(%a) <{compute_v = false}> : (tensor<3x3xf32>) -> (tensor<3xf32>, tensor<0xf32>)
  return %0#0 : tensor<3xf32>
}

// CHECK-LABEL: @unknown_sizes
// CHECK: "tf.Qr"
// CHECK: "tf.Svd"
// CHECK: "tf.SelfAdjointEigV2"
func.func @unknown_sizes(%a: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %0:2 = "tf.Qr"(%a) : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  %1:3 = "tf.Svd"(%a) : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  %2:2 = "tf.SelfAdjointEigV2"(%a) : (tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>)
  return %0#0, %1#0, %2#0 : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

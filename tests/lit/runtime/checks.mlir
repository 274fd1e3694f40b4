// RUN: not xhlo-run %s --split-input-file --engine tensor 2>&1 | FileCheck %s
// RUN: not xhlo-run %s --split-input-file --engine vector 2>&1 | FileCheck %s

func.func @unequal() {
  %x = stablehlo.iota dim = 1 : tensor<2x2xui8>
  // CHECK: checks.mlir:{{[0-9]+}}:3: error: check failed: 1 of 4 elements differ; at [1, 0], got 0 but expected 200
  check.expect_eq_const %x, dense<[[0, 1], [200, 1]]> : tensor<2x2xui8>
  return
}

// -----

func.func @four_ulp() {
  %x = stablehlo.constant dense<0x3F80> : tensor<bf16>
  %y = stablehlo.constant dense<0x3F84> : tensor<bf16>
  // CHECK: error: check failed: 1 of 1 elements differ by more than 3 ulp
  stablehlo.custom_call @check.expect_close(%x, %y) : (tensor<bf16>, tensor<bf16>) -> ()
  return
}

// -----

func.func @largest_is_not_infinite() {
  %x = stablehlo.constant dense<0x7F7FFFFF> : tensor<f32>
  %y = stablehlo.constant dense<0x7F800000> : tensor<f32>
  // CHECK: error: check failed: {{.*}} but expected inf
  check.expect_close %x, %y, max_ulp_difference = 3 : tensor<f32>, tensor<f32>
  return
}

// -----

func.func @unused_verdict() {
  %x = stablehlo.constant dense<(1.0, 1.0)> : tensor<complex<f32>>
  %y = stablehlo.constant dense<(1.0, 1.0002)> : tensor<complex<f32>>
  // CHECK: error: check failed: 1 of 1 elements differ by more than 0.0001
  %ok = stablehlo.custom_call @check.eq(%x, %y) : (tensor<complex<f32>>, tensor<complex<f32>>) -> tensor<i1>
  return
}

// -----

func.func @nan_is_not_near() {
  %x = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  // CHECK: error: check failed: {{.*}} got nan but expected 1.0
  check.expect_almost_eq_const %x, dense<1.0> : tensor<f32>
  return
}

// -----

func.func @unknown_target(){
  %x = stablehlo.constant dense<1.0> : tensor<2x2xf32>
  // CHECK: error: {{.*}} xhlo does not know the target @lapack_sgees_ffi
  %y = stablehlo.custom_call @lapack_sgees_ffi(%x) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq %x, %y : tensor<2x2xf32>
  return
}

// -----

func.func @collective() {
  %x = stablehlo.constant dense<1.0> : tensor<f32>
  // CHECK: error: {{.*}}collective_broadcast' op cannot be {{.*}}: xhlo runs one device
  %y = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @infeed() {
  %t = stablehlo.after_all : !stablehlo.token
  // CHECK: error: {{.*infeed' op cannot be run: xhlo runs one device|cannot lower to loops: .*mhlo.infeed}}
  %y:2 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  return
}

// -----

// CHECK-NOT: error:
func.func @all_pass() {
  %x = stablehlo.constant dense<[1.0, 0.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32>
  %three_ulp = stablehlo.constant dense<[0x3F800003, 0x00000003, 0xFFC00001, 0x7F800000]> : tensor<4xf32>
  %near = stablehlo.constant dense<[1.0009, -0.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32>
  check.expect_close %x, %three_ulp, max_ulp_difference = 3 : tensor<4xf32>, tensor<4xf32>
  %minus = stablehlo.constant dense<[1.0, -0.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32>
  check.expect_close %minus, %three_ulp, max_ulp_difference = 3 : tensor<4xf32>, tensor<4xf32>
  check.expect_almost_eq %x, %three_ulp : tensor<4xf32>
  check.expect_almost_eq %x, %near, tolerance = 0.001 : tensor<4xf32>
  check.expect_almost_eq_const %x, dense<[1.4, 0.0, 0x7FC00000, 0x7F800000]> : tensor<4xf32> {tolerance = 0.5 : f64}
  stablehlo.custom_call @check.expect_close(%x, %three_ulp) : (tensor<4xf32>, tensor<4xf32>) -> ()
  stablehlo.custom_call @check.expect_almost_eq(%x, %near) : (tensor<4xf32>, tensor<4xf32>) -> ()
  %ok = stablehlo.custom_call @check.eq(%x, %three_ulp) : (tensor<4xf32>, tensor<4xf32>) -> tensor<i1>
  check.expect_eq_const %ok, dense<true> : tensor<i1>
  return
}

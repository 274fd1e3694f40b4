// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @f(%n: tensor<i32>) {
  // expected-error @+1 {{expects the condition to return [tensor<i1>], but got [tensor<i32>]}}
  %0 = mhlo.while(%i = %n) : tensor<i32> cond { mhlo.return %i : tensor<i32> } do { mhlo.return %i : tensor<i32> }
  return
}

// -----

func.func @f(%n: tensor<i32>, %p: tensor<i1>) {
  // expected-error @+1 {{expects the body to return [tensor<i32>], but got [tensor<i1>]}}
  %0 = mhlo.while(%i = %n) : tensor<i32> cond { mhlo.return %p : tensor<i1> } do { mhlo.return %p : tensor<i1> }
  return
}

// -----

func.func @f(%n: tensor<i32>) {
  // expected-error @+1 {{expects a tensor<i1> to choose by, but got tensor<i32>}}
  "mhlo.if"(%n) ({ mhlo.return }, { mhlo.return }) : (tensor<i32>) -> ()
  return
}

// -----

func.func @f(%n: tensor<i32>, %x: tensor<f32>) {
  // expected-error @+1 {{expects branch 1 to return [tensor<i32>], but got [tensor<f32>]}}
  %0 = "mhlo.case"(%n) ({ mhlo.return %n : tensor<i32> }, { mhlo.return %x : tensor<f32> }) : (tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{dimensions [1, 0] must list every axis of tensor<2x3xf32> in order}}
  %0 = "stablehlo.map"(%x) ({
  ^bb0(%e: tensor<f32>):
    stablehlo.return %e : tensor<f32>
  }) {dimensions = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tuple<tensor<f32>>) {
  // expected-error @+1 {{cannot take member 1 of tuple<tensor<f32>>}}
  %0 = mhlo.get_tuple_element %t[1] : (tuple<tensor<f32>>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{expects a token, but got tensor<f32>}}
  %0 = "mhlo.outfeed"(%x) : (tensor<f32>) -> !mhlo.token
  return
}

// -----

func.func @f(%x: tensor<f32>) {
  // expected-error @+1 {{expects result types [], but got [tensor<f32>]}}
  %0 = mhlo.composite "my.op" %x {decomposition = @f} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>, %s: tensor<3xi32>) {
  // expected-error @+1 {{expects an entry for each axis of tensor<4x3xf32>, but got tensor<3xi32>}}
  %0 = mhlo.real_dynamic_slice %x, %s, %s, %s : (tensor<4x3xf32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %v: tensor<f32>) {
  %s = mhlo.constant dense<1> : tensor<1xi32>
  // expected-error @+1 {{expects result type tensor<9xf32>, but has tensor<8xf32>}}
  %0 = mhlo.dynamic_pad %x, %v, %s, %s, %s : (tensor<4xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<8xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot split axis 1 of tensor<2x3xf32> into 2 parts}}
  %0 = "mhlo.all_to_all"(%x) {split_dimension = 1 : i64, concat_dimension = 0 : i64, split_count = 2 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2x3xf32>) -> tensor<4x1xf32>
  return
}

// -----

func.func @f(%x: tensor<2xi32>) {
  // expected-error @+1 {{expects float or complex elements, but got tensor<2xi32>}}
  check.expect_close %x, %x, max_ulp_difference = 1 : tensor<2xi32>, tensor<2xi32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expects a square matrix, but got tensor<2x3xf32>}}
  %0:2 = stablehlo.custom_call @lapack_spotrf_ffi(%x) : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<i32>)
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expects 3 results, but has 1}}
  %0 = stablehlo.custom_call @lapack_sgetrf_ffi(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{expects 2 operands to compare, but has 1}}
  stablehlo.custom_call @check.expect_eq(%x) : (tensor<2xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<2x2xf16>) {
  // expected-error @+1 {{expects f32 or f64 elements, but got tensor<2x2xf16>}}
  %0:2 = stablehlo.custom_call @lapack_spotrf_ffi(%x) : (tensor<2x2xf16>) -> (tensor<2x2xf16>, tensor<i32>)
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{expects one tensor, but got [tensor<2xf32>, tensor<2xf32>]}}
  stablehlo.custom_call @interpreter.print(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @+1 {{expects 0 results, but has 1}}
  %0 = stablehlo.custom_call @interpreter.probe(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --mhlo-lower-to-loops

// A nest is checked before the accesses that read its axes.
func.func @no_extents(%a: memref<2xf32>) {
  // expected-error @+1 {{extents}}
  "loop.nest"() <{kinds = ["parallel"]}> ({
  ^bb0(%i: index):
    %x = loop.load %a[%i] : memref<2xf32>
  }) : () -> ()
  return
}

// -----

func.func @too_few_extents(%a: memref<2xf32>) {
  // expected-error @+1 {{an index argument for each axis}}
  "loop.nest"() <{extents = array<i64>, kinds = ["parallel"]}> ({
  ^bb0(%i: index):
    %x = loop.load %a[%i] : memref<2xf32>
  }) : () -> ()
  return
}

// -----

func.func @square(%i: index) {
  // expected-error @+1 {{'*' needs a constant operand to be affine}}
  %n = loop.index [%i * %i]
  return
}

// -----

func.func @by_zero() {
  // expected-error @+1 {{'mod' divides by zero}}
  %n = loop.index [1 mod 0]
  return
}

// -----

func.func @huge_stride(%i: index) {
  // expected-error @+1 {{does not fit in 64 bits}}
  %n = loop.index [%i * 4294967296 * 4294967296]
  return
}

// -----

// expected-error @+1 {{9223372036854775808 is not a value of type index}}
%n = arith.constant 9223372036854775808 : index

// -----

// expected-error @+1 {{constants of type f80 are not supported}}
%x = arith.constant 1.0 : f80

// -----

// expected-error @+1 {{constants of type f128 are not supported}}
%x = arith.constant 0x7FC00000 : f128

// -----

// expected-error @+1 {{arrays of f80 are not supported}}
%x = arith.constant array<f80: 1.0>

// -----

// expected-error @+1 {{arrays of i128 are not supported}}
%x = arith.constant array<i128: 1>

// -----

// expected-error @+1 {{arrays of i0 are not supported}}
%x = arith.constant array<i0>

// -----

// expected-error @+1 {{0x7F800000 is not a value of type f16}}
%x = arith.constant array<f16: 0x7F800000>

// -----

// expected-error @+1 {{i99999999999 is wider than the limit}}
%n = arith.constant 1 : i99999999999

// -----

func.func @predicate(%a: i32) {
  // expected-error @+1 {{has the unknown predicate 10}}
  %p = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @widening_truncation(%a: f32) {
  // expected-error @+1 {{cannot cast f32 to f64}}
  %x = arith.truncf %a : f32 to f64
  return
}

// -----

func.func @no_subscript(%a: memref<2xf32>) {
  // expected-error @+1 {{expected an index for each dimension}}
  %x = memref.load %a[] : memref<2xf32>
  return
}

// -----

// expected-error @+1 {{expects no operands, results or block arguments}}
%x = "builtin.module"() ({^bb0:}) : () -> f32

// -----

// expected-error @+1 {{unknown op 'builtin.unregistered'}}
"builtin.unregistered"() : () -> ()

// -----

// expected-error @+1 {{no buffer holds tensor<2xf80>}}
func.func @unknown_elements(%a: tensor<2xf80>) -> tensor<1x2xf80> {
  %0 = mhlo.reshape %a : (tensor<2xf80>) -> tensor<1x2xf80>
  return %0 : tensor<1x2xf80>
}

// -----

func.func @unsigned_sizes(%a: tensor<4xf32>, %n: tensor<1xui64>) {
  // expected-error @+1 {{expects i32 or i64 for 'begin', but got tensor<1xui64>}}
  %0 = "tf.Slice"(%a, %n, %n) : (tensor<4xf32>, tensor<1xui64>, tensor<1xui64>) -> tensor<?xf32>
  return
}

// -----

func.func @odd_integers(%a: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{arrays of i7 are not supported}}
  %0 = "stablehlo.reverse"(%a) {dimensions = array<i7: 0>} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// expected-error @+1 {{must be public, private or nested, not ""}}
"func.func"() <{sym_name = "f", function_type = () -> (), sym_visibility = ""}> ({}) : () -> ()

// -----

func.func @long_image(%a: tensor<1x16777217x1x1xf32>, %n: tensor<2xi32>) {
  // expected-error @+1 {{has a side of 16777217 pixels, over the limit of 16777216}}
  %0 = "tf.ResizeBilinear"(%a, %n) : (tensor<1x16777217x1x1xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @nibbles(%a: tensor<3xi32>) {
  // expected-error @+1 {{cannot split bytes}}
  %0 = "tf.Bitcast"(%a) : (tensor<3xi32>) -> tensor<3x8xi4>
  return
}

// -----

func.func @long_shape(%s: tensor<1099511627776xi32>) {
  // expected-error @+1 {{implies rank 1099511627776, which is over the limit of 32}}
  %0 = stablehlo.dynamic_iota %s, dim = 0 : (tensor<1099511627776xi32>) -> tensor<?xf32>
  return
}

// -----

// expected-error @+1 {{has 4000000000 sizes, over the limit of 32}}
%0 = "shape.const_shape"() {shape = dense<1> : tensor<4000000000xindex>} : () -> tensor<?xindex>

// -----

func.func @negative_ulps(%a: tensor<f32>) {
  // expected-error @+1 {{'max_ulp_difference' must be an unsigned integer, but got -1 : i64}}
  "check.expect_close"(%a, %a) {max_ulp_difference = -1} : (tensor<f32>, tensor<f32>) -> ()
  return
}

// -----

func.func @too_many_bits_in_a_format(%a: tensor<f32>) {
  // expected-error @+1 {{expected a format such as e5m10}}
  %0 = mhlo.reduce_precision %a, format = e5m2147483648 : tensor<f32>
  return
}

// -----

func.func @unsigned_result(%n: index) {
  // expected-error @+1 {{expects signless integers, but got ui8}}
  %0 = arith.index_cast %n : index to ui8
  return
}

// -----

func.func @unsigned_operands(%a: tensor<2xui32>) {
  // expected-error @+1 {{expects signless integers, but got tensor<2xui32>}}
  %0 = arith.muli %a, %a : tensor<2xui32>
  return
}

// -----

func.func @too_many_bits(%a: tensor<f32>) {
  // expected-error @+1 {{'mantissa_bits' must be a 32-bit integer, but got 4294967296 : i64}}
  %0 = "mhlo.reduce_precision"(%a) {exponent_bits = 5, mantissa_bits = 4294967296} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @bits_of_an_index(%x: f32) {
  // expected-error @+1 {{cannot cast f32 to index}}
  %0 = arith.bitcast %x : f32 to index
  return
}

// -----

func.func @symbol_without_an_operand(%a: memref<2xf32>) {
  // expected-error @+1 {{expects 1 index operands, but has 0}}
  %0 = "affine.load"(%a) <{map = affine_map<()[s0] -> (s0)>}> : (memref<2xf32>) -> f32
  return
}

// -----

func.func @too_few_subscripts(%a: memref<2x2xf32>, %x: f32) {
  // expected-error @+1 {{expects 2 subscripts, but has 1}}
  affine.store %x, %a[0] : memref<2x2xf32>
  return
}

// -----

func.func @axis_that_the_map_ignores(%x: f32) {
  %r = loop.alloc : memref<4xf32>
  loop.nest (%i < 4) {
    // expected-error @+1 {{writes one element from every iteration of parallel axis 0}}
    "loop.store"(%x, %r, %i) <{map = affine_map<(d0) -> (0)>}> : (f32, memref<4xf32>, index) -> ()
  }
  return
}

// -----

func.func @module_in_a_function() {
  // expected-error @+1 {{can be nested only in a module}}
  builtin.module {
  }
  return
}

// -----

func.func @backward_step() {
  // expected-error @+1 {{expects a positive step, but has -2}}
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, upperBoundMap = affine_map<() -> (4)>, step = -2 : index, operandSegmentSizes = array<i32: 0, 0, 0>}> ({
  ^bb0(%i: index):
    "affine.yield"() : () -> ()
  }) : () -> ()
  return
}

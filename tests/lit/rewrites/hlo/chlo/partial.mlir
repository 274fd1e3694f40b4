// RUN: xhlo-opt %s --chlo-legalize-to-hlo --check-rewrites | FileCheck %s

// An op stays if a constant or an operand would have to be broadcast to an unknown rank.

// CHECK-LABEL: func.func @functions(
// CHECK-NEXT: chlo.atan %
// CHECK-NEXT: chlo.bessel_i1e %
// CHECK-NEXT: chlo.digamma %
// CHECK-NEXT: chlo.erf_inv %
// CHECK-NEXT: chlo.erfc %
// CHECK-NEXT: chlo.lgamma %
// CHECK-NEXT: chlo.next_after %
// CHECK-NEXT: chlo.polygamma %
// CHECK-NEXT: chlo.zeta %
func.func @functions(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = chlo.atan %x : tensor<*xf32> -> tensor<*xf32>
  %1 = chlo.bessel_i1e %0 : tensor<*xf32> -> tensor<*xf32>
  %2 = chlo.digamma %1 : tensor<*xf32> -> tensor<*xf32>
  %3 = chlo.erf_inv %2 : tensor<*xf32> -> tensor<*xf32>
  %4 = chlo.erfc %3 : tensor<*xf32> -> tensor<*xf32>
  %5 = chlo.lgamma %4 : tensor<*xf32> -> tensor<*xf32>
  %6 = chlo.next_after %5, %x : tensor<*xf32>, tensor<*xf32> -> tensor<*xf32>
  %7 = chlo.polygamma %6, %x : tensor<*xf32>, tensor<*xf32> -> tensor<*xf32>
  %8 = chlo.zeta %7, %x : tensor<*xf32>, tensor<*xf32> -> tensor<*xf32>
  return %8 : tensor<*xf32>
}

// CHECK-LABEL: func.func @integers(
// CHECK-NEXT: chlo.mulhi %
func.func @integers(%x: tensor<*xi32>) -> tensor<*xi32> {
  %0 = chlo.mulhi %x, %x : tensor<*xi32>, tensor<*xi32> -> tensor<*xi32>
  return %0 : tensor<*xi32>
}

// CHECK-LABEL: func.func @infinities(
// CHECK-NEXT: chlo.is_inf
// CHECK-NEXT: chlo.is_neg_inf
// CHECK-NEXT: chlo.is_pos_inf
func.func @infinities(%x: tensor<*xf32>) -> (tensor<*xi1>, tensor<*xi1>, tensor<*xi1>) {
  %0 = chlo.is_inf %x : tensor<*xf32> -> tensor<*xi1>
  %1 = chlo.is_neg_inf %x : tensor<*xf32> -> tensor<*xi1>
  %2 = chlo.is_pos_inf %x : tensor<*xf32> -> tensor<*xi1>
  return %0, %1, %2 : tensor<*xi1>, tensor<*xi1>, tensor<*xi1>
}

// CHECK-LABEL: func.func @broadcasts(
// CHECK-NEXT: chlo.constant_like
// CHECK-NEXT: chlo.broadcast_add
func.func @broadcasts(%x: tensor<*xf32>, %y: tensor<3xf32>) -> tensor<*xf32> {
  %0 = "chlo.constant_like"(%x) <{value = 2.0 : f32}> : (tensor<*xf32>) -> tensor<*xf32>
  %1 = chlo.broadcast_add %0, %y : (tensor<*xf32>, tensor<3xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}

// Which axis is the last is unknown.
// CHECK-LABEL: func.func @top_k(
// CHECK-NEXT: chlo.top_k
func.func @top_k(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0:2 = chlo.top_k(%x, k = 2) : tensor<*xf32> -> (tensor<*xf32>, tensor<*xi32>)
  return %0#0 : tensor<*xf32>
}

// MHLO has no strings.
// CHECK-LABEL: func.func @string(
// CHECK-NEXT: chlo.constant
func.func @string() -> tensor<!tf_type.string> {
  %0 = chlo.constant dense<"a"> : tensor<!tf_type.string>
  return %0 : tensor<!tf_type.string>
}

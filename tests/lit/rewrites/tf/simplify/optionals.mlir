// RUN: xhlo-opt %s --canonicalize --check-rewrites | FileCheck %s

// CHECK-LABEL: func.func @same_choice(
// CHECK-NOT: tf.Optional
// CHECK: tf.Exp
// CHECK-NOT: tf.Optional
// CHECK: tf.Exp
// CHECK-NEXT: tf.Mul
func.func @same_choice(%p: tensor<i1>, %q: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y, %saved = "tf.IfRegion"(%p) ({
    %e = "tf.Exp"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %o = "tf.OptionalFromValue"(%e) : (tensor<2x3xf32>) -> tensor<!tf_type.variant>
    "tf.Yield"(%e, %o) : (tensor<2x3xf32>, tensor<!tf_type.variant>) -> ()
  }, {
    %o = "tf.OptionalNone"() : () -> tensor<!tf_type.variant>
    "tf.Yield"(%x, %o) : (tensor<2x3xf32>, tensor<!tf_type.variant>) -> ()
  }) : (tensor<i1>) -> (tensor<2x3xf32>, tensor<!tf_type.variant>)
  %0 = "tf.IfRegion"(%p) ({
    %e = "tf.OptionalGetValue"(%saved) : (tensor<!tf_type.variant>) -> tensor<2x3xf32>
    %g = "tf.Mul"(%y, %e) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
    "tf.Yield"(%g) : (tensor<2x3xf32>) -> ()
  }, {
    "tf.Yield"(%y) : (tensor<2x3xf32>) -> ()
  }) : (tensor<i1>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @other_choice(
// CHECK: tf.OptionalFromValue
// CHECK: tf.OptionalNone
// CHECK: tf.OptionalGetValue
func.func @other_choice(%p: tensor<i1>, %q: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y, %saved = "tf.IfRegion"(%p) ({
    %e = "tf.Exp"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %o = "tf.OptionalFromValue"(%e) : (tensor<2x3xf32>) -> tensor<!tf_type.variant>
    "tf.Yield"(%e, %o) : (tensor<2x3xf32>, tensor<!tf_type.variant>) -> ()
  }, {
    %o = "tf.OptionalNone"() : () -> tensor<!tf_type.variant>
    "tf.Yield"(%x, %o) : (tensor<2x3xf32>, tensor<!tf_type.variant>) -> ()
  }) : (tensor<i1>) -> (tensor<2x3xf32>, tensor<!tf_type.variant>)
  %0 = "tf.IfRegion"(%q) ({
    %e = "tf.OptionalGetValue"(%saved) : (tensor<!tf_type.variant>) -> tensor<2x3xf32>
    %g = "tf.Mul"(%y, %e) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
    "tf.Yield"(%g) : (tensor<2x3xf32>) -> ()
  }, {
    "tf.Yield"(%y) : (tensor<2x3xf32>) -> ()
  }) : (tensor<i1>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

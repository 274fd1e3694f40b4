// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --mhlo-differentiate

func.func @unknown_target(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{'mhlo.custom_call' op has no gradient: no op stands for @score}}
  %0 = mhlo.custom_call @score(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @not_legalized(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{'tf.Tanh' op has no gradient}}
  %0 = "tf.Tanh"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @through_bits(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = mhlo.bitcast_convert %x : (tensor<3xf32>) -> tensor<3xi32>
  %1 = mhlo.not %0 : tensor<3xi32>
  // expected-error @+1 {{'mhlo.bitcast_convert' op has no gradient}}
  %2 = mhlo.bitcast_convert %1 : (tensor<3xi32>) -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// -----

func.func @by_the_order(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{'chlo.zeta' op has no gradient: its derivative is known only for the second operand}}
  %0 = chlo.zeta %x, %x : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @inside_a_branch(%p: tensor<i1>, %x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "mhlo.if"(%p) ({
    mhlo.return %x : tensor<3xf32>
  }, {
    // expected-error @+1 {{'mhlo.custom_call' op has no gradient}}
    %1 = mhlo.custom_call @score(%x) : (tensor<3xf32>) -> tensor<3xf32>
    mhlo.return %1 : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @effects(%p: tensor<i1>, %x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{'mhlo.if' op has no gradient: an op inside it has effects}}
  %0 = "mhlo.if"(%p) ({
    mhlo.custom_call @log(%x) {has_side_effect = true} : (tensor<3xf32>) -> ()
    mhlo.return %x : tensor<3xf32>
  }, {
    mhlo.return %x : tensor<3xf32>
  }) : (tensor<i1>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @through_a_variable(%x: tensor<3xf32>, %v: tensor<!tf_type.resource>) -> tensor<3xf32> {
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, tensor<3xf32>) -> ()
  // expected-error @+1 {{'tf.ReadVariableOp' op has no gradient}}
  %0 = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// expected-error @+1 {{cannot differentiate @main, which is recursive}}
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = call @main(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// expected-error @+1 {{no float or complex argument of @integers}}
func.func @integers(%n: tensor<i32>) -> tensor<i32> {
  return %n : tensor<i32>
}

// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @missing_callee(%x: tensor<2xf32>) {
  // expected-error @+1 {{refers to @gone, which is not a function of the module}}
  "tf.PartitionedCall"(%x) {f = @gone} : (tensor<2xf32>) -> ()
  return
}

// -----

func.func private @f(tensor<3xf32>) -> tensor<3xf32>
func.func @wrong_argument(%p: tensor<i1>, %x: tensor<2xf32>) {
  // expected-error @+1 {{expects @f to take [tensor<2xf32>], but got [tensor<3xf32>]}}
  %0 = "tf.If"(%p, %x) {then_branch = @f, else_branch = @f} : (tensor<i1>, tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func private @f()
func.func @float_index(%i: tensor<f32>) {
  // expected-error @+1 {{expects a branch index of type [tensor<i32>], but got [tensor<f32>]}}
  "tf.Case"(%i) {branches = [@f]} : (tensor<f32>) -> ()
  return
}

// -----

func.func private @cond(tensor<f32>)
func.func private @body(tensor<f32>) -> tensor<f32>
func.func @no_condition(%x: tensor<f32>) {
  // expected-error @+1 {{expects @cond to return one tensor, not []}}
  %0 = "tf.While"(%x) {cond = @cond, body = @body} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @body_changes_type(%p: tensor<i1>, %x: tensor<f32>) {
  // expected-error @+1 {{expects the body to yield [tensor<f32>], but got [tensor<i1>]}}
  %0 = "tf.WhileRegion"(%x) ({
  ^bb0(%a: tensor<f32>):
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<f32>):
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @wrong_shape(%x: tensor<2x?xf32>) {
  // expected-error @+1 {{expects an operand of type tensor<3x4xf32>, but got tensor<2x?xf32>}}
  %0 = "tf.EnsureShape"(%x) {shape = #tf_type.shape<3x4>} : (tensor<2x?xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @no_list(%x: tensor<f32>) {
  // expected-error @+1 {{expects a list, but got tensor<f32>}}
  %0 = "tf.TensorListLength"(%x) : (tensor<f32>) -> tensor<i32>
  return
}

// -----

func.func @wrong_item(%list: tensor<!tf_type.variant<tensor<2xf32>>>, %x: tensor<2xi32>) {
  // expected-error @+1 {{expects f32 elements, but got tensor<2xi32>}}
  %0 = "tf.TensorListPushBack"(%list, %x) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<2xi32>) -> tensor<!tf_type.variant>
  return
}

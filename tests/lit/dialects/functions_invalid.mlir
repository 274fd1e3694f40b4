// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{has a block that does not end in a terminator}}
func.func @ends_in_an_unknown_op(%a: tensor<f32>) -> tensor<f32> {
  %0 = "tf.Mystery"(%a) : (tensor<f32>) -> tensor<f32>
}

// -----

func.func @another_dialect_returns(%a: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{expects to return [tensor<f32>], but got [tensor<f32>, tensor<f32>]}}
  stablehlo.return %a, %a : tensor<f32>, tensor<f32>
}

// -----

// expected-error @below {{expects 1 res_attrs, but has 0}}
"func.func"() <{sym_name = "f", function_type = (f32) -> f32, res_attrs = []}> ({
^bb0(%a: f32):
  return %a : f32
}) : () -> ()

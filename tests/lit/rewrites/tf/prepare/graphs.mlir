// RUN: xhlo-opt %s --split-input-file --verify-diagnostics --tf-executor-graph-pruning --tf-executor-to-functional-conversion --check-rewrites | FileCheck %s

// Data and control edges give the order. What the fetch does not need goes.
// CHECK-LABEL: func.func @out_of_order
// CHECK-NEXT: %0 = "tf.Neg"(%arg0)
// CHECK-NEXT: "tf.Second"
// CHECK-NEXT: "tf.Third"
// CHECK-NEXT: %1 = "tf.Abs"(%0)
// CHECK-NEXT: return %1
// expected-warning @+2 {{could not check pass tf-executor-graph-pruning: 'tf.Second'}}
// expected-warning @+1 {{could not check pass tf-executor-to-functional-conversion: 'tf.Second'}}
func.func @out_of_order(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tf_executor.graph {
    %abs:2 = tf_executor.island(%third) wraps "tf.Abs"(%neg#0) : (tensor<2xf32>) -> tensor<2xf32>
    %third = tf_executor.island(%both) wraps "tf.Third"() : () -> ()
    %both = tf_executor.ControlTrigger %second, %neg#1
    %second = tf_executor.island(%neg#1) wraps "tf.Second"() : () -> ()
    %unused:2 = tf_executor.island wraps "tf.Placeholder"() : () -> tensor<2xf32>
    %neg:2 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    tf_executor.fetch %abs#0 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: func.func @values
// CHECK-NEXT: %0 = "tf.Neg"(%arg0)
// CHECK-NEXT: %1 = "tf.Sub"(%0, %arg1)
// CHECK-NEXT: return %1, %0
func.func @values(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0:2 = tf_executor.graph {
    %neg:2 = tf_executor.island wraps "tf.Neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
    %unused:2 = tf_executor.island wraps "tf.Abs"(%y) : (tensor<2xf32>) -> tensor<2xf32>
    %sub:2 = tf_executor.island wraps "tf.Sub"(%neg#0, %y) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    tf_executor.fetch %sub#0, %neg#0 : tensor<2xf32>, tensor<2xf32>
  }
  return %0#0, %0#1 : tensor<2xf32>, tensor<2xf32>
}

// -----

func.func @switch(%x: tensor<f32>, %p: tensor<i1>) -> tensor<f32> {
  %0 = tf_executor.graph {
    // expected-error @+1 {{is TensorFlow 1's control flow}}
    %way:3 = tf_executor.Switch %x, %p : tensor<f32>
    %merged:3 = tf_executor.Merge %way#0, %way#1 : tensor<f32>
    tf_executor.fetch %merged#0 : tensor<f32>
  }
  return %0 : tensor<f32>
}

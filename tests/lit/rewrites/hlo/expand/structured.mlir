// RUN: xhlo-opt %s --mhlo-expand-for-loops --check-rewrites | FileCheck %s

// CHECK-LABEL: @padded_convolution(
// CHECK-NEXT: mhlo.constant
// CHECK-NEXT: "mhlo.pad"{{.*}} -> tensor<1x11x2xf32>
// CHECK-NEXT: window = {pad = {{\[\[}}0, -1]]}
func.func @padded_convolution(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) -> tensor<1x8x4xf32> {
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1, padding = dense<[[2, -1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 2>}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x8x4xf32>
  return %r : tensor<1x8x4xf32>
}

// Negative padding only shifts subscripts.
// CHECK-LABEL: @cropped_convolution(
// CHECK-NEXT: mhlo.convolution(%arg0, %arg1)
// CHECK-NEXT: return
func.func @cropped_convolution(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>) -> tensor<1x2x4xf32> {
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1, padding = dense<[[-1, 0]]> : tensor<1x2xi64>}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>) -> tensor<1x2x4xf32>
  return %r : tensor<1x2x4xf32>
}

// CHECK-LABEL: @narrow_convolution(
// CHECK: mhlo.convolution{{.*}} -> tensor<1x3x4xf32>
// CHECK-NEXT: mhlo.convert
func.func @narrow_convolution(%a: tensor<1x5x2xbf16>, %b: tensor<3x2x4xbf16>) -> tensor<1x3x4xbf16> {
  %r = "mhlo.convolution"(%a, %b) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xbf16>, tensor<3x2x4xbf16>) -> tensor<1x3x4xbf16>
  return %r : tensor<1x3x4xbf16>
}

// The stride leaves one window, whatever small padding the checker draws.
// CHECK-LABEL: @padding_is_data(
// CHECK: "mhlo.pad"
// CHECK: "mhlo.dynamic_slice"{{.*}} -> tensor<1x3x2xf32>
// CHECK-NEXT: mhlo.convolution
func.func @padding_is_data(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>, %c: tensor<1x2xi32>) -> tensor<1x1x4xf32> {
  %r = "mhlo.dynamic_conv"(%a, %b, %c) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1, window_strides = array<i64: 40>}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>, tensor<1x2xi32>) -> tensor<1x1x4xf32>
  return %r : tensor<1x1x4xf32>
}

// CHECK-LABEL: @padded_pool(
// CHECK-NEXT: "mhlo.pad"(%arg0, %arg1)
// CHECK-NEXT: "mhlo.reduce_window"
func.func @padded_pool(%a: tensor<5xf32>, %b: tensor<f32>) -> tensor<5xf32> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<5xf32>, tensor<f32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// The windows are long, but share nothing.
// CHECK-LABEL: @plain_pool(
// CHECK-NEXT: "mhlo.reduce_window"(%arg0, %arg1)
func.func @plain_pool(%a: tensor<80xf32>, %b: tensor<f32>) -> tensor<2xf32> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 40>, window_strides = array<i64: 40>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<80xf32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @moving_sum(
// CHECK: mhlo.add{{.*}} : tensor<79xf32>
// CHECK: mhlo.add{{.*}} : tensor<49xf32>
// CHECK: "mhlo.reduce_window"{{.*}}window_dimensions = dense<1>
func.func @moving_sum(%a: tensor<80xf32>, %b: tensor<f32>) -> tensor<41xf32> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 40>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %s = mhlo.add %p, %q : tensor<f32>
    mhlo.return %s : tensor<f32>
  }) : (tensor<80xf32>, tensor<f32>) -> tensor<41xf32>
  return %r : tensor<41xf32>
}

// CHECK-LABEL: @log_sum_exp(
// CHECK: mhlo.log_plus_one{{.*}} : tensor<78xf32>
// CHECK: "mhlo.reduce_window"{{.*}}window_dimensions = dense<1>
func.func @log_sum_exp(%a: tensor<79xf32>, %b: tensor<f32>) -> tensor<40xf32> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 40>}> ({
  ^bb0(%p: tensor<f32>, %q: tensor<f32>):
    %high = mhlo.maximum %p, %q : tensor<f32>
    %gap = mhlo.subtract %p, %q : tensor<f32>
    %is_nan = mhlo.compare NE, %gap, %gap : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %sum = mhlo.add %p, %q : tensor<f32>
    %0 = mhlo.abs %gap : tensor<f32>
    %1 = mhlo.negate %0 : tensor<f32>
    %2 = mhlo.exponential %1 : tensor<f32>
    %3 = mhlo.log_plus_one %2 : tensor<f32>
    %4 = mhlo.add %high, %3 : tensor<f32>
    %5 = mhlo.select %is_nan, %sum, %4 : tensor<i1>, tensor<f32>
    mhlo.return %5 : tensor<f32>
  }) : (tensor<79xf32>, tensor<f32>) -> tensor<40xf32>
  return %r : tensor<40xf32>
}

// CHECK-LABEL: @not_associative(
// CHECK-NEXT: "mhlo.reduce_window"(%arg0, %arg1)
func.func @not_associative(%a: tensor<79xi32>, %b: tensor<i32>) -> tensor<40xi32> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 40>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %d = mhlo.subtract %p, %q : tensor<i32>
    mhlo.return %d : tensor<i32>
  }) : (tensor<79xi32>, tensor<i32>) -> tensor<40xi32>
  return %r : tensor<40xi32>
}

// CHECK-LABEL: @narrow_pool(
// CHECK-NEXT: "mhlo.reduce_window"(%arg0, %arg1)
// CHECK: mhlo.add{{.*}} : tensor<f32>
// CHECK: mhlo.convert
func.func @narrow_pool(%a: tensor<5xf16>, %b: tensor<f16>) -> tensor<4xf16> {
  %r = "mhlo.reduce_window"(%a, %b) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<f16>, %q: tensor<f16>):
    %s = mhlo.add %p, %q : tensor<f16>
    mhlo.return %s : tensor<f16>
  }) : (tensor<5xf16>, tensor<f16>) -> tensor<4xf16>
  return %r : tensor<4xf16>
}

// CHECK-LABEL: @narrow_select_and_scatter(
// CHECK-NEXT: "mhlo.select_and_scatter"
// CHECK: mhlo.add{{.*}} : tensor<f32>
// CHECK: mhlo.convert
func.func @narrow_select_and_scatter(%a: tensor<5xf16>, %b: tensor<4xf16>, %c: tensor<f16>) -> tensor<5xf16> {
  %r = "mhlo.select_and_scatter"(%a, %b, %c) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<f16>, %q: tensor<f16>):
    %s = mhlo.compare GE, %p, %q : (tensor<f16>, tensor<f16>) -> tensor<i1>
    mhlo.return %s : tensor<i1>
  }, {
  ^bb0(%p: tensor<f16>, %q: tensor<f16>):
    %s = mhlo.add %p, %q : tensor<f16>
    mhlo.return %s : tensor<f16>
  }) : (tensor<5xf16>, tensor<4xf16>, tensor<f16>) -> tensor<5xf16>
  return %r : tensor<5xf16>
}

// CHECK-LABEL: @independent(
// CHECK-NEXT: mhlo.reduce(%arg0 init: %arg2) applies mhlo.add
// CHECK-NEXT: mhlo.reduce(%arg1 init: %arg3) applies mhlo.maximum
func.func @independent(%a: tensor<5xf32>, %b: tensor<5xi32>, %c: tensor<f32>, %d: tensor<i32>) -> (tensor<f32>, tensor<i32>) {
  %r:2 = "mhlo.reduce"(%a, %b, %c, %d) <{dimensions = array<i64: 0>}> ({
  ^bb0(%p: tensor<f32>, %i: tensor<i32>, %q: tensor<f32>, %j: tensor<i32>):
    %s = mhlo.add %p, %q : tensor<f32>
    %t = mhlo.maximum %i, %j : tensor<i32>
    mhlo.return %s, %t : tensor<f32>, tensor<i32>
  }) : (tensor<5xf32>, tensor<5xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
  return %r#0, %r#1 : tensor<f32>, tensor<i32>
}

// CHECK-LABEL: @long_argmax(
// CHECK: mhlo.reduce{{.*}} -> (tensor<2x3xf32>, tensor<2x3xi32>)
// CHECK: mhlo.reduce{{.*}} -> (tensor<2xf32>, tensor<2xi32>)
func.func @long_argmax(%a: tensor<40x2xf32>, %b: tensor<40x2xi32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %c = mhlo.constant dense<0xFF800000> : tensor<f32>
  %d = mhlo.constant dense<0> : tensor<i32>
  %r:2 = "mhlo.reduce"(%a, %b, %c, %d) <{dimensions = array<i64: 0>}> ({
  ^bb0(%p: tensor<f32>, %i: tensor<i32>, %q: tensor<f32>, %j: tensor<i32>):
    %w = mhlo.compare GT, %q, %p : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %s = mhlo.select %w, %q, %p : tensor<i1>, tensor<f32>
    %t = mhlo.select %w, %j, %i : tensor<i1>, tensor<i32>
    mhlo.return %s, %t : tensor<f32>, tensor<i32>
  }) : (tensor<40x2xf32>, tensor<40x2xi32>, tensor<f32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
  return %r#0, %r#1 : tensor<2xf32>, tensor<2xi32>
}

// CHECK-LABEL: @short_argmax(
// CHECK-NEXT: mhlo.reduce(%arg0 init: %arg2), (%arg1 init: %arg3)
func.func @short_argmax(%a: tensor<5xf32>, %b: tensor<5xi32>, %c: tensor<f32>, %d: tensor<i32>) -> (tensor<f32>, tensor<i32>) {
  %r:2 = "mhlo.reduce"(%a, %b, %c, %d) <{dimensions = array<i64: 0>}> ({
  ^bb0(%p: tensor<f32>, %i: tensor<i32>, %q: tensor<f32>, %j: tensor<i32>):
    %w = mhlo.compare GT, %q, %p : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %s = mhlo.select %w, %q, %p : tensor<i1>, tensor<f32>
    %t = mhlo.select %w, %j, %i : tensor<i1>, tensor<i32>
    mhlo.return %s, %t : tensor<f32>, tensor<i32>
  }) : (tensor<5xf32>, tensor<5xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
  return %r#0, %r#1 : tensor<f32>, tensor<i32>
}

// CHECK-LABEL: @top_k(
// CHECK: "mhlo.sort"
// CHECK: mhlo.compare GT{{.*}}TOTALORDER
// CHECK: "mhlo.slice"
func.func @top_k(%a: tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi32>) {
  %r:2 = "mhlo.topk"(%a) <{k = 3}>
    : (tensor<2x5xf32>) -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %r#0, %r#1 : tensor<2x3xf32>, tensor<2x3xi32>
}

// CHECK-LABEL: @inference(
// CHECK-NOT: batch_norm
// CHECK: mhlo.sqrt
// CHECK-NOT: batch_norm
func.func @inference(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = "mhlo.batch_norm_inference"(%a, %b, %c, %d, %e) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @training(
// CHECK: mhlo.convert
// CHECK: mhlo.reduce{{.*}} -> tensor<3xf32>
// CHECK-NOT: batch_norm
func.func @training(%a: tensor<4x3xbf16>, %b: tensor<3xbf16>, %c: tensor<3xbf16>) -> (tensor<4x3xbf16>, tensor<3xbf16>, tensor<3xbf16>) {
  %r:3 = "mhlo.batch_norm_training"(%a, %b, %c) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<4x3xbf16>, tensor<3xbf16>, tensor<3xbf16>) -> (tensor<4x3xbf16>, tensor<3xbf16>, tensor<3xbf16>)
  return %r#0, %r#1, %r#2 : tensor<4x3xbf16>, tensor<3xbf16>, tensor<3xbf16>
}

// CHECK-LABEL: @gradient(
// CHECK: mhlo.reduce
// CHECK: mhlo.reduce
// CHECK-NOT: batch_norm
func.func @gradient(%a: tensor<4x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<4x3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %r:3 = "mhlo.batch_norm_grad"(%a, %b, %c, %d, %e) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %r#0, %r#1, %r#2 : tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @unknown_top_k(
// CHECK-NEXT: mhlo.topk
func.func @unknown_top_k(%a: tensor<*xf32>) -> (tensor<3xf32>, tensor<3xi32>) {
  %r:2 = "mhlo.topk"(%a) <{k = 3}>
    : (tensor<*xf32>) -> (tensor<3xf32>, tensor<3xi32>)
  return %r#0, %r#1 : tensor<3xf32>, tensor<3xi32>
}

// CHECK-LABEL: @unknown_inference(
// CHECK-NEXT: "mhlo.batch_norm_inference"
func.func @unknown_inference(%a: tensor<?x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<3xf32>) -> tensor<?x3xf32> {
  %r = "mhlo.batch_norm_inference"(%a, %b, %c, %d, %e) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<?x3xf32>
  return %r : tensor<?x3xf32>
}

// CHECK-LABEL: @unknown_padding(
// CHECK-NEXT: "mhlo.dynamic_conv"
func.func @unknown_padding(%a: tensor<1x5x2xf32>, %b: tensor<3x2x4xf32>, %c: tensor<1x2xi32>) -> tensor<1x?x4xf32> {
  %r = "mhlo.dynamic_conv"(%a, %b, %c) <{dimension_numbers = #mhlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1}>
    : (tensor<1x5x2xf32>, tensor<3x2x4xf32>, tensor<1x2xi32>) -> tensor<1x?x4xf32>
  return %r : tensor<1x?x4xf32>
}

// The means divide by the number of samples.
// CHECK-LABEL: @unknown_batch(
// CHECK-NEXT: "mhlo.batch_norm_training"
// CHECK-NEXT: "mhlo.batch_norm_grad"
func.func @unknown_batch(%a: tensor<?x3xf32>, %b: tensor<3xf32>) -> tensor<?x3xf32> {
  %r:3 = "mhlo.batch_norm_training"(%a, %b, %b) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>)
  %g:3 = "mhlo.batch_norm_grad"(%a, %b, %r#1, %r#2, %r#0) <{epsilon = 0.5 : f32, feature_index = 1}>
    : (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %g#0 : tensor<?x3xf32>
}

// A diagonal is picked out by iotas, which need the sizes.
// CHECK-LABEL: @diagonal_of_unknown_size
// CHECK-NEXT: unary_einsum
func.func @diagonal_of_unknown_size(%x: tensor<?x?xf32>) -> tensor<?xf32> {
  %0 = mhlo.unary_einsum %x, config = "aa->a" : (tensor<?x?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

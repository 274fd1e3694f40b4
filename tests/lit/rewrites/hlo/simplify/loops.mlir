// RUN: xhlo-opt %s --mhlo-simplify --check-rewrites | FileCheck %s
// RUN: xhlo-opt %s --mhlo-simplify --fast-math --check-rewrites | FileCheck %s --check-prefix=FAST

// CHECK-LABEL: @map(
// CHECK-NEXT: %0 = mhlo.sine %arg0
// CHECK-NEXT: return %0
func.func @map(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b = mhlo.sine %a : tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @in_place_backwards(
// CHECK-NEXT: %0 = mhlo.sine %arg0
// CHECK-NEXT: return %0
func.func @in_place_backwards(%init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<19> : tensor<i32>
  %step = mhlo.constant dense<-1> : tensor<i32>
  %stop = mhlo.constant dense<0> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare GE, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%y, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b = mhlo.sine %a : tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// The last five trips all write the last element.
// CHECK-LABEL: @clamped(
// CHECK-NOT: mhlo.while
// CHECK: return
func.func @clamped(%x: tensor<24xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<24> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<24xf32>, tensor<i32>) -> tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %a, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @products(
// CHECK-NOT: mhlo.while
// CHECK: mhlo.dot_general
// CHECK-NOT: mhlo.while
func.func @products(%x: tensor<2x20x3xf32>, %w: tensor<3x4xf32>, %init: tensor<20x2x4xf32>) -> tensor<20x2x4xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20x2x4xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %start, %i, %start) <{slice_sizes = dense<[2, 1, 3]> : tensor<3xi64>}> : (tensor<2x20x3xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<2x1x3xf32>
    %b = mhlo.reshape %a : (tensor<2x1x3xf32>) -> tensor<2x3xf32>
    %c = "mhlo.dot"(%b, %w) : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
    %d = mhlo.reshape %c : (tensor<2x4xf32>) -> tensor<1x2x4xf32>
    %y1 = mhlo.dynamic_update_slice %y, %d, %i, %start, %start : (tensor<20x2x4xf32>, tensor<1x2x4xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<20x2x4xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20x2x4xf32>
  }
  return %r#1 : tensor<20x2x4xf32>
}

// CHECK-LABEL: @diagonal(
// CHECK-NOT: mhlo.while
// CHECK: return
func.func @diagonal(%x: tensor<20x20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i, %i) <{slice_sizes = dense<[1, 1]> : tensor<2xi64>}> : (tensor<20x20xf32>, tensor<i32>, tensor<i32>) -> tensor<1x1xf32>
    %b = mhlo.reshape %a : (tensor<1x1xf32>) -> tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// An update moves a bad index inside, where a scatter would drop it.
// CHECK-LABEL: @histogram(
// CHECK-NOT: mhlo.while
// CHECK: mhlo.clamp
// CHECK: mhlo.scatter
// CHECK-NOT: mhlo.while
func.func @histogram(%at: tensor<20xi32>, %x: tensor<20xi32>, %init: tensor<20xi32>) -> tensor<20xi32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xi32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%at, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xi32>, tensor<i32>) -> tensor<1xi32>
    %k = mhlo.reshape %a : (tensor<1xi32>) -> tensor<i32>
    %b = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xi32>, tensor<i32>) -> tensor<1xi32>
    %c = "mhlo.dynamic_slice"(%y, %k) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xi32>, tensor<i32>) -> tensor<1xi32>
    %d = mhlo.add %c, %b : tensor<1xi32>
    %y1 = mhlo.dynamic_update_slice %y, %d, %k : (tensor<20xi32>, tensor<1xi32>, tensor<i32>) -> tensor<20xi32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xi32>
  }
  return %r#1 : tensor<20xi32>
}

// A scatter would leave open which of two writes to one place wins.
// CHECK-LABEL: @last_write_wins(
// CHECK: mhlo.while
func.func @last_write_wins(%at: tensor<20xi32>, %x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%at, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xi32>, tensor<i32>) -> tensor<1xi32>
    %k = mhlo.reshape %a : (tensor<1xi32>) -> tensor<i32>
    %b = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %k : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// The last two indices are clamped to one place.
// CHECK-LABEL: @table_of_indices(
// CHECK-NOT: mhlo.while
// CHECK: return
func.func @table_of_indices(%x: tensor<4xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<4> : tensor<i32>
  %table = mhlo.constant dense<[7, 2, 30, 19]> : tensor<4xi32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%table, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<4xi32>, tensor<i32>) -> tensor<1xi32>
    %k = mhlo.reshape %a : (tensor<1xi32>) -> tensor<i32>
    %b = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<4xf32>, tensor<i32>) -> tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %k : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @recurrence(
// CHECK: mhlo.while
func.func @recurrence(%init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<19> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%y, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b = mhlo.sine %a : tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %i1 : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @float_sum(
// CHECK: mhlo.sine %arg0
// CHECK: mhlo.while
// FAST-LABEL: @float_sum(
// FAST-NOT: mhlo.while
// FAST: mhlo.reduce
// FAST-LABEL: @counted_at_run_time(
func.func @float_sum(%x: tensor<20xf32>, %init: tensor<1xf32>) -> tensor<1xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<1xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b = mhlo.sine %a : tensor<1xf32>
    %y1 = mhlo.add %y, %b : tensor<1xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<1xf32>
  }
  return %r#1 : tensor<1xf32>
}

// A negative limit means no trips.
// CHECK-LABEL: @counted_at_run_time(
// CHECK: mhlo.maximum
// CHECK-NOT: mhlo.while
// CHECK: mhlo.multiply
// CHECK-NOT: mhlo.while
func.func @counted_at_run_time(%n: tensor<i32>, %x: tensor<20xi32>, %init: tensor<20xi32>) -> tensor<20xi32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xi32>
  cond {
    %go = mhlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %y1 = mhlo.add %y, %x : tensor<20xi32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xi32>
  }
  return %r#1 : tensor<20xi32>
}

// CHECK-LABEL: @perhaps_never(
// CHECK-NOT: mhlo.while
// CHECK: mhlo.if
// CHECK-NOT: mhlo.while
func.func @perhaps_never(%n: tensor<i32>, %x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %y1 = mhlo.sine %x : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @no_trips(
// CHECK-NEXT: return %arg1
func.func @no_trips(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<-3> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %y1 = mhlo.sine %y : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @short(
// CHECK-NEXT: %0 = mhlo.sine %arg1
// CHECK-NEXT: %1 = mhlo.sine %0
// CHECK-NEXT: return %1
func.func @short(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<2> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %y1 = mhlo.sine %y : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// The counter passes 127 without meeting it, and goes round again.
// CHECK-LABEL: @wraps_around(
// CHECK: mhlo.while
func.func @wraps_around(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<124> : tensor<i8>
  %step = mhlo.constant dense<5> : tensor<i8>
  %stop = mhlo.constant dense<127> : tensor<i8>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i8>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i8>, tensor<i8>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i8>
    %y1 = mhlo.sine %y : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i8>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @too_much_memory(
// CHECK: mhlo.while
func.func @too_much_memory(%x: tensor<20x256xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %low = mhlo.constant dense<0.0> : tensor<f32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i, %start) <{slice_sizes = dense<[1, 256]> : tensor<2xi64>}> : (tensor<20x256xf32>, tensor<i32>, tensor<i32>) -> tensor<1x256xf32>
    %b = "mhlo.dot_general"(%a, %a) <{dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>}> : (tensor<1x256xf32>, tensor<1x256xf32>) -> tensor<256x256xf32>
    %c = mhlo.reduce(%b init: %low) applies mhlo.maximum across dimensions = [0, 1] : (tensor<256x256xf32>, tensor<f32>) -> tensor<f32>
    %d = mhlo.reshape %c : (tensor<f32>) -> tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %d, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @barrier(
// CHECK: mhlo.while
// CHECK: mhlo.optimization_barrier
func.func @barrier(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b = mhlo.optimization_barrier %a : tensor<1xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @invariant(
// CHECK: mhlo.sine
// CHECK: mhlo.while
// CHECK: mhlo.optimization_barrier
func.func @invariant(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = mhlo.sine %x : tensor<20xf32>
    %b = mhlo.optimization_barrier %a : tensor<20xf32>
    %y1 = mhlo.atan2 %y, %b : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @dead_and_twin_state(
// CHECK: %[[R:.*]]:2 = mhlo.while
// CHECK: return %[[R]]#1, %[[R]]#1
func.func @dead_and_twin_state(%x: tensor<20xf32>, %init: tensor<20xf32>) -> (tensor<20xf32>, tensor<20xf32>) {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:4 = mhlo.while(%i = %start, %y = %init, %z = %init, %dead = %x) : tensor<i32>, tensor<20xf32>, tensor<20xf32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %y1 = mhlo.atan2 %z, %y : tensor<20xf32>
    %dead1 = mhlo.add %dead, %y : tensor<20xf32>
    mhlo.return %i1, %y1, %y1, %dead1 : tensor<i32>, tensor<20xf32>, tensor<20xf32>, tensor<20xf32>
  }
  return %r#1, %r#2 : tensor<20xf32>, tensor<20xf32>
}

// CHECK-LABEL: @second_counter(
// CHECK: %[[R:.*]]:2 = mhlo.while
// CHECK: return %[[R]]#1, %[[R]]#0
func.func @second_counter(%n: tensor<i32>, %x: tensor<20xf32>, %init: tensor<1xf32>) -> (tensor<1xf32>, tensor<i32>) {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %r:3 = mhlo.while(%i = %start, %y = %init, %j = %start) : tensor<i32>, tensor<1xf32>, tensor<i32>
  cond {
    %go = mhlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %j) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %y1 = mhlo.atan2 %y, %a : tensor<1xf32>
    %j1 = mhlo.add %j, %step : tensor<i32>
    mhlo.return %i1, %y1, %j1 : tensor<i32>, tensor<1xf32>, tensor<i32>
  }
  return %r#1, %r#2 : tensor<1xf32>, tensor<i32>
}

// CHECK-LABEL: @index_that_is_never_negative(
// CHECK: mhlo.while
// CHECK-NOT: mhlo.select
func.func @index_that_is_never_negative(%x: tensor<20xf32>, %init: tensor<1xf32>) -> tensor<1xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<1xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %below = mhlo.compare LT, %i, %start : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %from_end = mhlo.add %i, %stop : tensor<i32>
    %k = mhlo.select %below, %from_end, %i : tensor<i1>, tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %k) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %y1 = mhlo.atan2 %y, %a : tensor<1xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<1xf32>
  }
  return %r#1 : tensor<1xf32>
}

// CHECK-LABEL: @mostly_zero_terms(
// CHECK: mhlo.while
// CHECK: mhlo.add {{.*}} : tensor<2xf32>
func.func @mostly_zero_terms(%x: tensor<2xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<19> : tensor<i32>
  %zeros = mhlo.constant dense<0.0> : tensor<20xf32>
  %r:2 = mhlo.while(%i = %start, %y = %zeros) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = mhlo.dynamic_update_slice %zeros, %x, %i : (tensor<20xf32>, tensor<2xf32>, tensor<i32>) -> tensor<20xf32>
    %y1 = mhlo.add %y, %a : tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @one_window(
// CHECK: mhlo.while({{.*}}) : tensor<i32>, tensor<2xf32>
func.func @one_window(%at: tensor<i32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%y, %at) <{slice_sizes = dense<[2]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<2xf32>
    %b = mhlo.sine %a : tensor<2xf32>
    %y1 = mhlo.dynamic_update_slice %y, %b, %at : (tensor<20xf32>, tensor<2xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

// CHECK-LABEL: @inner_loop(
// CHECK: mhlo.while({{.*}}) : tensor<i32>, tensor<20x1xf32>
// CHECK-NOT: mhlo.while
func.func @inner_loop(%x: tensor<20xf32>, %init: tensor<20xf32>) -> tensor<20xf32> {
  %start = mhlo.constant dense<0> : tensor<i32>
  %step = mhlo.constant dense<1> : tensor<i32>
  %stop = mhlo.constant dense<20> : tensor<i32>
  %r:2 = mhlo.while(%i = %start, %y = %init) : tensor<i32>, tensor<20xf32>
  cond {
    %go = mhlo.compare LT, %i, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
    mhlo.return %go : tensor<i1>
  } do {
    %i1 = mhlo.add %i, %step : tensor<i32>
    %a = "mhlo.dynamic_slice"(%x, %i) <{slice_sizes = dense<[1]> : tensor<1xi64>}> : (tensor<20xf32>, tensor<i32>) -> tensor<1xf32>
    %b:2 = mhlo.while(%j = %start, %z = %a) : tensor<i32>, tensor<1xf32>
    cond {
      %on = mhlo.compare LT, %j, %stop : (tensor<i32>, tensor<i32>) -> tensor<i1>
      mhlo.return %on : tensor<i1>
    } do {
      %j1 = mhlo.add %j, %step : tensor<i32>
      %z1 = mhlo.sine %z : tensor<1xf32>
      mhlo.return %j1, %z1 : tensor<i32>, tensor<1xf32>
    }
    %y1 = mhlo.dynamic_update_slice %y, %b#1, %i : (tensor<20xf32>, tensor<1xf32>, tensor<i32>) -> tensor<20xf32>
    mhlo.return %i1, %y1 : tensor<i32>, tensor<20xf32>
  }
  return %r#1 : tensor<20xf32>
}

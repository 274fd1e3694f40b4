// RUN: xhlo-opt %s --split-input-file --convert-loop-to-scf | FileCheck %s
// What it prints reads back, and converting that changes nothing.
// RUN: xhlo-opt %s --split-input-file --convert-loop-to-scf --mlir-print-op-generic | xhlo-opt --split-input-file --convert-loop-to-scf | FileCheck %s

// CHECK-LABEL: @column_sums
// CHECK:      scf.for %[[I:.*]] = %c0 to %c3 step %c1 {
// CHECK-NEXT:   %[[START:.*]] = memref.load %[[R:.*]][%[[I]], %c0] : memref<3x1xf32>
// CHECK-NEXT:   %[[END:.*]] = scf.for %[[K:.*]] = %c0 to %c5 step %c1 iter_args(%[[OLD:.*]] = %[[START]]) -> (f32) {
// CHECK-NEXT:     %[[X:.*]] = memref.load %arg0[%[[K]], %[[I]]]
// CHECK-NEXT:     %[[NEW:.*]] = arith.addf %[[OLD]], %[[X]] : f32
// CHECK-NEXT:     scf.yield %[[NEW]] : f32
// CHECK-NEXT:   }
// CHECK-NEXT:   memref.store %[[END]], %[[R]][%[[I]], %c0]
// CHECK-NEXT: }
// CHECK-NEXT: return %[[R]]
func.func @column_sums(%a: memref<5x3xf32>) -> memref<3x1xf32> {
  %r = loop.alloc : memref<3x1xf32>
  loop.nest (%i < 3 vector 4 unroll 2, %j < 1) reduce (%k < 5) {
    %x = loop.load %a[%k, %i] : memref<5x3xf32>
    %old = loop.load %r[%i, %j] : memref<3x1xf32>
    %new = arith.addf %old, %x : f32
    loop.store %new, %r[%i, %j] : memref<3x1xf32>
  }
  loop.nest (%i < 3, %j < 0) {
    %x = arith.constant 1.0 : f32
    loop.store %x, %r[%i, %j] : memref<3x1xf32>
  }
  return %r : memref<3x1xf32>
}

// CHECK-LABEL: @long_sums
// CHECK:      arith.extf %{{.*}} : f32 to f64
// CHECK-NEXT: iter_args({{.*}}) -> (f64)
// CHECK:      arith.truncf %{{.*}} : f64 to f32
// CHECK:      %[[WIDE:.*]] = memref.alloc() : memref<3xf64>
// CHECK:      %[[NEW:.*]] = arith.addf %{{.*}} : f64
// CHECK-NEXT: memref.store %[[NEW]], %[[WIDE]]
// CHECK:      memref.dealloc %[[WIDE]]
func.func @long_sums(%a: memref<2000x3xf32>) -> memref<3xf32> {
  %r = loop.alloc : memref<3xf32>
  loop.nest (%i < 3) reduce (%k < 2000) {
    %x = loop.load %a[%k, %i] : memref<2000x3xf32>
    %old = loop.load %r[%i] : memref<3xf32>
    %new = arith.addf %old, %x : f32
    loop.store %new, %r[%i] : memref<3xf32>
  }
  loop.nest reduce (%k < 2000) parallel (%i < 3) {
    %x = loop.load %a[%k, %i] : memref<2000x3xf32>
    %old = loop.load %r[%i] : memref<3xf32>
    %new = arith.addf %old, %x : f32
    loop.store %new, %r[%i] : memref<3xf32>
  }
  return %r : memref<3xf32>
}

// CHECK-LABEL: @masked
// CHECK:      arith.divui %{{.*}}, %c2 : index
// CHECK:      scf.if %{{.*}} {
// CHECK:        %[[REST:.*]] = arith.remsi %{{.*}}, %c4 : index
// CHECK-NEXT:   %[[NEGATIVE:.*]] = arith.cmpi slt, %[[REST]], %c0 : index
// CHECK-NEXT:   %[[RAISED:.*]] = arith.addi %[[REST]], %c4 : index
// CHECK-NEXT:   %[[AT:.*]] = arith.select %[[NEGATIVE]], %[[RAISED]], %[[REST]] : index
// CHECK-NEXT:   memref.store %{{.*}}[%[[AT]]]
func.func @masked(%a: memref<4xi1>) -> memref<4xi1> {
  %r = loop.alloc : memref<4xi1>
  loop.nest reduce (%i < 8) {
    %x = loop.load %a[%i floordiv 2] : memref<4xi1>
    loop.store %x, %r[(%i - 3) mod 4] if %x : memref<4xi1>
  }
  return %r : memref<4xi1>
}

// CHECK-LABEL: @control
// CHECK:      %[[PASSED:.*]]:2 = scf.while () : () -> (memref<f32>, index) {
// CHECK:        scf.condition(%{{.*}}) %{{.*}}, %{{.*}} : memref<f32>, index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%[[SCRATCH:.*]]: memref<f32>, %[[N:.*]]: index):
// CHECK-NEXT:   %[[CLAMPED:.*]] = arith.minui %[[N]], %c2
// CHECK-NEXT:   scf.index_switch %[[CLAMPED]]
// CHECK:        case 1 {
// CHECK:        default {
// CHECK:        memref.dealloc %[[SCRATCH]]
// CHECK-NEXT:   %[[FIRST:.*]] = arith.cmpi eq, %[[N]], %c0
// CHECK-NEXT:   scf.if %[[FIRST]] {
// CHECK:      memref.dealloc %[[PASSED]]#0
func.func @control(%go: memref<i1>, %which: memref<index>) {
  loop.while {
    %scratch = loop.alloc : memref<f32>
    %n = loop.load %which[] : memref<index>
    %flag = loop.load %go[] : memref<i1>
    loop.condition %flag
    loop.case %n {}, {
      %x = arith.constant 1.0 : f32
      loop.store %x, %scratch[] : memref<f32>
    }, {}
    loop.case %n {}, {}
  }
  return
}

// -----

// CHECK:      module attributes {mhlo.num_replicas = 1 : i32} {
// CHECK-NEXT: "memref.global"() <{constant, initial_value = dense<[-1, 2]> : tensor<2xi8>, sym_name = "__constant_2xi8_1"
// CHECK-NEXT: func.func private @xhlo_filter(memref<2xi8>, memref<2x3xf32>)
// CHECK-SAME:   llvm.emit_c_interface, xhlo.options = {mode = "low"}, xhlo.routine = "filter", xhlo.signature = (memref<2xui8>) -> memref<2x3xf32>
// CHECK-NEXT: func.func @__constant_2xi8(%arg0: memref<2xi8> {jax.name = "x"}) -> (memref<2xi8>, memref<2xi8>)
// CHECK-SAME:   xhlo.signature = (memref<2xui8>) -> (memref<2xui8>, memref<2xui8>)
// CHECK-NEXT:   %[[FIRST:.*]] = memref.get_global @__constant_2xi8_1
// CHECK-NEXT:   %[[SECOND:.*]] = memref.get_global @__constant_2xi8_1
// CHECK-NEXT:   %[[FLAT:.*]] = memref.alloc() : memref<6xf32>
// CHECK-NEXT:   %[[VIEW:.*]] = memref.reinterpret_cast %[[FLAT]] to offset: [0], sizes: [2, 3], strides: [3, 1]
// CHECK-NEXT:   call @xhlo_filter(%[[FIRST]], %[[VIEW]])
// CHECK-NEXT:   call @xhlo_filter(%arg0, %[[VIEW]])
// CHECK-NEXT:   memref.dealloc %[[FLAT]]
// CHECK-NEXT:   %[[A:.*]] = memref.alloc()
// CHECK-NEXT:   "memref.copy"(%arg0, %[[A]])
// CHECK-NEXT:   %[[B:.*]] = memref.alloc()
// CHECK-NEXT:   "memref.copy"(%[[SECOND]], %[[B]])
// CHECK-NEXT:   return %[[A]], %[[B]]
module attributes {mhlo.num_replicas = 1 : i32, mhlo.note = [#foreign.note<1>]} {
  sdy.mesh @mesh = <["x"=1]>
  func.func @__constant_2xi8(%x: memref<2xui8> {jax.name = "x", sdy.sharding = #sdy.sharding<@mesh, [{}]>})
      -> (memref<2xui8>, memref<2xui8>) {
    %first = loop.constant dense<[255, 2]> : tensor<2xui8>
    %second = loop.constant dense<[255, 2]> : tensor<2xui8>
    %flat = loop.alloc : memref<6xf32>
    %view = loop.view %flat : memref<6xf32> to memref<2x3xf32>
    loop.library "filter" ins(%first : memref<2xui8>) outs(%view : memref<2x3xf32>) {mode = "low"}
    loop.library "filter" ins(%x : memref<2xui8>) outs(%view : memref<2x3xf32>) {mode = "low"}
    return %x, %second : memref<2xui8>, memref<2xui8>
  }
}

// RUN: xhlo-opt %s --loop-detect-contractions 2>&1 >/dev/null | filecheck %s

// Any order of loops and subscripts, and a batch axis.
func.func @batched(%a: memref<2x7x5xf32>, %b: memref<3x2x7xf32>, %c: memref<5x3x2xf32>) {
  // CHECK: loops.mlir:6:3: remark: contraction: B = (n), I = (i), J = (j), P = (k)
  affine.for %k = 0 to 7 {
    affine.for %j = 0 to 3 {
      affine.for %n = 0 to 2 {
        affine.for %i = 0 to 5 {
          %x = affine.load %a[%n, %k, %i] : memref<2x7x5xf32>
          %y = affine.load %b[%j, %n, %k] : memref<3x2x7xf32>
          %old = affine.load %c[%i, %j, %n] : memref<5x3x2xf32>
          %product = arith.mulf %x, %y : f32
          %new = arith.addf %product, %old : f32
          affine.store %new, %c[%i, %j, %n] : memref<5x3x2xf32>
        }
      }
    }
  }
  return
}

// Sizes that are not constant, a scale, and a fused multiply-add.
func.func @matrix_vector(%a: memref<?x?xf64>, %v: memref<?xf64>, %y: memref<?xf64>, %m: index, %alpha: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK-NEXT: remark: contraction: B = (), I = (i), J = (), P = (k)
  scf.for %i = %c0 to %m step %c1 {
    scf.for %k = %c0 to %m step %c1 {
      %x = memref.load %a[%k, %i] : memref<?x?xf64>
      %scaled = arith.mulf %alpha, %x : f64
      %w = memref.load %v[%k] : memref<?xf64>
      %old = memref.load %y[%i] : memref<?xf64>
      %new = math.fma %scaled, %w, %old : f64
      memref.store %new, %y[%i] : memref<?xf64>
    }
  }
  return
}

func.func @filter(%x: memref<12xi32>, %w: memref<3xi32>, %y: memref<10xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // CHECK-NEXT: remark: convolution: B = (), I = (i), J = (), P = (k)
  affine.for %i = 0 to 10 {
    scf.for %k = %c0 to %c3 step %c1 {
      %at = arith.addi %i, %k : index
      %a = memref.load %x[%at] : memref<12xi32>
      %b = memref.load %w[%k] : memref<3xi32>
      %old = memref.load %y[%i] : memref<10xi32>
      %product = arith.muli %a, %b : i32
      %new = arith.addi %old, %product : i32
      memref.store %new, %y[%i] : memref<10xi32>
    }
  }
  return
}

func.func @look_alikes(%a: memref<4x4xf32>, %c: memref<4x4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %alias = "memref.cast"(%c) : (memref<4x4xf32>) -> memref<?x4xf32>
  // CHECK-NEXT: not a contraction: it combines arith.addf with arith.minimumf, which is no sum of products
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 4 {
        %x = affine.load %a[%i, %k] : memref<4x4xf32>
        %y = affine.load %a[%k, %j] : memref<4x4xf32>
        %old = affine.load %c[%i, %j] : memref<4x4xf32>
        %path = arith.addf %x, %y : f32
        %new = arith.minimumf %old, %path : f32
        affine.store %new, %c[%i, %j] : memref<4x4xf32>
      }
    }
  }
  // CHECK-NEXT: not a contraction: an operand is in the same buffer as the result
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 4 {
        %x = affine.load %a[%i, %k] : memref<4x4xf32>
        %y = affine.load %alias[%k, %j] : memref<?x4xf32>
        %old = affine.load %c[%i, %j] : memref<4x4xf32>
        %product = arith.mulf %x, %y : f32
        %new = arith.addf %old, %product : f32
        affine.store %new, %c[%i, %j] : memref<4x4xf32>
      }
    }
  }
  // CHECK-NEXT: not a contraction: a loop's bounds depend on another loop
  affine.for %i = 0 to 4 {
    scf.for %k = %c0 to %i step %c1 {
      %x = memref.load %a[%i, %k] : memref<4x4xf32>
      memref.store %x, %c[%i, %k] : memref<4x4xf32>
    }
  }
  // The loops inside an imperfect one are still read.
  // CHECK-NEXT: not a contraction: the nest is not perfect
  // CHECK-NEXT: remark: contraction: B = (), I = (), J = (), P = (k)
  affine.for %i = 0 to 4 {
    %zero = arith.constant 0.0 : f32
    affine.store %zero, %c[%i, 0] : memref<4x4xf32>
    affine.for %k = 0 to 4 {
      %x = affine.load %a[%i, %k] : memref<4x4xf32>
      %old = affine.load %c[%i, 0] : memref<4x4xf32>
      %product = arith.mulf %x, %x : f32
      %new = arith.addf %old, %product : f32
      affine.store %new, %c[%i, 0] : memref<4x4xf32>
    }
  }
  return
}

func.func @unreadable(%a: memref<4xf32>, %at: memref<4xindex>, %zero: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK-NEXT: not a contraction: it carries values from one iteration to the next
  %sum = scf.for %i = %c0 to %c1 step %c1 iter_args(%old = %zero) -> (f32) {
    scf.yield %old : f32
  }
  // CHECK-NEXT: not a contraction: a subscript or a bound is not affine
  affine.for %i = 0 to 4 {
    %j = affine.load %at[%i] : memref<4xindex>
    memref.store %zero, %a[%j] : memref<4xf32>
  }
  // CHECK-NEXT: not a contraction: a buffer is made inside the nest
  affine.for %i = 0 to 4 {
    %own = memref.alloca() : memref<4xf32>
    affine.store %zero, %own[%i] : memref<4xf32>
  }
  // CHECK-NEXT: not a contraction: it has 0 stores, not one
  affine.for %i = 3 to 0 {
  }
  // CHECK-NEXT: not a contraction: it does not accumulate
  affine.for %i = 3 to 0 {
    affine.store %zero, %a[%i] : memref<4xf32>
  }
  return
}

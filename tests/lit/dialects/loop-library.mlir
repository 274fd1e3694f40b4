// RUN: xhlo-opt %s --split-input-file --verify-diagnostics

func.func @main(%in0: memref<4xcomplex<f32>>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{does not fit routine "fft": expects result type tensor<4xcomplex<f32>>, but has tensor<4xf32>}}
  loop.library "fft" ins(%in0 : memref<4xcomplex<f32>>) outs(%out0 : memref<4xf32>) {type = "FFT", length = [4]}
  return
}

// -----

func.func @main(%in0: memref<4xcomplex<f32>>) {
  %out0 = loop.alloc : memref<2x4xcomplex<f32>>
  // expected-error @+1 {{expects result type tensor<4xcomplex<f32>>, but has tensor<2x4xcomplex<f32>>}}
  loop.library "fft" ins(%in0 : memref<4xcomplex<f32>>) outs(%out0 : memref<2x4xcomplex<f32>>) {type = "FFT", length = [4]}
  return
}

// -----

func.func @main(%in0: memref<4xcomplex<f32>>) {
  %out0 = loop.alloc : memref<3xcomplex<f32>>
  // expected-error @+1 {{expects float elements, but got tensor<4xcomplex<f32>>}}
  loop.library "fft" ins(%in0 : memref<4xcomplex<f32>>) outs(%out0 : memref<3xcomplex<f32>>) {type = "RFFT", length = [4]}
  return
}

// -----

func.func @main(%in0: memref<4xcomplex<f32>>) {
  %out0 = loop.alloc : memref<4xcomplex<f32>>
  // expected-error @+1 {{'type' must be one of}}
  loop.library "fft" ins(%in0 : memref<4xcomplex<f32>>) outs(%out0 : memref<4xcomplex<f32>>) {type = "DCT", length = [4]}
  return
}

// -----

func.func @main(%in0: memref<4xcomplex<f32>>) {
  // expected-error @+1 {{expects 1 ins and 1 outs, but has 1 and 0}}
  loop.library "fft" ins(%in0 : memref<4xcomplex<f32>>) {type = "FFT", length = [4]}
  return
}

// -----

func.func @main(%in0: memref<2x2xf64>) {
  %out0 = loop.alloc : memref<2x2xi32>
  // expected-error @+1 {{expects result type tensor<2x2xf64>, but has tensor<2x2xi32>}}
  loop.library "cholesky" ins(%in0 : memref<2x2xf64>) outs(%out0 : memref<2x2xi32>) {lower = true}
  return
}

// -----

func.func @main(%in0: memref<f32>, %in1: memref<f32>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{'distribution' must be one of "UNIFORM", "NORMAL"}}
  loop.library "rng" ins(%in0, %in1 : memref<f32>, memref<f32>) outs(%out0 : memref<4xf32>)
  return
}

// -----

func.func @main(%in0: memref<f32>, %in1: memref<f32>) {
  %out0 = loop.alloc : memref<4xi8>
  // expected-error @+1 {{but has tensor<4xi8>}}
  loop.library "rng" ins(%in0, %in1 : memref<f32>, memref<f32>) outs(%out0 : memref<4xi8>) {distribution = "NORMAL"}
  return
}

// -----

func.func @main(%in0: memref<2xui64>) {
  %out0 = loop.alloc : memref<2xui64>
  %out1 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{'algorithm' must be one of}}
  loop.library "rng_bit_generator" ins(%in0 : memref<2xui64>) outs(%out0, %out1 : memref<2xui64>, memref<4xf32>) {algorithm = "THREEFRY"}
  return
}

// -----

func.func @main(%in0: memref<2xui64>) {
  %out0 = loop.alloc : memref<2xui32>
  %out1 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{expects result type tensor<2xui64>, but has tensor<2xui32>}}
  loop.library "rng_bit_generator" ins(%in0 : memref<2xui64>) outs(%out0, %out1 : memref<2xui32>, memref<4xf32>) {algorithm = "PHILOX"}
  return
}

// -----

func.func @main(%in0: memref<4xi32>, %in1: memref<4xf64>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{expects outs [memref<4xf64>], but got [memref<4xf32>]}}
  loop.library "sort" ins(%in0, %in1 : memref<4xi32>, memref<4xf64>) outs(%out0 : memref<4xf32>) {dimension = 0, descending = [false], total_order = [false]}
  return
}

// -----

func.func @main(%in0: memref<4xcomplex<f32>>, %in1: memref<4xf32>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{elements, but got memref<4xcomplex<f32>>}}
  loop.library "sort" ins(%in0, %in1 : memref<4xcomplex<f32>>, memref<4xf32>) outs(%out0 : memref<4xf32>) {dimension = 0, descending = [false], total_order = [false]}
  return
}

// -----

func.func @main(%in0: memref<4x1xi32>, %in1: memref<4x3xf32>) {
  %out0 = loop.alloc : memref<4x3xf32>
  // expected-error @+1 {{expects equal shapes}}
  loop.library "sort" ins(%in0, %in1 : memref<4x1xi32>, memref<4x3xf32>) outs(%out0 : memref<4x3xf32>) {dimension = 0, descending = [false], total_order = [false]}
  return
}

// -----

func.func @main(%in0: memref<4xi32>, %in1: memref<4xf32>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{dimension [-1] must be in the range [0, 1)}}
  loop.library "sort" ins(%in0, %in1 : memref<4xi32>, memref<4xf32>) outs(%out0 : memref<4xf32>) {dimension = -1, descending = [false], total_order = [false]}
  return
}

// -----

func.func @main(%in0: memref<4xi32>, %in1: memref<4xf32>) {
  %out0 = loop.alloc : memref<4xf32>
  // expected-error @+1 {{for one or more keys, but has 1 and 0}}
  loop.library "sort" ins(%in0, %in1 : memref<4xi32>, memref<4xf32>) outs(%out0 : memref<4xf32>) {dimension = 0, descending = [false], total_order = []}
  return
}

// -----

func.func @main(%in0: memref<2x2xcomplex<f32>>) {
  %out0 = loop.alloc : memref<2x2xf32>
  %out1 = loop.alloc : memref<i32>
  // expected-error @+1 {{expects result type tensor<2x2xcomplex<f32>>, but has tensor<2x2xf32>}}
  loop.library "lapack_cpotrf_ffi" ins(%in0 : memref<2x2xcomplex<f32>>) outs(%out0, %out1 : memref<2x2xf32>, memref<i32>)
  return
}

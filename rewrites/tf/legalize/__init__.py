"""Rules that turn TensorFlow ops into MHLO. `xla-legalize-tf` runs all of them."""

// RUN: pool-opt %s --pool-check-divisors --split-input-file --verify-diagnostics

func.func @positive(%i: index) -> index {
  %y = affine.apply affine_map<(i) -> ((i * -2) floordiv 3 mod 5)>(%i)
  return %y : index
}

// -----

func.func @negative_inside(%i: index) -> index {
  // expected-error @below {{an affine expression has a non-positive divisor}}
  %y = affine.apply affine_map<(i) -> (i ceildiv -1 ceildiv 2)>(%i)
  return %y : index
}

// -----

func.func @zero_in_a_set(%i: index) {
  // expected-error @below {{an affine expression has a non-positive divisor}}
  affine.if affine_set<(i) : (i mod 0 == 0)>(%i) {
  }
  return
}

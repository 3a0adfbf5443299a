func.func private @scale(%a: i32) -> i32 {
  %eight = arith.constant 8 : i32
  %r = arith.muli %eight, %a : i32
  return %r : i32
}

func.func @sums(%x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  %a = call @scale(%x) : (i32) -> i32
  %u = arith.addi %a, %one : i32
  %v = arith.addi %u, %two : i32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %v) -> i32 {
    %b = func.call @scale(%s) : (i32) -> i32
    %t = arith.divsi %b, %x : i32
    scf.yield %t : i32
  }
  return %sum : i32
}

func.func @choice(%x: i32, %p: i1, %f: f32) -> (i32, f32) {
  %true = arith.constant true
  %four = arith.constant 4 : i32
  %unused = arith.subi %x, %four : i32
  %a = scf.if %true -> i32 {
    %m = arith.muli %x, %four : i32
    scf.yield %m : i32
  } else {
    scf.yield %x : i32
  }
  %b = scf.if %p -> i32 {
    %c = func.call @scale(%a) : (i32) -> i32
    scf.yield %c : i32
  } else {
    scf.yield %four : i32
  }
  %g = arith.mulf %f, %f : f32
  return %b, %g : i32, f32
}

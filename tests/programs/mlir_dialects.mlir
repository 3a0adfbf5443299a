// A module over func, arith, scf, cf, memref, affine and llvm.
module @kernels attributes {other.note = "top"} {
  memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16}
  llvm.mlir.global internal constant @greeting("hi\00") {addr_space = 0 : i32}
  llvm.func @printf(!llvm.ptr, ...) -> i32
  func.func private @outside(i32 {other.unused}) -> (i32, f32)

  func.func @scale(%m: memref<?x8xf32>, %by: f32, %n: index) {
    affine.for %i = 0 to %n step 2 {
      affine.for %j = affine_map<(i) -> (i mod 2)>(%i) to 8 {
        affine.if affine_set<(i, j) : (i - j >= 0)>(%i, %j) {
          %x = affine.load %m[%i, %j floordiv 2] : memref<?x8xf32>
          %y = arith.mulf %x, %by fastmath<nnan, ninf> : f32
          affine.store %y, %m[%i, %j] : memref<?x8xf32>
        }
      }
    }
    return
  }

  func.func @count(%limit: i32, %n: index) -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %buffer = memref.alloc(%n) {alignment = 64} : memref<?xi32>
    %slot = memref.alloca() : memref<i32>
    %table = memref.get_global @table : memref<2xi32>
    %view = memref.reinterpret_cast %buffer to offset: [0], sizes: [%n], strides: [1] : memref<?xi32> to memref<?xi32>
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> i32 {
      %x = memref.load %view[%i] : memref<?xi32>
      %next = arith.addi %so_far, %x overflow<nsw> : i32
      scf.yield %next : i32
    }
    %last = scf.while (%k = %sum) : (i32) -> i32 {
      %more = arith.cmpi slt, %k, %limit : i32
      scf.condition(%more) %k : i32
    } do {
    ^body(%k: i32):
      %next = arith.shli %k, %one : i32
      scf.yield %next : i32
    }
    %results:2 = call @outside(%last) : (i32) -> (i32, f32)
    %same = arith.cmpi eq, %results#0, %zero : i32
    %chosen = scf.if %same -> i32 {
      scf.yield %one : i32
    } else {
      %narrow = arith.fptosi %results#1 : f32 to i32
      scf.yield %narrow : i32
    }
    memref.store %chosen, %slot[] : memref<i32>
    memref.dealloc %buffer : memref<?xi32>
    cf.assert %same, "differs"
    cf.switch %chosen : i32, [default: ^other, 1: ^done(%one : i32), 7: ^done(%zero : i32)]
  ^other:
    cf.cond_br %same, ^done(%sum : i32), ^other
  ^done(%result: i32):
    return %result : i32
  }

  llvm.func @greet() -> i32 {
    %text = llvm.mlir.addressof @greeting : !llvm.ptr
    %second = llvm.getelementptr inbounds %text[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i8>
    %written = llvm.call @printf(%second) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr) -> i32
    llvm.return %written : i32
  }
}

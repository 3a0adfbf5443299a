// Ops of further dialects, with their enums, operand groups and properties.
func.func @mm(%a: tensor<4x8xf32>, %b: tensor<8x?xf32>, %c: tensor<4x?xf32>, %v: vector<4xf32>, %m: memref<?x8xf32, #gpu.address_space<workgroup>>, %i: index) -> (tensor<4x?xf32>, f32) {
  %0 = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x?xf32>) outs(%c : tensor<4x?xf32>) -> tensor<4x?xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i,j)->(i,j)>], iterator_types = ["parallel","parallel"]} outs(%0 : tensor<4x?xf32>) { ^bb0(%x: f32): %e = math.exp %x : f32
   linalg.yield %e : f32 } -> tensor<4x?xf32>
  %r = vector.reduction <maxnumf>, %v : vector<4xf32> into f32
  %t = vector.transfer_read %m[%i, %i], %r : memref<?x8xf32, #gpu.address_space<workgroup>>, vector<4xf32>
  %s = tensor.extract_slice %a[0, %i][2, 2][1, 1] : tensor<4x8xf32> to tensor<2x2xf32>
  %u = tensor.insert_slice %s into %a[0, 0][2, 2][1, 1] : tensor<2x2xf32> into tensor<4x8xf32>
  %id = gpu.thread_id y
  %p = ub.poison : i32
  %q = index.cmp ult(%id, %i)
  scf.parallel (%k) = (%i) to (%i) step (%i) { scf.reduce }
  scf.forall (%k) in (4) { } {mapping = [#gpu.thread<x>]}
  affine.parallel (%k) = (0) to (4) { }
  %ap = affine.apply affine_map<(d)->(d+1)>(%i)
  %sv = memref.subview %m[%i, 0][1, 4][1, 1] : memref<?x8xf32, #gpu.address_space<workgroup>> to memref<1x4xf32, strided<[8, 1], offset: ?>, #gpu.address_space<workgroup>>
  %at = memref.atomic_rmw addf %r, %m[%i, %i] : (f32, memref<?x8xf32, #gpu.address_space<workgroup>>) -> f32
  %cx = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %h = arith.truncf %r to_nearest_even : f32 to f16
  vector.print %r : f32
  return %1, %r : tensor<4x?xf32>, f32
}
llvm.func @g(%p: !llvm.ptr {llvm.noalias}, %x: i64) -> i64 attributes {passthrough = ["x"], frame_pointer = #llvm.framePointerKind<all>} {
  %a = llvm.alloca %x x i32 {alignment = 4} : (i64) -> !llvm.ptr
  %l = llvm.load volatile %p {alignment = 8} : !llvm.ptr -> i64
  %t = llvm.trunc %l : i64 to i32
  %d = llvm.sdiv %l, %x : i64
  %m = llvm.mul %l, %x overflow<nsw, nuw> : i64
  %c = llvm.icmp "slt" %l, %x : i64
  %z = llvm.select %c, %l, %x : i1, i64
  %u = llvm.mlir.undef : !llvm.struct<(i64, ptr)>
  %i = llvm.insertvalue %l, %u[0] : !llvm.struct<(i64, ptr)>
  %o = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, i64
  "llvm.intr.memcpy"(%p, %a, %x) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %f = llvm.call %p(%x) : !llvm.ptr, (i64) -> i64
  llvm.cond_br %c weights([1, 2]), ^a, ^a
^a:
  llvm.return %m : i64
}

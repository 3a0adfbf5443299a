// Each builtin type and attribute, the LLVM dialect's types, and the shapes that an op can have.
"t.types"() {
  integers = [i1, i0, si8, ui16, i128, index, none],
  floats = [f16, bf16, tf32, f32, f64, f80, f128, f8E5M2, f8E4M3, f8E4M3FN, f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ],
  tensors = [tensor<f32>, tensor<0x?x4xcomplex<f32>>, tensor<*xi1>, tensor<2xf32, "encoding">, tensor<2xf32, 1>],
  vectors = [vector<f32>, vector<2x[4]xi8>, vector<[1]x[2]xf16>],
  memrefs = [memref<f32>, memref<?x4xf32, 3>, memref<*xf32>, memref<*xf32, "far">, memref<4xi8, 1 : i32>,
             memref<4x4xf32, strided<[?, 1], offset: ?>>, memref<4xf32, strided<[-2]>, 1>, memref<f32, strided<[], offset: 7>>,
             memref<4x4xf32, affine_map<(i, j) -> (j, i)>>, memref<4xf32, affine_map<(i) -> (i)>>],
  functions = [() -> (), (i1) -> i2, (i1, i2) -> (i3, i4), () -> (() -> i1), ((i1) -> i1) -> ()],
  tuples = [tuple<>, tuple<i1, tuple<f32>>],
  opaque = [!far.away, !far.away<1, "x">, !far<"quoted text">, !far<a b>]
} : () -> ()
"t.llvm_types"() {
  simple = [!llvm.void, !llvm.token, !llvm.label, !llvm.metadata, !llvm.ppc_fp128, !llvm.ptr, !llvm.ptr<3>],
  arrays = [!llvm.array<4 x array<2 x ptr>>, !llvm.array<0 x i8>, !llvm.array<2 x vector<4xf32>>, tuple<!llvm.ptr>],
  functions = [!llvm.func<void ()>, !llvm.func<i32 (ptr, ...)>, !llvm.func<ptr<1> (...)>, !llvm.func<i1 (i2, i3)>],
  structs = [!llvm.struct<()>, !llvm.struct<(i32, ptr)>, !llvm.struct<packed (i8, struct<(f32)>)>, !llvm.struct<"hidden", opaque>,
             !llvm.struct<"a \22b\22", packed (i1)>, !llvm.struct<"loop", (i32, struct<"loop">)>],
  targets = [!llvm.target<"plain">, !llvm.target<"image", i32, ptr, 0, 7>, !llvm.target<"numbers", 1>]
} : () -> ()
"t.integers"() {
  a = 1, b = -1 : i8, c = 255 : ui8, d = -128 : si8, e = true, f = false, g = 1 : ui1, h = 7 : index, i = 0 : i0, j = -1 : si1,
  wide = [-170141183460469231731687303715884105728 : i128, 340282366920938463463374607431768211455 : ui128, 5 : i65],
  terse = [1, 2 : i32, 3 : si64, 4 : index, 1.0, 2.0 : f32, 0x7FF8000000000000 : f64, {inner = 1}]
} : () -> ()
"t.floats"() {
  single = [0.0 : f32, -0.0 : f32, 0.1 : f32, 0.333333343 : f32, 1.0e-45 : f32, 3.40282347e38 : f32, 16777216.0 : f32,
            123456.789 : f32, 0x7F800000 : f32, 0xFFC00001 : f32, 9.99999974e-6 : f32, 0.00123456789 : f32],
  double = [0.1, 3.141592653589793, 1.0e100, 4.9406564584124654e-324, 1.7976931348623157e308, 123456789.0, 0.69999999999999996],
  others = [1.1 : f16, 65504.0 : f16, 6.0e-8 : f16, 1.1 : bf16, 1.1 : tf32, 1.1 : f80, 1.1 : f128, 2.0 : f80, 2.0 : f128, 0x7C00 : f16],
  small = [1.5 : f8E5M2, 240.0 : f8E4M3, 448.0 : f8E4M3FN, 0x7F : f8E4M3FN, 0.25 : f8E5M2FNUZ, 0x80 : f8E4M3FNUZ, -3.0 : f8E4M3B11FNUZ]
} : () -> ()
"t.others"() {
  unit, "not bare" = unit, listed = [unit], _$.x = {}, nested = {b = {c}, a = []},
  strings = ["", "a\\b \22c\22\n\t\00\FF", "é", "typed" : i32],
  symbols = [@a, @"a b", @a::@b::@"0"],
  opaque = [#far.away, #far.away<1> : i32, #far<"text">],
  distinct = [distinct[5]<>, distinct[2]<1 : i32>, distinct[5]<>],
  maps = [affine_map<() -> ()>, affine_map<()[s] -> (s, -3)>,
          affine_map<(i, j)[n] -> (i + j * 2 - 1, i - j, i - j * 3, -i, i - (j + n), (i + j) floordiv 2, i ceildiv n, (i mod 4) * 2, i * n, -(i floordiv 2))>],
  sets = [affine_set<(i)[n] : (i - 1 >= 0, n - i == 0)>, affine_set<() : (0 == 0)>]
} : () -> ()
"t.elements"() {
  arrays = [array<i1: true, false>, array<i8: -1>, array<i16>, array<i32: 1, 2>, array<i64: -9223372036854775808>, array<f32: 0.1>, array<f64: 1.0, 2.5>],
  splats = [dense<1> : tensor<4xi32>, dense<true> : vector<9xi1>, dense<0.5> : tensor<200xf16>, dense<7> : tensor<index>, dense<"s"> : tensor<2x!far.text>],
  integers = [dense<[[1, -2], [3, 4]]> : tensor<2x2xi8>, dense<[255, 1]> : tensor<2xui8>, dense<[1, -1]> : tensor<2xi3>, dense<[1, -2]> : tensor<2xi70>,
              dense<[true, false, false, true, true, false, true, false, true]> : tensor<9xi1>, dense<> : tensor<0x2xi32>],
  booleans = [dense<true> : tensor<2xi1>, dense<[true, false]> : tensor<2xi1>, dense<[false, true]> : vector<2xi1>, dense<false> : tensor<8xi1>],
  floats = [dense<[1.5, 0x7FC00000]> : vector<2xf32>, dense<[0.1, 2.0]> : tensor<2xbf16>, dense<[1.0, 0.1]> : tensor<2xf80>, dense<[1.0, 2.0]> : tensor<2xf8E5M2>],
  complex = [dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i16>>, dense<(1.0, 0.5)> : tensor<2xcomplex<f32>>],
  strings = dense<[["a", ""], ["\n", "d"]]> : tensor<2x2x!far.text>,
  long = dense<"0x000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F6061626364"> : tensor<101xi8>,
  sparse = [sparse<[[0, 0], [1, 2]], [1.0, 5.0]> : tensor<3x4xf32>, sparse<> : tensor<2xi32>, sparse<1, 9> : tensor<2xi32>],
  resource = dense_resource<weights> : tensor<2xi32>
} : () -> ()
"t.locations"() {
  all = [loc(unknown), loc("a \22b\22.py":1:2), loc("name"), loc("name"("f":3:0)), loc(callsite("callee" at callsite("f":1:1 at unknown))),
         loc(fused["a", "f":1:2]), loc(fused<{pass = 1}>["a", "b"])]
} : () -> ()
"t.enums"() {
  arith = [#arith.fastmath<none>, #arith.fastmath<fast>, #arith.fastmath<nnan, contract, afn>, #arith.overflow<nsw, nuw>],
  llvm = [#llvm.fastmath<nnan, reassoc>, #llvm.overflow<nuw>, #llvm.linkage<internal>, #llvm.linkage<weak_odr>, #llvm.cconv<ptx_kernelcc>,
          #llvm.tailcallkind<musttail>, #llvm.framePointerKind<"non-leaf">, #llvm.framePointerKind<all>, #llvm.target_features<["+avx"]>,
          #llvm.access_group<id = distinct[9]<>>, #llvm.alias_scope_domain<id = distinct[8]<>, description = "d">]
} : () -> ()
%pair:2 = "t.regions"() <{kept = 1 : i8}> ({}, {
^empty:
}, {
^entry(%x: i32):
  "t.branch"(%x, %pair#0)[^twice, ^twice, ^once] : (i32, i1) -> ()
^once:
  %later = "t.define"() <"any attribute"> : () -> i1
  "t.branch"()[^twice] : () -> ()
^twice(%y: f32, %z: index):
  "t.nested"(%y) ({ %inner = "t.use"(%pair#1) : (() -> ()) -> (() -> ()) }) : (f32) -> ()
^never:
  "t.end"() : () -> ()
}) {after = true} : () -> (i1, () -> ())

{-# dialect_resources: { builtin: { weights: "0x040000000100000002000000" } } #-}

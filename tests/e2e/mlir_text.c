// $ir against MLIR's generic form, and $dump against its custom form.
#include "e2e.h"
#include "outside.h"

static const char source[] = "mlir_locals.cc";

static const char *printed(const char *file, const char *form)
{
    struct outcome oracle =
        RUN(mlir_opt(), "--allow-unregistered-dialect", "--mlir-print-local-scope", form, file);
    cr_assert_eq(oracle.status, 0, "%s", oracle.err);
    return replace_all(oracle.out, "\n+$", "");
}

static const char *generic(const char *file)
{
    return printed(file, "--mlir-print-op-generic");
}

static const char *lowered(void)
{
    const char *path = FORMAT("%s/lowered.mlir", temp_dir());
    struct outcome lowering =
        RUN(mlir_opt(), "--lower-affine", "--convert-scf-to-cf", "--convert-to-llvm",
            "--reconcile-unrealized-casts", source_path("mlir_dialects.mlir"), "-o", path);
    cr_assert_eq(lowering.status, 0, "%s", lowering.err);
    cr_assert_null(strstr(read_file(path), "arith."));
    return path;
}

static struct dap *load(const char *engine, const char *build, const char *file)
{
    struct dap *dap = dap_open();
    dap_launch(dap, engine, mlir_program(build), "{'args': [%s]}", json_quote(file));
    dap_break_at(dap, source, "loaded");
    dap_configured(dap);
    dap_stopped(dap);
    return dap;
}

static const char *text_of(struct dap *dap, const char *expression)
{
    return dap_evaluate(dap, "repl", expression).value;
}

static void mlir_text_is_generic(const char *build, const char *name)
{
    const char *file = name ? source_path(name) : lowered();
    AUTO_DAP *dap = load("gdb", build, file);
    expect_lines(file, text_of(dap, "$ir(module)"), generic(file));
}
TestVariant(mlir_text, is_generic, builtins, "mlir_locals_clang", "mlir_builtins.mlir");
TestVariant(mlir_text, is_generic, dialects_gcc, "mlir_locals_gcc", "mlir_dialects.mlir");
TestVariant(mlir_text, is_generic, dialects_static, "mlir_locals_static", "mlir_dialects.mlir");
TestVariant(mlir_text, is_generic, lowered_clang, "mlir_locals_clang", NULL);
TestVariant(mlir_text, is_generic, lowered_standalone, "mlir_locals_standalone", NULL);

Test(mlir_text, of_what_only_this_version_has)
{
    const char *older =
        "\"t.older\"() {v = [!llvm.vec<4 x ptr>, !llvm.vec<? x 2 x ptr>]} : () -> ()";
    const char *file = irl_ends_with(mlir_program(""), "19")
                           ? write_file(FORMAT("%s/older.mlir", temp_dir()), older)
                           : source_path("mlir_builtins_22.mlir");
    AUTO_DAP *dap = load("gdb", "mlir_locals_clang", file);
    expect_lines(file, text_of(dap, "$ir(module)"), generic(file));
}

static const char *read_in_mlir_opt(const char *file)
{
    struct outcome shown =
        RUN(irlens_path(), "show", "--at", "pass:symbol-dce", "-e", "$ir($module)", "--",
            mlir_opt(), "--allow-unregistered-dialect", "--symbol-dce", file);
    cr_assert_eq(shown.status, 0, "%s", shown.err);
    return replace_all(shown.out, "\n+$", "");
}

static void mlir_text_is_generic_with_no_debug_info(const char *name)
{
    const char *file = name ? source_path(name) : lowered();
    expect_lines(file, read_in_mlir_opt(file), generic(file));
}
TestVariant(mlir_text, is_generic_with_no_debug_info, builtins, "mlir_builtins.mlir");
TestVariant(mlir_text, is_generic_with_no_debug_info, lowered, NULL);
TestVariant(mlir_text, is_generic_with_no_debug_info, upstream, "mlir_upstream.mlir");

Test(mlir_text, has_what_only_code_knows)
{
    const char *file = write_file(
        FORMAT("%s/code.mlir", temp_dir()),
        "func.func @f(%a: vector<[16]xi8>, %b: i8) {\n"
        "  %0 = arm_sme.smopa_4way %a, %a : vector<[16]xi8>, vector<[16]xi8> into "
        "vector<[4]x[4]xi32>\n"
        "  %1 = llvm.add %b, %b overflow<nuw> : i8\n"
        "  \"t.own\"() {v = [!spirv.struct<(f32 [0], i8 [4])>, !quant.uniform<i8:f32, 0.125:-3>,\n"
        "    #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>, distinct[3]<>,\n"
        "    #llvm.access_group<id = distinct[4]<>>, distinct[4]<>]} : () -> ()\n"
        "  return\n"
        "}\n");
    expect_lines(file, read_in_mlir_opt(file), generic(file));
}

Test(mlir_text, gives_a_flag_as_a_bare_name)
{
    // The first keeps its flag in an attribute. Later versions have one that is a native member.
    const char *op = irl_ends_with(mlir_program(""), "19")
                         ? "llvm.load volatile %p : !llvm.ptr -> i8"
                         : "affine.linearize_index disjoint [%n, %n] by (2, 4) : index";
    const char *file =
        write_file(FORMAT("%s/flag.mlir", temp_dir()),
                   FORMAT("func.func @f(%%p: !llvm.ptr, %%n: index) {\n%%0 = %s\nreturn }", op));
    expect_lines(file, read_in_mlir_opt(file), generic(file));
}

Test(mlir_text, notes_parameters_that_have_no_rows)
{
    const char *file =
        write_file(FORMAT("%s/own.mlir", temp_dir()),
                   "\"t.own\"() {file = #llvm.di_file<\"a.c\" in \"/\">} : () -> ()");
    AUTO_DAP *dap = load("gdb", "mlir_locals_clang", file);
    struct row attribute = dap_evaluate(dap, "watch", "module.regions[0][0][0].attributes.file");
    expect_text("value", attribute.value, "#llvm.di_file<\"a.c\" in \"/\">");
    expect_match("note", row_named(dap_children(dap, attribute.reference), "[note]").value,
                 "no debug info describes the storage of mlir::LLVM::DIFileAttr*");
}

Test(mlir_text, is_generic_in_a_core)
{
    const char *file = lowered(), *dir = temp_dir(), *program = mlir_program("mlir_locals_clang");
    shell(dir, "%s -nx -batch -ex 'break %s:%d' -ex 'run %s' -ex 'gcore core' %s", gdb_path(),
          source, marker_line(source, "loaded"), file, program_path(program));
    struct outcome shown = RUN(irlens_path(), "show", "--core", FORMAT("%s/core", dir), "-e",
                               "$ir(module)", program_path(program));
    expect_int("status", shown.status, 0);
    cr_expect_not_null(strstr(shown.out, generic(file)), "%s%s", shown.out, shown.err);
}

EngineTest(mlir_text, dump_is_the_custom_form)
{
    const char *file = source_path("mlir_dialects.mlir");
    AUTO_DAP *dap = load(engine, "mlir_locals_clang", file);
    expect_lines("module", text_of(dap, "$dump(module)"), printed(file, "--verify-each"));
    static const struct expected_row dumps[] = {
        {"$dump($find(module, \"arith.shli\")[0])", "%... = arith.shli %arg2, %c1_i32 : i32"},
        {"$dump($find(module, \"memref.alloc\")[0].getType())", "memref<?xi32>"},
        {"$dump(module.regions[0])",
         "error: ...MLIR has no printer for `region of builtin.module..."},
    };
    EXPECT_RESULTS(dap, "repl", dumps);
}

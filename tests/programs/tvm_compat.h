// One spelling for classic and current TVM, and the oracle: TVM's own word on each value.
#pragma once

#include <tvm/te/operation.h>
#ifdef CLASSIC_TVM
#include <tvm/tir/op.h>
#include <tvm/tir/stmt_functor.h>
using namespace tvm::tir;
using tvm::runtime::Array;
using tvm::runtime::GetObjectPtr;
using tvm::runtime::Map;
using tvm::runtime::Object;
using tvm::runtime::ObjectPtr;
using tvm::runtime::ObjectRef;
using tvm::runtime::Optional;
using tvm::runtime::String;
using Attribute = ObjectRef;
#else
#include <tvm/tirx/op.h>
#include <tvm/tirx/stmt_functor.h>
using namespace tvm::tirx;
using tvm::ffi::Any;
using tvm::ffi::Array;
using tvm::ffi::GetObjectPtr;
using tvm::ffi::Map;
using tvm::ffi::Object;
using tvm::ffi::ObjectPtr;
using tvm::ffi::ObjectRef;
using tvm::ffi::Optional;
using tvm::ffi::String;
using Attribute = Any;
#endif

#include <cstdlib>
#include <iostream>
#include <sstream>

using tvm::DataType;
using tvm::FloatImm;
using tvm::IntImm;
using tvm::PrimExpr;
using tvm::Range;
namespace te = tvm::te;

// Only with $ORACLE set, to keep the demo quiet.
// Prints "oracle<TAB>name<TAB>type key<TAB>text" on one line, with line breaks as "\n".
template <typename T> void oracle(const char *name, const T &value)
{
    if (!std::getenv("ORACLE"))
        return;
    std::ostringstream text;
    text << value;
    std::cout << "oracle\t" << name << '\t' << value->GetTypeKey() << '\t';
    for (char c : text.str())
        std::cout << (c == '\n' ? std::string("\\n") : std::string(1, c));
    std::cout << std::endl;
}
#define ORACLE(value) oracle(#value, value)

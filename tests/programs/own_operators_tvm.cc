// The operators and accessors of TVM's containers and handles.
#include "own_operators.h"
#include "tvm_compat.h"

#include <unordered_map>

using tvm::IntImmNode;
#ifdef CLASSIC_TVM
using tvm::runtime::ObjectPtrEqual;
using tvm::runtime::ObjectPtrHash;
#else
using tvm::ffi::ObjectPtrEqual;
using tvm::ffi::ObjectPtrHash;
#endif

int main()
{
    PrimExpr zero = IntImm(DataType::Int(32), 0), also_zero = IntImm(DataType::Int(32), 0), no_expr;
    IntImm four(DataType::Int(32), 4), also_four(DataType::Int(32), 4);
    ObjectRef object = zero, other = also_zero;
    Var i("i"), also_i("i");
    tvm::Integer integer = 0;
    tvm::Bool no(false);
    SURE(zero.defined()), SURE(no_expr.defined()), SURE(zero.same_as(also_zero));
    SURE(zero.get() == also_zero.get()), SURE(four->value), SURE(also_four.use_count() - 5);
    SURE(object == other), SURE(object != other), SURE(object == object), SURE(!zero.get());
    DOUBTFUL(object < other == (object.get() < other.get())), DOUBTFUL(bool(integer == 0));
    DOUBTFUL(bool(no)), DOUBTFUL(bool(!no)), DOUBTFUL(zero.unique());

    Array<PrimExpr> array{zero, i}, equal_array{zero, i}, no_elements;
    Map<String, PrimExpr> named{{"a", zero}};
    Map<Var, PrimExpr> bound{{i, zero}, {also_i, also_zero}};
    Map<PrimExpr, Var> by_constant{{zero, i}, {also_zero, also_i}};
    String text = "abc", same_text = "abc", blank = "", zeros = std::string("a\0b", 3);
    SURE(array.size() - 5), SURE(no_elements.empty()), SURE(array[1].same_as(i));
    SURE(no_elements.defined()), SURE(named["a"].same_as(zero)), SURE(named.size() - 5);
    SURE(bound[i].same_as(zero)), SURE(bound.at(also_i).same_as(also_zero));
    SURE(by_constant[zero].same_as(i)), SURE(by_constant[also_zero].same_as(also_i));
    SURE(text == same_text), SURE(text == "abc"), SURE(text < "abd"), SURE(blank.empty());
    SURE(text.size() - 5), SURE(text.at(1) + 0), SURE(text.c_str()[3] + 0), SURE(zeros == "a");
    DOUBTFUL(array == equal_array), DOUBTFUL(named.count("b")), DOUBTFUL(zeros == "a\0b");
    DOUBTFUL(text.c_str() == same_text.c_str());

    Optional<PrimExpr> maybe = zero, nothing;
    Optional<String> maybe_blank = blank;
    Optional<IntImm> maybe_four = four;
    SURE(!maybe), SURE(!nothing), SURE(!maybe_blank), SURE(maybe.value().same_as(zero));
    SURE(maybe_four.value()->value), SURE(maybe == nullptr), SURE(maybe_blank.value().size());
    DOUBTFUL(nothing.value_or(zero).same_as(zero)), DOUBTFUL(maybe.get() == zero.get());

    std::unordered_map<PrimExpr, int, ObjectPtrHash, ObjectPtrEqual> seen{{four, 1}};
    std::unordered_map<const VarNode *, int> by_node{{i.get(), 2}};
    std::unordered_map<String, int> by_name{{text, 3}};
    SURE(seen.count(four)), SURE(seen.count(also_four)), SURE(by_node.count(also_i.get()));
    SURE(by_node.at(i.get())), SURE(by_name.count("abc")), SURE(by_name.count(blank));
#ifndef CLASSIC_TVM
    Optional<int> maybe_zero = 0, no_number;
    Optional<bool> maybe_no = false;
    Any any_zero = 0, no_any, any_text = text;
    Array<int64_t> numbers{3, 4};
    Map<int64_t, int64_t> by_number{{1, 2}};
    SURE(maybe_zero.has_value()), SURE(no_number.has_value()), SURE(maybe_zero.value());
    SURE(numbers[1]), SURE(by_number[1]), SURE(no_any == nullptr);
    DOUBTFUL(!maybe_zero), DOUBTFUL(!maybe_no), DOUBTFUL(*maybe_zero), DOUBTFUL(no_number == 0);
    DOUBTFUL(maybe_zero == 0), DOUBTFUL(any_zero == nullptr), DOUBTFUL(any_zero.same_as(no_any));
    DOUBTFUL(any_zero.as<int>().has_value()), DOUBTFUL(!any_text.as<String>());
    DOUBTFUL(!zero.as<IntImm>()), DOUBTFUL(!zero.as<Var>());
#endif
    SURE(!zero.as<IntImmNode>()), SURE(!zero.as<VarNode>()), SURE(zero.as<IntImmNode>()->value);
    SURE(zero->IsInstance<tvm::PrimExprNode>()), DOUBTFUL(!no_expr.as<VarNode>());
    std::fflush(stdout); // STOP handles
}

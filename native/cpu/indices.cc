// Checks the values of index arrays before a kernel follows them.
#include <algorithm>

#include "cpu/exports.h"
#include "cpu/launch.h"

namespace {

// A shorter array is scanned again in a few microseconds.
constexpr int64_t SHORTEST_REMEMBERED = 1 << 15;

// The least limit that they are all below. A negative value counts as 2^31 or more.
WIDEST_VECTORS int64_t boundOf(const int32_t* values, int64_t count) {
  uint32_t top = 0;
  for (int64_t i = 0; i < count; i++) top = std::max(top, static_cast<uint32_t>(values[i]));
  return count ? top + int64_t{1} : 0;
}

// NaN counts as a fall.
template <typename T>
WIDEST_VECTORS int64_t fallsIn(const T* values, int64_t count) {
  std::conditional_t<sizeof(T) == 4, int32_t, int64_t> falls = 0;
  for (int64_t i = 1; i < count; i++) falls |= !(values[i - 1] <= values[i]);
  return falls;
}

// WeakMaps from an array to what its scan found, for each JavaScript thread.
struct Findings {
  Napi::ObjectReference bounds, falls;
};

// A kernel's operands never change once it has seen them, so a graph's arrays are scanned once, and not in each step.
template <typename Scan>
int64_t remembered(Argument array, Napi::ObjectReference Findings::*kind, const Scan& scan) {
  if (array.length() < SHORTEST_REMEMBERED) return scan();
  const Napi::Env env = array.value.Env();
  const Napi::Object known = (env.GetInstanceData<Findings>()->*kind).Value();
  const Argument before{known.Get("get").As<Napi::Function>().Call(known, {array.value})};
  if (before) return before.integer();
  const int64_t found = scan();
  known.Get("set").As<Napi::Function>().Call(known, {array.value, Napi::Number::New(env, found)});
  return found;
}

int64_t boundOf(Argument array, int64_t from, int64_t to) {
  const auto scan = [&] { return boundOf(array.integers(to) + from, to - from); };
  return from == 0 && to == array.length() ? remembered(array, &Findings::bounds, scan) : scan();
}

template <typename T>
bool risesWithin(Argument array, const T* values, int64_t limit) {
  const int64_t count = array.length();
  return values[0] >= 0 && values[count - 1] <= limit && !remembered(array, &Findings::falls, [&] { return fallsIn(values, count); });
}

Napi::Value indexBound(Argument args) {
  return Napi::Number::New(args.value.Env(), boundOf(args["indices"], 0, args["indices"].length()));
}

}  // namespace

bool Argument::allBelow(int64_t limit, int64_t from, int64_t to) const {
  return boundOf(*this, from, to) <= smaller(limit, int64_t{1} << 31);
}

bool Argument::risesTo(int64_t limit) const {
  const Offsets values = offsets(0);
  return values.narrow ? risesWithin(*this, values.narrow, limit) : risesWithin(*this, values.wide, limit);
}

void exportIndices(Napi::Object exports) {
  const Napi::Env env = exports.Env();
  const auto weakMap = [&] { return Napi::Persistent(env.Global().Get("WeakMap").As<Napi::Function>().New({})); };
  env.SetInstanceData(new Findings{weakMap(), weakMap()});
  define(exports, "indexBound", indexBound);
}

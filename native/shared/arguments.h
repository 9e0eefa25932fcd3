// Reads kernel arguments from JavaScript (src/engine/native/binding.ts), checking that every array is long enough
// and that every index lies in what it points into.
#pragma once
#define NAPI_VERSION 8
#define NODE_ADDON_API_CPP_EXCEPTIONS_ALL
#include <napi.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "shared/operands.h"

// Memory outside the JavaScript heap. It lives as long as its handle or any view of it.
// Both addons read each other's handles.
struct Region {
  char* data = nullptr;
  int64_t bytes = 0;
  // Who can read it. Pinned memory has both.
  bool onHost = true, onDevice = false;
  virtual ~Region() = default;
};
using RegionHandle = Napi::External<std::shared_ptr<Region>>;

// Whether this addon's kernels run on a GPU. Its arrays are then spans of regions, and not typed arrays.
extern const bool DEVICE_KERNELS;

[[noreturn]] __attribute__((noinline, cold)) inline void refuse(const char* what) {
  throw std::invalid_argument(std::string("A kernel was given ") + what);
}

inline void require(bool holds, const char* what) {
  if (!holds) refuse(what);
}

inline Napi::Value handleOf(Napi::Env env, std::shared_ptr<Region> region) {
  return RegionHandle::New(env, new std::shared_ptr<Region>(std::move(region)), [](Napi::Env, auto* held) { delete held; });
}

// A JavaScript value, read as one of the kernels' types.
struct Argument {
  Napi::Value value;

  Argument operator[](const char* name) const { return {value.As<Napi::Object>().Get(name)}; }
  explicit operator bool() const { return !value.IsUndefined(); }
  double number() const { return value.As<Napi::Number>().DoubleValue(); }
  float single() const { return number(); }
  int64_t integer() const { return value.As<Napi::Number>().Int64Value(); }
  bool flag() const { return value.ToBoolean(); }
  std::string text() const { return value.As<Napi::String>(); }
  const std::shared_ptr<Region>& region() const { return *value.As<RegionHandle>().Data(); }
  int64_t length() const { return DEVICE_KERNELS ? (*this)["length"].integer() : value.As<Napi::TypedArray>().ElementLength(); }

  // Where this {region, offset} starts, if the kernels can reach `bytes` from there.
  char* reach(int64_t bytes) const {
    const Region& memory = *(*this)["region"].region();
    const int64_t offset = (*this)["offset"].integer();
    require(offset >= 0 && bytes >= 0 && bytes <= memory.bytes - offset, "an operand outside its memory");
    require(DEVICE_KERNELS ? memory.onDevice : memory.onHost, "memory that it cannot reach");
    return memory.data + offset;
  }

  // An array of at least `count` elements.
  template <typename T>
  T* array(napi_typedarray_type type, int64_t count) const {
    if (DEVICE_KERNELS) {
      require((*this)["elementBytes"].integer() == sizeof(T) && length() >= count, "an array that is too short, or of the wrong type");
      return reinterpret_cast<T*>(reach(count * sizeof(T)));
    }
    napi_typedarray_type actual;
    size_t size;
    void* data;
    const napi_status status = napi_get_typedarray_info(value.Env(), value, &actual, &size, &data, nullptr, nullptr);
    require(status == napi_ok && actual == type, "no array, or one of the wrong type");
    require(count >= 0 && static_cast<int64_t>(size) >= count, "an array that is too short");
    static T empty;
    return size ? static_cast<T*>(data) : &empty;
  }
  int32_t* integers(int64_t count) const { return array<int32_t>(napi_int32_array, count); }
  float* floats(int64_t count) const { return array<float>(napi_float32_array, count); }
  int32_t* optionalIntegers(int64_t count) const { return *this ? integers(count) : nullptr; }
  float* optionalFloats(int64_t count) const { return *this ? floats(count) : nullptr; }
  double* doubles(int64_t count) const { return array<double>(napi_float64_array, count); }

  // Each addon defines these. Whether the values at places `from` to `to` are at least 0 and less than `limit`:
  bool allBelow(int64_t limit, int64_t from, int64_t to) const;
  // Whether these offsets start at 0 or more, never fall, and end at `limit` or less:
  bool risesTo(int64_t limit) const;

  // `count` places in something of `limit` rows.
  const int32_t* indices(int64_t count, int64_t limit) const {
    const int32_t* values = integers(count);
    require(allBelow(limit, 0, count), "an index out of range");
    return values;
  }
  const int32_t* optionalIndices(int64_t count, int64_t limit) const { return *this ? indices(count, limit) : nullptr; }

  Matrix matrix() const {
    if (!*this) return {};
    const int64_t rows = (*this)["rows"].integer(), columns = (*this)["columns"].integer();
    require(rows >= 0 && columns >= 0 && rows <= INT64_MAX / 4 / larger(columns, 1), "a matrix outside its memory");
    return {reinterpret_cast<float*>(reach(4 * rows * columns)), rows, columns};
  }

  Matrix matrix(int64_t rows, int64_t columns) const {
    const Matrix result = matrix();
    require(!*this || (result.rows == rows && result.columns == columns), "a matrix of the wrong shape");
    return result;
  }

  template <typename Read>
  auto each(const Read& read) const {
    const Napi::Array items = value.As<Napi::Array>();
    std::vector<decltype(read(*this))> result;
    for (uint32_t i = 0, count = items.Length(); i < count; i++) result.push_back(read(Argument{items.Get(i)}));
    return result;
  }

  Offsets offsets(int64_t count) const {
    const bool narrow = DEVICE_KERNELS ? (*this)["elementBytes"].integer() == 4 : value.As<Napi::TypedArray>().TypedArrayType() == napi_int32_array;
    return narrow ? Offsets{integers(count + 1), nullptr} : Offsets{nullptr, doubles(count + 1)};
  }

  Edges edges() const { return edges((*this)["sourceCount"].integer()); }

  Edges edges(int64_t sourceCount) const {
    const int64_t destinations = (*this)["offsets"].length() - 1, count = (*this)["sources"].length();
    const Offsets starts = (*this)["offsets"].offsets(larger(destinations, 0));
    require(sourceCount >= 0 && (*this)["offsets"].risesTo(count), "offsets that fall, or that leave their array");
    const int64_t from = DEVICE_KERNELS ? 0 : starts[0], to = DEVICE_KERNELS ? count : starts[destinations];
    require((*this)["sources"].allBelow(sourceCount, from, to), "an edge whose source is out of range");
    return {destinations, starts, (*this)["sources"].integers(count), (*this)["weights"].optionalFloats(count), (*this)["mean"].flag()};
  }

  Activation activation(int64_t rows) const {
    const Argument dropout = (*this)["dropout"];
    if (!dropout) return {(*this)["relu"].flag(), 0, 0, nullptr};
    return {(*this)["relu"].flag(), dropout["rate"].number(), static_cast<uint32_t>(dropout["key"].integer()), dropout["ids"].optionalIntegers(rows)};
  }

  Upstream upstream() const {
    const Matrix gradient = (*this)["gradient"].matrix();
    require(gradient.columns > 0, "a gradient without columns");
    return {gradient, (*this)["output"].matrix(gradient.rows, gradient.columns), (*this)["scale"].single()};
  }

  Targets targets(Matrix outputs) const {
    const std::string kind = (*this)["kind"].text();
    const double share = (*this)["share"].number();
    if (kind == "cross-entropy") return {LossKind::crossEntropy, (*this)["classes"].integers(outputs.rows), nullptr, share, (*this)["weights"].optionalFloats(outputs.columns)};
    require(kind == "squared" || kind == "absolute" || kind == "tweedie" || kind == "binary-cross-entropy", "an unknown loss");
    const LossKind ofCells = kind == "squared" ? LossKind::squared : kind == "absolute" ? LossKind::absolute : kind == "tweedie" ? LossKind::tweedie : LossKind::binaryCrossEntropy;
    return {ofCells, nullptr, (*this)["values"].floats(outputs.size()), share};
  }

  // Stretches of a flat buffer of `size` values, which must ascend and not overlap.
  template <typename Read>
  auto stretches(int64_t size, const Read& read) const {
    int64_t reached = 0;
    return each([&](Argument item) {
      const int64_t start = item["start"].integer();
      require(start >= reached && start <= size, "stretches that overlap, or that leave their buffer");
      const auto stretch = read(item, start);
      require(stretch.end >= start && stretch.end <= size, "stretches that overlap, or that leave their buffer");
      reached = stretch.end;
      return stretch;
    });
  }

  std::vector<Piece> pieces(int64_t size) const {
    return stretches(size, [](Argument item, int64_t start) {
      const Matrix values = item["values"].matrix();
      return Piece{start, start + values.size(), values.data};
    });
  }

  std::vector<Segment> segments(int64_t size) const {
    return stretches(size, [](Argument item, int64_t start) { return Segment{start, item["end"].integer(), item["coupledDecay"].single(), item["shrink"].single()}; });
  }

  OptimizerStep optimizerStep(Matrix weights) const { return optimizerStep(weights, weights.rows); }

  OptimizerStep optimizerStep(Matrix weights, int64_t gradientRows) const {
    const auto setting = [&](const char* name) { return (*this)["step"][name].single(); };
    const auto alike = [&](const char* name) { return (*this)[name].matrixLike(weights).data; };
    require((*this)["gradient"] && !(*this)["first"] == !(*this)["second"], "no gradient, or one moment without the other");
    return {setting("gradientScale"), setting("beta1"), setting("beta2"), setting("stepSize"), setting("secondCorrection"), setting("epsilon"),
            weights.data, (*this)["gradient"].matrix(gradientRows, weights.columns).data, alike("first"), alike("second")};
  }

  Coupling coupling() const {
    const Matrix features = (*this)["features"].matrix(), hidden = (*this)["hidden"].matrix(), weight = (*this)["weight"].matrix();
    const int32_t from = 2 * (*this)["inputDegree"].integer() + 1, to = 2 * (*this)["outputDegree"].integer() + 1, couplings = smaller(from, to);
    const int32_t inputs = features.columns, outputs = weight.rows / larger(inputs * couplings, 1);
    require(couplings > 0 && from <= 7 && outputs > 0 && weight.rows == outputs * inputs * couplings && weight.columns == hidden.columns && features.rows % from == 0,
            "radial weights of the wrong shape");
    return {features, hidden, weight, (*this)["basis"].matrix(hidden.rows, couplings * to * from), (*this)["senders"].indices(2 * hidden.rows, features.rows / from),
            from, to, couplings, inputs, outputs, (*this)["training"].flag()};
  }

  Matrix matrixLike(Matrix other) const { return matrix(other.rows, other.columns); }
};

template <typename T>
List<T> listOf(std::vector<T>& items) {
  return {items.data(), static_cast<int>(items.size())};
}

// Exports `body`, which takes one object of named arguments.
template <typename Body>
void define(Napi::Object exports, const char* name, Body body) {
  const auto call = [body](const Napi::CallbackInfo& info) { return body(Argument{info[0]}); };
  exports.Set(name, Napi::Function::New(exports.Env(), call, name));
}

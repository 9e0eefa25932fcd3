// Reads kernel arguments from JavaScript (src/engine/native/binding.ts), checking that every array is long enough.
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
struct Region {
  char* data = nullptr;
  int64_t bytes = 0;
  virtual ~Region() = default;
};
using RegionHandle = Napi::External<std::shared_ptr<Region>>;

inline void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(std::string("A kernel was given ") + what);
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
  int64_t integer() const { return value.As<Napi::Number>().Int64Value(); }
  bool flag() const { return value.ToBoolean(); }
  std::string text() const { return value.As<Napi::String>(); }
  const std::shared_ptr<Region>& region() const { return *value.As<RegionHandle>().Data(); }
  int64_t length() const { return value.As<Napi::TypedArray>().ElementLength(); }

  // A typed array of at least `count` elements.
  template <typename T>
  T* array(napi_typedarray_type type, int64_t count) const {
    napi_typedarray_type actual;
    size_t size;
    void* data;
    const napi_status status = napi_get_typedarray_info(value.Env(), value, &actual, &size, &data, nullptr, nullptr);
    require(status == napi_ok && actual == type, "no array, or one of the wrong type");
    require(static_cast<int64_t>(size) >= count, "an array that is too short");
    static T empty;
    return size ? static_cast<T*>(data) : &empty;
  }
  int32_t* integers(int64_t count) const { return array<int32_t>(napi_int32_array, count); }
  float* floats(int64_t count) const { return array<float>(napi_float32_array, count); }
  int32_t* optionalIntegers(int64_t count) const { return *this ? integers(count) : nullptr; }
  float* optionalFloats(int64_t count) const { return *this ? floats(count) : nullptr; }
  double* doubles(int64_t count) const { return array<double>(napi_float64_array, count); }

  Matrix matrix() const {
    if (!*this) return {};
    const Region& memory = *(*this)["region"].region();
    const int64_t offset = (*this)["offset"].integer();
    const Matrix result{reinterpret_cast<float*>(memory.data + offset), (*this)["rows"].integer(), (*this)["columns"].integer()};
    require(offset >= 0 && result.rows >= 0 && result.columns >= 0 && offset + 4 * result.size() <= memory.bytes,
            "a matrix outside its memory");
    return result;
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
    if (value.As<Napi::TypedArray>().TypedArrayType() == napi_int32_array) return {integers(count + 1), nullptr};
    return {nullptr, doubles(count + 1)};
  }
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

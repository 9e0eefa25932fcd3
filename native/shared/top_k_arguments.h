#pragma once
#include "shared/arguments.h"
#include "shared/leaders.h"

inline TopK readTopK(Argument args) {
  const Matrix queries = args["queries"].matrix(), catalogue = args["catalogue"].matrix();
  const int64_t k = args["k"].integer();
  require(queries.columns == catalogue.columns, "rows of two widths");
  require(k > 0 && k <= catalogue.rows && catalogue.rows <= INT32_MAX && queries.rows <= INT32_MAX, "a list that is empty, or longer than its catalogue");
  const Edges excluded = args["excluded"].edges(catalogue.rows);
  require(excluded.destinations == queries.rows, "a mask of other rows");
  const Argument result = args["result"];
  const uint8_t* allowed = args["allowed"] ? args["allowed"].array<uint8_t>(napi_uint8_array, catalogue.rows) : nullptr;
  return {queries, catalogue, excluded, allowed, {result["rows"].integers(queries.rows * k), result["scores"].floats(queries.rows * k), k}};
}

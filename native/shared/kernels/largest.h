// Each column's maximum over runs of rows, or with `gradient` its gradient, which rows that tie share.
#pragma once
#include "shared/operands.h"

struct Largest {
  static constexpr int WORK = 32;
  Matrix rows, gradient, result;
  const int32_t* starts;

  INLINE void operator()(int64_t run, int32_t c) const {
    const int32_t begin = starts[run], end = starts[run + 1];
    float top = begin < end ? rows.row(begin)[c] : 0;
    int32_t ties = 0;
    for (int32_t r = begin; r < end; r++) {
      const float value = rows.row(r)[c];
      ties = value > top ? 1 : ties + (value == top);
      if (value > top || value != value) top = value;
    }
    if (!gradient.data) result.row(run)[c] = top;
    for (int32_t r = begin; gradient.data && r < end; r++) result.row(r)[c] = rows.row(r)[c] == top ? gradient.row(run)[c] / ties : 0;
  }
};

// Numbers a list's nodes in the order in which they first appear, as the host's block builder does.
#pragma once
#include "cuda/launch.h"

// What filling with the byte 0x7f gives: above any place in a list.
constexpr int32_t UNSEEN = 0x7f7f7f7f;

struct Numbering {
  int32_t* nodes;
  int64_t count;
  // By node: its first place in the list. All UNSEEN between uses.
  int32_t* firsts;
  // By place, and one more: how many distinct nodes come before.
  int32_t* ranks;
};

struct FindFirsts : Numbering {
  INLINE void operator()(int64_t i, int64_t) const { lowerTo(firsts + nodes[i], i); }
};

struct MarkFirsts : Numbering {
  INLINE void operator()(int64_t i, int64_t) const { ranks[i] = i < count && firsts[nodes[i]] == i; }
};

struct Renumber : Numbering {
  int32_t* ids;

  INLINE void operator()(int64_t i, int64_t) const {
    const int32_t id = nodes[i], first = firsts[id];
    if (first == i) ids[ranks[i]] = id;
    nodes[i] = ranks[first];
  }
};

struct ForgetFirsts : Numbering {
  const int32_t* ids;

  INLINE void operator()(int64_t i, int64_t) const {
    if (i < ranks[count]) firsts[ids[i]] = UNSEEN;
  }
};

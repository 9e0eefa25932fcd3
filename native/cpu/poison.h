// Tells AddressSanitizer which parts of our own pools are out of bounds. In any other build this does nothing.
#pragma once
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif

#if defined(__SANITIZE_ADDRESS__)
constexpr bool POISONS = true;
#elif defined(__has_feature)
constexpr bool POISONS = __has_feature(address_sanitizer);
#else
constexpr bool POISONS = false;
#endif

#pragma once
#include "shared/arguments.h"

void exportMemory(Napi::Object exports);

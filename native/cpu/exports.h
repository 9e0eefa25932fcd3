#pragma once
#include "shared/arguments.h"

void exportIndices(Napi::Object exports);
void exportMemory(Napi::Object exports);
void exportPortable(Napi::Object exports);
void exportMetis(Napi::Object exports);
void exportSampling(Napi::Object exports);
void exportLayerSampling(Napi::Object exports);
void exportTimeline(Napi::Object exports);
void exportSheets(Napi::Object exports);

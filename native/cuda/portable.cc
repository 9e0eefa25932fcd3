#include "cuda/exports.h"
#include "cuda/launch.h"
#include "shared/portable.h"

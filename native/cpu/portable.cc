#include "cpu/exports.h"
#include "cpu/launch.h"
#include "shared/portable.h"

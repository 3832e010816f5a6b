// The instruction sets that vector code is compiled for. Include it before any Highway header.
#pragma once

// Each further target costs build time and gains nothing: these kernels only need wide doubles.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

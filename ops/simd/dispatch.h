// One source, compiled for each instruction set and chosen at run time.
//
// The Makefile compiles every *_simd.c once an instruction set. Such a file keeps its functions
// static and defines one table of them:
//
//     const YocoBlurKernels YOCO_SIMD_NAME(yoco_blur_kernels) = {blur_rows, blur_columns};
//
// Its header says YOCO_SIMD_DECLARE(YocoBlurKernels, yoco_blur_kernels), and a caller takes
// YOCO_SIMD_PICK(cpu->isa, yoco_blur_kernels)->blur_rows.
#ifndef YOCO_OPS_DISPATCH_H
#define YOCO_OPS_DISPATCH_H

#include "ops/threads/cpu.h"

#if defined(YOCO_SIMD_AVX512)
#define YOCO_SIMD_NAME(name) name##_avx512
#elif defined(YOCO_SIMD_AVX2)
#define YOCO_SIMD_NAME(name) name##_avx2
#elif defined(YOCO_SIMD_NEON)
#define YOCO_SIMD_NAME(name) name##_neon
#else
#define YOCO_SIMD_NAME(name) name##_portable
#endif

#define YOCO_SIMD_DECLARE(Type, name)                                                              \
    extern const Type name##_portable, name##_neon, name##_avx2, name##_avx512

#if defined(__x86_64__)
#define YOCO_SIMD_PICK(isa, name)                                                                  \
    ((isa) == YOCO_ISA_AVX512 ? &name##_avx512                                                     \
     : (isa) == YOCO_ISA_AVX2 ? &name##_avx2                                                       \
                              : &name##_portable)
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define YOCO_SIMD_PICK(isa, name) ((isa) == YOCO_ISA_NEON ? &name##_neon : &name##_portable)
#else
#define YOCO_SIMD_PICK(isa, name) ((void)(isa), &name##_portable)
#endif

#endif

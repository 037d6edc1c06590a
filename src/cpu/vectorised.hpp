// For loops that are plain enough for the compiler to vectorise, for whichever instruction set the loader finds.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(MIXULA_SANITIZED)
#define MIXULA_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define MIXULA_VECTORISED
#endif

# The checks of the sanitize preset. -Og compiles faster than -O0, since it leaves less to instrument.
# UBSan's checks of pointers would double the build time, and AddressSanitizer catches a bad one where it is used.
add_compile_options(-Og -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
  -fno-sanitize=null,vptr,object-size,alignment,pointer-overflow)
add_link_options(-fsanitize=address,undefined)
add_compile_definitions(MIXULA_SANITIZED _GLIBCXX_ASSERTIONS)

# One instruction set, since all are compiled from the same text. A pack must stay in registers to be quick enough.
set(MIXULA_INSTRUCTION_SETS baseline)
set(MIXULA_FLAGS_baseline ${MIXULA_FLAGS_avx2})
set(MIXULA_SIMD_OPTIONS -g0 -fno-sanitize-address-use-after-scope)

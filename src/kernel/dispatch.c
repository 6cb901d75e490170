/* Chooses the instruction set. */
#include "kernel/sets.h"

const Kernels *const KERNEL_SETS[] = {
    &KERNELS_PLAIN,
#if defined(__x86_64__)
    &KERNELS_AVX2,  &KERNELS_AVX_VNNI, &KERNELS_AVX512, &KERNELS_AVX512_VNNI,
#elif defined(__aarch64__)
    &KERNELS_NEON,
#endif
    NULL,
};

static const char *requested_cap(void) {
    const char *cap = getenv("RETAG_ISA");
    return cap != NULL && *cap != '\0' ? cap : NULL;
}

const Kernels *kernels(void) {
    static const Kernels *chosen;
    if (chosen != NULL)
        return chosen;
    const char *cap = requested_cap();
    chosen = &KERNELS_PLAIN;
    for (const Kernels *const *set = KERNEL_SETS; *set != NULL; set++) {
        if ((*set)->supported())
            chosen = *set;
        if (cap != NULL && strcmp(cap, (*set)->name) == 0)
            break;
    }
    return chosen;
}

bool kernels_check_environment(Error *error) {
    const char *cap = requested_cap();
    for (const Kernels *const *set = KERNEL_SETS; *set != NULL; set++)
        if (cap == NULL || strcmp(cap, (*set)->name) == 0)
            return true;
    error_set(error, STATUS_USAGE, "or unset it");
    for (const Kernels *const *set = KERNEL_SETS; *set != NULL; set++)
        error_prefix(error, "%s, ", (*set)->name);
    return FAIL_WITHIN(error, "RETAG_ISA=%s names no instruction set; use ", cap);
}

#if defined(__x86_64__)
#include <cpuid.h>

bool cpu_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

bool cpu_has_avx_vnni(void) {
    unsigned eax = 0;
    unsigned unused = 0;
    return cpu_has_avx2() && __get_cpuid_count(7, 1, &eax, &unused, &unused, &unused) &&
           (eax & (1U << 4)) != 0;
}

bool cpu_has_avx512(void) {
    return cpu_has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

bool cpu_has_avx512_vnni(void) {
    return cpu_has_avx512() && __builtin_cpu_supports("avx512vnni");
}
#elif defined(__aarch64__)
#include <sys/auxv.h>

bool cpu_has_neon(void) {
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
}
#endif

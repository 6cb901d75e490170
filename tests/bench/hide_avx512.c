/* Preloaded, it makes an x86 CPU look like one with AVX2 only. ONNX Runtime has no setting for that.
 * Linux turns each CPUID instruction into a signal, and the handler gives the true answer less those
 * features.
 */
#include <asm/prctl.h>
#include <cpuid.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static void allow_cpuid(bool allowed) {
    if (syscall(SYS_arch_prctl, ARCH_SET_CPUID, (unsigned long)allowed) != 0)
        err(1, "this machine cannot hide AVX-512 from the peers");
}

static void answer(int number, siginfo_t *info, void *context) {
    static const unsigned char CPUID[] = {0x0F, 0xA2};
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const void *instruction = NULL;
    memcpy(&instruction, &registers[REG_RIP], sizeof instruction);
    if (info->si_code != SI_KERNEL || memcmp(instruction, CPUID, sizeof CPUID) != 0) {
        signal(number, SIG_DFL);
        return;
    }
    const unsigned leaf = (unsigned)registers[REG_RAX], part = (unsigned)registers[REG_RCX];
    unsigned a = 0, b = 0, c = 0, d = 0;
    allow_cpuid(true);
    __cpuid_count(leaf, part, a, b, c, d);
    allow_cpuid(false);
    if (leaf == 7 && part == 0) {
        b &= ~(unsigned)(bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
        c &= ~(unsigned)(bit_AVX512VBMI | bit_AVX512VNNI);
        d = 0; /* AMX and 16-bit floats */
    } else if (leaf == 7) {
        a = d = 0; /* AVX-VNNI, its successors and AVX10 */
    }
    registers[REG_RAX] = a;
    registers[REG_RBX] = b;
    registers[REG_RCX] = c;
    registers[REG_RDX] = d;
    registers[REG_RIP] += (greg_t)sizeof CPUID;
}

__attribute__((constructor)) static void start(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = answer, .sa_flags = SA_SIGINFO}, NULL);
    allow_cpuid(false);
}

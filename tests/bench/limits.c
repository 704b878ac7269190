/* tests/bench/limits.c: `bench_limits MULTIPLY_ADDS BYTES` prints the least microseconds in which
 * one core does so many multiply-adds in registers, and reads so many bytes again and again. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "kernels/cpu/memory.h"
#include "kernels/cpu/ops/isa.h"

enum { CHAINS = 12, STREAMS = 4, TRIES = 200, REPEATS = 20 };

static volatile float sink = 1;

static void multiply(const float *unused, size_t count) {
    (void)unused;
    const vec by = splat(sink / 2);
    vec sums[CHAINS];
    UNROLLED for (int c = 0; c < CHAINS; c++) sums[c] = splat(sink + (float)c);
    for (size_t i = 0; i < count * REPEATS; i += (size_t)CHAINS * LANES) {
        UNROLLED for (int c = 0; c < CHAINS; c++) sums[c] = mad(sums[c], by, by);
    }
    UNROLLED for (int c = 1; c < CHAINS; c++) sums[0] += sums[c];
    sink = sums[0][0] > 0;
}

static void read_all(const float *floats, size_t count) {
    const size_t part = count / STREAMS / LANES * LANES;
    vec sums[STREAMS] = {{0}};
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (size_t i = 0; i < part; i += LANES) {
            UNROLLED for (int s = 0; s < STREAMS; s++) sums[s] += load(floats + s * part + i);
        }
    }
    UNROLLED for (int s = 1; s < STREAMS; s++) sums[0] += sums[s];
    sink = sums[0][0] > 0;
}

static double least_us(void (*work)(const float *, size_t), const float *floats, size_t count) {
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        const uint64_t start_ns = pt_clock_ns();
        work(floats, count);
        least = fmin(least, (double)(pt_clock_ns() - start_ns) / 1000 / REPEATS);
    }
    return least;
}

int main(int argc, char **argv) {
    const size_t count = argc == 3 ? strtoull(argv[2], NULL, 10) / sizeof(float) : 0;
    float *floats = count ? pt_cpu_floats_new_dense(count) : NULL;
    if (!floats) {
        fputs("usage: bench_limits MULTIPLY_ADDS BYTES\n", stderr);
        return 2;
    }
    for (size_t i = 0; i < count; i++) floats[i] = 1;
    printf("%g %g\n", least_us(multiply, NULL, strtoull(argv[1], NULL, 10)),
           least_us(read_all, floats, count));
    pt_cpu_floats_free(floats);
    return 0;
}

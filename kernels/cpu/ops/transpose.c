#include "kernels/cpu/ops/transpose.h"

#include <stdbool.h>

enum { QUADS = LANES / 4 };

/* Four rows, as offsets from the first, and the way to the next four. */
typedef struct {
    size_t row[4], next;
} quartet;

INLINE quartet quartet_of(pt_rows rows) {
    const size_t second = rows.group > 1 ? rows.size : rows.stride;
    const size_t third = rows.group == 2 ? rows.stride : 2 * second;
    return (quartet){{0, second, third, third + second}, rows.group == 4 ? rows.stride : 2 * third};
}

/* Transposes the 4 by 4 matrices that lie in the same quad of each vector. */
INLINE void transpose_quads(vec v[4]) {
    const vec low[] = {zip_low(v[0], v[2]), zip_high(v[0], v[2])};
    const vec high[] = {zip_low(v[1], v[3]), zip_high(v[1], v[3])};
    UNROLLED for (int i = 0; i < 2; i++) {
        v[2 * i] = zip_low(low[i], high[i]);
        v[2 * i + 1] = zip_high(low[i], high[i]);
    }
}

/* Four columns of up to a vector of rows, which are `count` quartets. */
INLINE void read_rows(float *columns, size_t width, const float *at, quartet four, size_t count) {
    quad parts[4][QUADS];
    UNROLLED for (size_t q = 0; q < QUADS; q++, at += q < count ? four.next : 0) {
        UNROLLED for (size_t i = 0; i < 4; i++) parts[i][q] = *(const quad *)(at + four.row[i]);
    }
    vec v[] = {join(parts[0]), join(parts[1]), join(parts[2]), join(parts[3])};
    transpose_quads(v);
    UNROLLED for (size_t j = 0; j < 4; j++) store(columns + j * width, v[j]);
}

INLINE void write_rows(const float *columns, size_t width, float *at, quartet four, size_t count) {
    vec v[4];
    UNROLLED for (size_t j = 0; j < 4; j++) v[j] = load(columns + j * width);
    transpose_quads(v);
    UNROLLED for (size_t q = 0; q < QUADS; q++, at += four.next) {
        if (q == count) return;
        UNROLLED for (size_t i = 0; i < 4; i++) {
            *(quad *)(at + four.row[i]) = (split_vec){v[i]}.quads[q];
        }
    }
}

INLINE void move(float *columns, size_t width, float *at, pt_rows rows, bool to_rows) {
    const quartet four = quartet_of(rows);
    const size_t quartets = rows.size < 4 ? 0 : rows.count / 4;
    for (size_t q = 0; q < quartets; q += QUADS) {
        float *column = columns + 4 * q, *row = at + q * four.next;
        for (size_t next = 0; next < rows.size; next += 4) {
            const size_t j = smaller(next, rows.size - 4); /* The last four may overlap others. */
            if (to_rows)
                write_rows(column + j * width, width, row + j, four, quartets - q);
            else
                read_rows(column + j * width, width, row + j, four, quartets - q);
        }
    }
    for (size_t i = 4 * quartets; i < rows.count; i++) {
        float *row = at + i / 4 * four.next + (i % 2) * four.row[1] + (i / 2 % 2) * four.row[2];
        for (size_t j = 0; j < rows.size; j++) {
            float *cell = columns + j * width + i;
            *(to_rows ? row + j : cell) = *(to_rows ? cell : row + j);
        }
    }
}

void pt_to_columns(float *columns, size_t width, const float *at, const pt_rows *rows) {
    move(columns, width, (float *)at, *rows, false);
}

void pt_to_rows(float *at, const pt_rows *rows, const float *columns, size_t width) {
    move((float *)columns, width, at, *rows, true);
}

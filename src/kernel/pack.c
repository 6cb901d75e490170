/* Lays weights out for the inference kernels, and quantises them. */
#include <math.h>

#include "kernel/sets.h"

int kernel_padded_units(const Kernels *set, int units) {
    return ROUND_UP(units, MAX(set->width, DEPTH_STEP));
}

int kernel_gate_column(const Kernels *set, int gate, int unit) {
    return (unit / set->width * LSTM_GATES + gate) * set->width + unit % set->width;
}

/* AVX2 sums four products in each 16-bit lane: depths 0, 1, 4, 5 of a step, or 2, 3, 6, 7. With
 * unsigned states up to 255 that is exact if, in every such group, the positive weights add up to
 * at most 128 and so do the negative ones. Every instruction set uses these same weights. */
enum { GROUP_LIMIT = 128, WEIGHT_LIMIT = 127 };

static int group_depth(int group, int member) {
    return group / 2 * DEPTH_STEP + group % 2 * 2 + member / 2 * QUAD + member % 2;
}

static bool quantise_column(int8_t *quantised, const float *column, int depth, float scale) {
    for (int group = 0; group < depth / QUAD; group++) {
        int sums[2] = {0, 0};
        for (int member = 0; member < QUAD; member++) {
            const int k = group_depth(group, member);
            const int weight = (int)lrintf(column[k] / scale);
            sums[weight < 0] += abs(weight);
            if (abs(weight) > WEIGHT_LIMIT || sums[weight < 0] > GROUP_LIMIT)
                return false;
            quantised[k] = (int8_t)weight;
        }
    }
    return true;
}

/* The finest scale that fits. */
static float quantise_finely(int8_t *quantised, const float *column, int depth) {
    float largest = 1e-20F;
    for (int group = 0; group < depth / QUAD; group++) {
        float sums[2] = {0, 0};
        for (int member = 0; member < QUAD; member++) {
            const float weight = column[group_depth(group, member)];
            sums[weight < 0] += fabsf(weight);
        }
        largest = MAX(largest, MAX(sums[0], sums[1]));
    }
    float scale = largest / GROUP_LIMIT;
    while (!quantise_column(quantised, column, depth, scale))
        scale *= 1.004F;
    return scale;
}

static void pack_bytes(Packed *packed, const Kernels *set, Matrix weights) {
    const int panel = PANEL_VECTORS * set->width;
    int8_t *panels = packed->panels;
    float *column = NEW_ARRAY(float, packed->depth);
    int8_t *quantised = NEW_ARRAY(int8_t, packed->depth);
    packed->scales = NEW_ARRAY(float, packed->columns);
    packed->starts = NEW_ARRAY(int32_t, packed->columns);
    for (int c = 0; c < weights.columns; c++) {
        for (int k = 0; k < weights.rows; k++)
            column[k] = matrix_row(weights, k)[c];
        packed->scales[c] = quantise_finely(quantised, column, packed->depth) / STATE_SCALE;
        int8_t *start = panels + (size_t)(c - c % panel) * (size_t)packed->depth;
        for (int k = 0; k < packed->depth; k++) {
            start[(k / QUAD * panel + c % panel) * QUAD + k % QUAD] = quantised[k];
            packed->starts[c] -= set->state_offset * quantised[k];
        }
    }
    free(column);
    free(quantised);
}

static void pack_floats(Packed *packed, const Kernels *set, Matrix weights) {
    const int panel = PANEL_VECTORS * set->width;
    float *panels = packed->panels;
    for (int k = 0; k < weights.rows; k++)
        for (int c = 0; c < weights.columns; c++)
            panels[(size_t)(c - c % panel) * (size_t)packed->depth + (size_t)(k * panel + c % panel)] =
                matrix_row(weights, k)[c];
}

void kernel_pack(Packed *packed, const Kernels *set, Matrix weights, Precision precision) {
    *packed = (Packed){
        .precision = precision,
        .depth = precision == PRECISION_INT8 ? ROUND_UP(weights.rows, DEPTH_STEP) : weights.rows,
        .columns = ROUND_UP(weights.columns, PANEL_VECTORS * set->width),
    };
    packed->panels =
        memory_aligned_zeroed((size_t)packed->depth * (size_t)packed->columns, state_bytes(precision));
    if (precision == PRECISION_INT8)
        pack_bytes(packed, set, weights);
    else
        pack_floats(packed, set, weights);
}

void packed_free(Packed *packed) {
    free(packed->panels);
    free(packed->scales);
    free(packed->starts);
    *packed = (Packed){0};
}

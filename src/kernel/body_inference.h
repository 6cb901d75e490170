/* Part of body.h: the fused kernels of the inference engine. */
#include "kernel/body_math.h"

/* tile = states weights, for one panel, in real units. */
INLINE void byte_tile(Tile *tile, States states, const Packed *weights, int column, int rows) {
    const int8_t *panel = (const int8_t *)weights->panels + (size_t)column * (size_t)weights->depth;
    const size_t quad_bytes = (size_t)PANEL * QUAD;
    Ints sums[MOST_ROWS][PANEL_VECTORS];
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < PANEL_VECTORS; v++) sums[r][v] =
        v_load_ints(weights->starts + column + (size_t)v * WIDTH);
    for (int k = 0; k < weights->depth; k += DEPTH_STEP, panel += 2 * quad_bytes) {
        Bytes left[MOST_ROWS][2];
        UNROLL for (int r = 0; r < rows; r++) {
            left[r][0] = v_set_quad(states.data + (size_t)r * states.stride + k);
            left[r][1] = v_set_quad(states.data + (size_t)r * states.stride + k + QUAD);
        }
        UNROLL for (int v = 0; v < PANEL_VECTORS; v++) {
            const Bytes first = v_load_bytes(panel + (size_t)v * WIDTH * QUAD);
            const Bytes second = v_load_bytes(panel + quad_bytes + (size_t)v * WIDTH * QUAD);
            UNROLL for (int r = 0; r < rows; r++) sums[r][v] =
                v_dot(sums[r][v], left[r][0], first, left[r][1], second);
        }
    }
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < PANEL_VECTORS; v++) tile->sums[r][v] =
        v_mul(v_from_ints(sums[r][v]), v_load(weights->scales + column + (size_t)v * WIDTH));
}

INLINE void packed_tile(Tile *tile, States states, const Packed *weights, Precision precision, int column,
                        int row, int rows) {
    states.data += (size_t)row * states.stride;
    if (precision == PRECISION_INT8)
        byte_tile(tile, states, weights, column, rows);
    else
        float_tile(tile, (const float *)(const void *)states.data, states.stride / sizeof(float),
                   (const float *)weights->panels + (size_t)column * (size_t)weights->depth, PANEL,
                   weights->depth, rows, PANEL_VECTORS, WIDTH);
}

INLINE Floats squash(Floats x, Precision precision) {
    return precision == PRECISION_INT8 ? tanh_coarse(x) : tanh_fine(x);
}

/* A tile is the four gates of WIDTH units, so it goes from the product to h without a store. */
INLINE void lstm_tile(const LstmStep *step, Precision precision, bool first, int column, int row, int rows) {
    const size_t unit = (size_t)column / LSTM_GATES;
    const size_t units = (size_t)step->weights->columns / LSTM_GATES;
    Tile tile;
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int line = 0; line < PANEL; line += 16)
        __builtin_prefetch(step->words[row + r] + column + PANEL + line);
    if (!first)
        packed_tile(&tile, step->previous, step->weights, precision, column, row, rows);
    UNROLL for (int r = 0; r < rows; r++) {
        Floats gate[LSTM_GATES];
        UNROLL for (int g = 0; g < LSTM_GATES; g++) {
            const size_t place = (size_t)column + (size_t)g * WIDTH;
            const Floats input =
                v_add(v_load(step->words[row + r] + place), v_load(step->tags[row + r] + place));
            gate[g] = squash(first ? input : v_add(input, tile.sums[r][g]), precision);
        }
        float *cell = step->cells + (size_t)(row + r) * units + unit;
        const Floats fresh = v_mul(to_sigmoid(gate[0]), gate[2]);
        const Floats c = first ? fresh : v_fma(to_sigmoid(gate[1]), v_load(cell), fresh);
        const Floats h = v_mul(to_sigmoid(gate[3]), squash(c, precision));
        char *next = step->next.data + (size_t)(row + r) * step->next.stride + unit * state_bytes(precision);
        v_store(cell, c);
        if (precision == PRECISION_INT8)
            v_store_states(next, v_round(v_mul(h, v_set(STATE_SCALE))));
        else
            v_store((float *)(void *)next, h);
    }
}

/* One panel of weights stays in the first-level cache while every sentence passes it. */
static void lstm_step(const LstmStep *given) {
    const LstmStep step = *given;
    const bool bytes = step.weights->precision == PRECISION_INT8;
    for (int column = 0; column < step.weights->columns; column += PANEL) {
        if (step.previous.data == NULL && bytes)
            FOR_ROW_TILES(step.sentences, 2, lstm_tile, &step, PRECISION_INT8, true, column);
        else if (step.previous.data == NULL)
            FOR_ROW_TILES(step.sentences, 2, lstm_tile, &step, PRECISION_FP32, true, column);
        else if (bytes)
            FOR_ROW_TILES(step.sentences, BYTE_ROWS, lstm_tile, &step, PRECISION_INT8, false, column);
        else
            FOR_ROW_TILES(step.sentences, FLOAT_ROWS, lstm_tile, &step, PRECISION_FP32, false, column);
    }
}

INLINE void project_tile(Matrix out, States states, const Packed *weights, const float *const *biases,
                         Precision precision, int column, int row, int rows) {
    Tile tile;
    packed_tile(&tile, states, weights, precision, column, row, rows);
    UNROLL for (int r = 0; r < rows; r++) UNROLL for (int v = 0; v < PANEL_VECTORS; v++) {
        const size_t place = (size_t)column + (size_t)v * WIDTH;
        v_store(matrix_row(out, row + r) + place, v_add(tile.sums[r][v], v_load(biases[row + r] + place)));
    }
}

static void project(Matrix out, States states, const Packed *weights, const float *const *biases) {
    enum { BLOCK = 96 }; /* rows whose states stay in the second-level cache */
    for (int start = 0; start < out.rows; start += BLOCK) {
        const Matrix block = matrix_rows(out, start, MIN(BLOCK, out.rows - start));
        const States inputs = {states.data + (size_t)start * states.stride, states.stride};
        for (int column = 0; column < weights->columns; column += PANEL) {
            if (weights->precision == PRECISION_INT8)
                FOR_ROW_TILES(block.rows, BYTE_ROWS, project_tile, block, inputs, weights, biases + start,
                              PRECISION_INT8, column);
            else
                FOR_ROW_TILES(block.rows, FLOAT_ROWS, project_tile, block, inputs, weights, biases + start,
                              PRECISION_FP32, column);
        }
    }
}

INLINE Floats load_scores(const float *scores, int column, int lanes, bool shared) {
    return shared ? v_set(*scores) : load_some(scores + column, lanes);
}

static void attend(float *out, const float *const *rows, int length, int scores, int values, int columns,
                   bool shared) {
    for (int c = 0; c < columns; c += WIDTH) {
        const int lanes = columns - c;
        Floats top = v_set(-INFINITY);
        Floats total = v_set(0);
        Floats sum = v_set(0);
        for (int t = 0; t < length; t++)
            top = v_max(top, load_scores(rows[t] + scores, c, lanes, shared));
        for (int t = 0; t < length; t++) {
            const Floats weight = exp_negative(v_sub(load_scores(rows[t] + scores, c, lanes, shared), top));
            total = v_add(total, weight);
            sum = v_fma(weight, load_some(rows[t] + values + c, lanes), sum);
        }
        store_some(out + c, v_div(sum, total), lanes);
    }
}

static int argmax(const float *values, int count) {
    if (count < WIDTH) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = values[i] > values[best] ? i : best;
        return best;
    }
    /* The last vector overlaps the one before it. */
    const int last = count - WIDTH;
    Floats top = v_load(values + last);
    for (int i = 0; i < last; i += WIDTH)
        top = v_max(top, v_load(values + i));
    top = v_set(v_largest(top));
    for (int i = 0; i < count; i += WIDTH) {
        const unsigned equal = v_equal_lanes(v_load(values + MIN(i, last)), top);
        if (equal != 0)
            return MIN(i, last) + __builtin_ctz(equal);
    }
    return 0;
}

static void state_max(void *restrict maximum, const void *restrict state, int count, Precision precision) {
    if (precision == PRECISION_FP32) {
        float *top = maximum;
        for (int i = 0; i < count; i += WIDTH)
            v_store(top + i, v_max(v_load(top + i), v_load((const float *)state + i)));
        return;
    }
    uint8_t *top = maximum;
    const uint8_t *bytes = state;
    const uint8_t flip = STATE_OFFSET == 0 ? 0x80 : 0; /* orders signed bytes as unsigned ones */
    for (int i = 0; i < count; i++)
        top[i] = (uint8_t)(top[i] ^ flip) > (uint8_t)(bytes[i] ^ flip) ? top[i] : bytes[i];
}

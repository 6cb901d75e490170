#include "nn/recurrent.h"

#include "nn/layers.h"

typedef struct {
    Recurrent layer;
    Tensor y, gates;
    Tensor inputs;    /* x W + b; the gates themselves unless tokens share rows of x */
    Tensor recurrent; /* h' U; the gates themselves unless the cell is split */
    Matrix memory;
    const float *zeros;
} RecurrentRun;

/* A time step, and the one that it follows in the layer's direction. */
typedef struct {
    int start, running;
    int previous_start, carried; /* the first `carried` sentences have a previous step */
} Step;

static Step step_at(const Layout *layout, bool reverse, int index) {
    const int now = reverse ? layout->steps - 1 - index : index;
    const int before = reverse ? now + 1 : now - 1;
    const int running = layout_running(layout, now);
    return (Step){layout->starts[now], running, layout->starts[MAX(before, 0)],
                  MIN(running, layout_running(layout, before))};
}

static CellStep cell_step(const Tape *tape, const RecurrentRun *run, Step step, int sentence) {
    const int row = step.start + sentence;
    const bool carried = sentence < step.carried;
    return (CellStep){
        .kernels = tape->kernels,
        .units = run->y.value.columns,
        .activation = run->layer.activation,
        .gates = matrix_row(run->gates.value, row),
        .recurrent = matrix_row(run->recurrent.value, row),
        .previous_output = carried ? matrix_row(run->y.value, step.previous_start + sentence) : run->zeros,
        .previous_memory = carried ? matrix_row(run->memory, step.previous_start + sentence) : run->zeros,
        .output = matrix_row(run->y.value, row),
        .memory = matrix_row(run->memory, row),
    };
}

static Matrix transposed(Tape *tape, Matrix matrix) {
    const Matrix result = tape_scratch(tape, matrix.columns, matrix.rows);
    kernel_transpose(result, matrix);
    return result;
}

/* Backpropagation through time. The gradient of U is one large product at the end. */
static void recurrent_backward(Tape *tape, const void *operands) {
    const RecurrentRun *run = operands;
    const Layout *layout = &tape->layout;
    const int units = run->y.value.columns;
    const bool recurs = tensor_exists(run->layer.recurrent);
    const Matrix back = transposed(tape, run->layer.recurrent.value);
    const Matrix previous = tape_scratch(tape, layout->tokens, units);
    const Matrix d_memory = tape_matrix(tape, layout->sentences, units);
    float *unused = tape_matrix(tape, 1, units).data;
    for (int index = layout->steps - 1; index >= 0; index--) {
        const Step step = step_at(layout, run->layer.reverse, index);
        for (int s = 0; s < step.running; s++) {
            const int row = step.start + s;
            const CellStep forward = cell_step(tape, run, step, s);
            const CellGradients d = {
                .output = matrix_row(run->y.gradient, row),
                .memory = matrix_row(d_memory, s),
                .gates = matrix_row(run->gates.gradient, row),
                .recurrent = matrix_row(run->recurrent.gradient, row),
                .previous_output =
                    s < step.carried ? matrix_row(run->y.gradient, step.previous_start + s) : unused,
            };
            run->layer.cell->backward(&forward, &d);
            if (run->layer.rows != NULL)
                tape->kernels->add_scaled(matrix_row(run->inputs.gradient, run->layer.rows[row]), d.gates, 1,
                                          run->gates.value.columns);
            memory_copy(matrix_row(previous, row), forward.previous_output, (size_t)units * sizeof(float));
        }
        if (recurs)
            tape->kernels->multiply(matrix_rows(run->y.gradient, step.previous_start, step.carried),
                                    matrix_rows(run->recurrent.gradient, step.start, step.carried), back);
    }
    if (recurs)
        kernel_blas(run->layer.recurrent.gradient, previous, run->recurrent.gradient, BLAS_TRANSPOSE_A);
}

Tensor nn_recurrent(Tape *tape, Tensor x, const Recurrent *layer) {
    const Layout *layout = &tape->layout;
    const int width = layer->input.value.columns;
    const int units = width / layer->cell->gates;
    RecurrentRun run = {.layer = *layer, .inputs = nn_product(tape, x, layer->input, layer->bias)};
    run.gates = run.inputs;
    if (layer->rows != NULL)
        run.gates =
            (Tensor){tape_scratch(tape, layout->tokens, width), tape_scratch(tape, layout->tokens, width)};
    run.y = tape_output(tape, layout->tokens, units);
    run.recurrent = layer->cell->split ? tape_tensor(tape, layout->tokens, width) : run.gates;
    run.memory = tape_scratch(tape, layout->tokens, units);
    run.zeros = tape_matrix(tape, 1, units).data;
    for (int index = 0; index < layout->steps; index++) {
        const Step step = step_at(layout, layer->reverse, index);
        for (int row = step.start; layer->rows != NULL && row < step.start + step.running; row++)
            memory_copy(matrix_row(run.gates.value, row), matrix_row(run.inputs.value, layer->rows[row]),
                        (size_t)width * sizeof(float));
        if (tensor_exists(layer->recurrent))
            tape->kernels->multiply(matrix_rows(run.recurrent.value, step.start, step.carried),
                                    matrix_rows(run.y.value, step.previous_start, step.carried),
                                    layer->recurrent.value);
        for (int s = 0; s < step.running; s++) {
            const CellStep forward = cell_step(tape, &run, step, s);
            layer->cell->forward(&forward);
        }
    }
    tape_record(tape, recurrent_backward, &run, sizeof run);
    return run.y;
}

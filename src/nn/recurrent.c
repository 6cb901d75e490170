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

/* Backpropagation through time. The gradient of U is one large product at the end. */
static void recurrent_backward(Tape *tape, const void *operands) {
    const RecurrentRun *run = operands;
    const Layout *layout = &tape->layout;
    const int units = run->y.value.columns;
    const bool recurs = tensor_exists(run->layer.recurrent);
    const Matrix back = tape_transposed(tape, run->layer.recurrent.value);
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
    const int first =
        run->layer.reverse ? 0 : layout_running(layout, 0); /* earlier rows of `previous` are zeros */
    if (recurs && first < layout->tokens)
        nn_add_weight_gradient(tape, run->layer.recurrent.gradient,
                               matrix_rows(previous, first, layout->tokens - first),
                               matrix_rows(run->recurrent.gradient, first, layout->tokens - first));
}

/* Where it can, the product of h' U takes x W + b along from the token's row of the inputs. */
static void sum_gates(const Tape *tape, const RecurrentRun *run, Step step, const float **addends) {
    const Recurrent *layer = &run->layer;
    const bool recurs = tensor_exists(layer->recurrent);
    const bool fused = layer->rows != NULL && recurs && !layer->cell->split;
    for (int s = 0; layer->rows != NULL && s < step.running; s++) {
        addends[s] = matrix_row(run->inputs.value, layer->rows[step.start + s]);
        if (!fused || s >= step.carried)
            memory_copy(matrix_row(run->gates.value, step.start + s), addends[s],
                        (size_t)run->gates.value.columns * sizeof(float));
    }
    if (recurs)
        tape->kernels->product(&(MatrixProduct){matrix_rows(run->recurrent.value, step.start, step.carried),
                                                matrix_rows(run->y.value, step.previous_start, step.carried),
                                                layer->recurrent.value, false, fused ? addends : NULL});
}

Tensor nn_recurrent(Tape *tape, Tensor x, const Recurrent *layer) {
    const Layout *layout = &tape->layout;
    const int width = layer->input.value.columns;
    const int units = width / layer->cell->gates;
    RecurrentRun run = {.layer = *layer, .inputs = nn_product(tape, x, layer->input, layer->bias)};
    run.gates = run.inputs;
    if (layer->rows != NULL) /* their gradients will take their place */
        run.gates.gradient = run.gates.value = tape_scratch(tape, layout->tokens, width);
    run.y = tensor_exists(layer->output) ? layer->output : tape_output(tape, layout->tokens, units);
    const float **addends = ARENA_ARRAY(&tape->arena, const float *, layout->sentences);
    run.recurrent = layer->cell->split ? tape_tensor(tape, layout->tokens, width) : run.gates;
    run.memory = tape_scratch(tape, layout->tokens, units);
    run.zeros = tape_matrix(tape, 1, units).data;
    for (int index = 0; index < layout->steps; index++) {
        const Step step = step_at(layout, layer->reverse, index);
        sum_gates(tape, &run, step, addends);
        for (int s = 0; s < step.running; s++) {
            const CellStep forward = cell_step(tape, &run, step, s);
            layer->cell->forward(&forward);
        }
    }
    tape_record(tape, recurrent_backward, &run, sizeof run);
    return run.y;
}

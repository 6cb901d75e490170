/* The kernels, written once over a vector type and compiled once for each instruction set.
 *
 * The including file defines:
 *   Floats, Ints, Bytes   vectors of WIDTH floats, int32 and quads of bytes
 *   TILE_REGISTERS        the sums that registers can hold during a product
 *   BYTE_ROWS, BYTE_VECTORS the shape of an int8 tile
 *   STATE_OFFSET          128 if states multiply as unsigned bytes, else 0
 *   SQUARE                optionally, the side of what transpose_square turns over
 *   v_*                   the operations that plain.c spells out
 *   SET, SET_NAME, SET_SUPPORTED */
#include "kernel/body_inference.h"
#include "kernel/body_product.h"
#include "kernel/body_training.h"
#include "kernel/body_transformer.h"

const Kernels SET = {
    .name = SET_NAME,
    .supported = SET_SUPPORTED,
    .width = WIDTH,
    .state_offset = STATE_OFFSET,
    .multiply = multiply,
    .product = general_product,
    .transpose = transpose,
    .drop = drop,
    .add_scaled = add_scaled,
    .add_rows = add_rows,
    .max_rows = max_rows,
    .tanh = tanh_all,
    .sigmoid = sigmoid_all,
    .exp = exp_all,
    .argmax = argmax,
    .largest = largest,
    .claim_max = claim_max,
    .lstm_forward = lstm_forward,
    .lstm_backward = lstm_backward,
    .to_fixed = to_fixed,
    .from_fixed = from_fixed,
    .join_gradients = join_gradients,
    .adam = adam,
    .lstm_step = lstm_step,
    .project = project,
    .attend = attend,
    .state_max = state_max,
    .affine = affine,
    .gelu = gelu,
    .softmax = softmax,
    .layer_norm = layer_norm,
};

/* The network of a teacher: BERT, or MPNet, which adds a bias by distance to the attention scores. */
#ifndef RETAG_ENCODER_TRANSFORMER_H
#define RETAG_ENCODER_TRANSFORMER_H

#include "encoder/safetensors.h"
#include "kernel/kernel.h"

typedef struct {
    Packed weights; /* [inputs, outputs] */
    float *bias;    /* padded as the weights' columns are */
} TransformerDense;

typedef struct {
    float *gain, *bias;
} TransformerNorm;

typedef struct {
    TransformerDense mix; /* queries, keys and values side by side; the queries are already scaled */
    TransformerDense merge, expand, contract;
    TransformerNorm after_attention, after_contraction;
} TransformerLayer;

typedef struct {
    int width, inner_width, heads, layer_count, vocabulary;
    int longest; /* the subwords that a text may have */
    /* MPNet counts positions from after its padding id, and gives that id itself as the position of a
     * padding token. NONE for BERT, which counts from 0. */
    int padding;
    float epsilon;

    Str mapping; /* the embeddings stay in the file, whose pages the ranks of a node share */
    StoredTensor words, positions;
    float *segment;       /* [width], added to every embedding; or NULL */
    float *distance_bias; /* [heads][2 longest - 1], by key - query + longest - 1; or NULL */
    TransformerNorm after_embedding;
    TransformerLayer *layers;
    Arena arena;
} Transformer;

/* Reads config.json and the weights. The caller frees the transformer, even after a failure. */
bool transformer_load(Transformer *transformer, HubFolder *folder, Str module, Error *error);
void transformer_free(Transformer *transformer);

/* Runs texts that lie end to end, with no padding; `ends` says where each one ends. The result,
 * [subwords, width], lies in `scratch`. */
Matrix transformer_forward(const Transformer *transformer, const int *subwords, const IntVector *ends,
                           Arena *scratch);

#endif

/* A model: its settings, vocabulary, labels, weights and the rules it was trained with. */
#ifndef RETAG_MODEL_MODEL_H
#define RETAG_MODEL_MODEL_H

#include "config/settings.h"
#include "model/blend.h"
#include "model/ngrams.h"
#include "model/reasons.h"
#include "nn/recall.h"
#include "store/store.h"

enum { LAYER_LIMIT = 64, LABEL_LIMIT = 10000 };

/* Parameter ids, NONE where the settings leave one out. D is the width of the top layer's output,
 * and n the number of a head's classes. */
typedef struct {
    int input, bias, recurrent;
    int output; /* of a Jordan layer below the slot head: what it feeds back */
} LayerWeights;

typedef struct {
    int project; /* [D, D]: W of the attention score */
    int context; /* [D, 1 or n]: c, for intents */
    int output;  /* [D, n] */
} SideWeights;

typedef struct {
    int keys, labels, ages; /* the state: see Memory */
    int weight;             /* [1, 1] */
    int context;            /* [D, 1]: gives a two-sided intent head one sentence vector to ask with */
} MemoryWeights;

/* Of the turns around one, PREVIOUS is the nearest earlier turn of another party, or failing that the turn
 * just before. EARLIER is the other turns before, as far as the `context` setting reaches. NEXT and LATER
 * mirror them. */
typedef enum { CONTEXT_PREVIOUS, CONTEXT_EARLIER, CONTEXT_NEXT, CONTEXT_LATER, CONTEXT_PARTS } ContextPart;

enum { SIDE_POSITIVE, SIDE_NEGATIVE, SIDE_COUNT };

typedef struct {
    int tags;   /* the embeddings of REtags */
    int output; /* to n classes: from h for slots, from the REtags' embedding for intents */
    int pooled; /* [D, n] */
    int around; /* [CONTEXT_PARTS * embedding, n]: from the turns around */
    int bias;
    SideWeights sides[SIDE_COUNT];
    int offsets, shared; /* the output-level fusion */
    MemoryWeights memory;
} HeadWeights;

typedef struct {
    int words;
    LayerWeights layers[LAYER_LIMIT][2];
    HeadWeights intent, slot;
} Weights;

/* One epoch of training. The dev scores are NaN without a dev set. */
typedef struct {
    double loss, gradient_norm, dev_accuracy, dev_f1;
} Epoch;

typedef struct {
    Settings settings;
    Dict words, intents, slots;    /* a head exists if it has labels */
    Dict slot_tags;                /* the names of slot REtags: labels, and their short forms */
    Dict context_words;            /* empty in a model that sees no context */
    Dict speakers, other_speakers; /* the parties whose turns it learnt from, and the rest that it met */
    Parameters parameters;
    Weights weights;
    Ngrams ngrams, tagger;
    Reasons reasons;
    Blend blend;
    FloatVector balance; /* by intent, as in Opinions; empty in format 1 */
    Trust trust;
    RuleFiles rules;
    int64_t seed, examples, best_epoch; /* the epoch, from 1, whose weights these are */
    VECTOR(Epoch) history;
    uint64_t checksum; /* of its file */
    Arena arena;
} Model;

extern const StoreFormat MODEL_FORMAT;

/* Fill in the words and labels, then declare the weights, which start at zero. */
Model *model_create(const Settings *settings);
void model_declare_weights(Model *model);
void model_keep_rules(Model *model, const RuleFiles *files);
void model_destroy(Model *model);

bool model_save(const Model *model, const char *path, Error *error);
Model *model_load(const char *path, Error *error); /* NULL on failure */

/* The slot head's classes are O, then B- of every label, then I- of every label. */
enum { TAG_OUTSIDE = 0 };

static inline int model_tag_count(const Model *model) {
    return dict_count(&model->slots) > 0 ? 1 + 2 * dict_count(&model->slots) : 0;
}

static inline int model_tag(const Model *model, int label, bool inside) {
    return 1 + label + (inside ? dict_count(&model->slots) : 0);
}

static inline bool model_has_context(const Model *model) {
    return dict_count(&model->context_words) > 0;
}

/* A parameter's values; no data for NONE. */
static inline Matrix model_matrix(const Model *model, int id) {
    return id != NONE ? parameter_values(&model->parameters, id) : (Matrix){0};
}

static inline Memory model_memory(const Model *model, const HeadWeights *head) {
    return (Memory){model_matrix(model, head->memory.keys), model_matrix(model, head->memory.labels),
                    model_matrix(model, head->memory.ages)};
}

/* The row of the word table for a word of the vocabulary. */
static inline int model_word_row(int id) {
    return 1 + id;
}

/* Training treats some words as if it had never seen them, and hides even the letters of others. */
typedef enum { WORD_PLAIN, WORD_UNSEEN, WORD_HIDDEN } WordSight;

/* Appends the rows of the word table whose mean is the word's vector. */
void model_word_rows(const Model *model, Str word, WordSight sight, IntVector *rows);
int model_word_table_rows(const Model *model);
int model_context_row(const Model *model, int id); /* of a word in Model.context_words */

#endif

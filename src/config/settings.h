/* What --set and presets control: the model's shape and how it is trained.
 * settings.c declares each one's name, default and help. */
#ifndef RETAG_CONFIG_SETTINGS_H
#define RETAG_CONFIG_SETTINGS_H

#include <limits.h>

#include "base/str.h"

enum { EMBEDDING_LIMIT = 4096, CONTEXT_LIMIT = 64 };

typedef enum { CELL_FEEDFORWARD, CELL_ELMAN, CELL_JORDAN, CELL_LSTM, CELL_GRU, CELL_COUNT } CellKind;
typedef enum { ACTIVATION_TANH, ACTIVATION_RELU, ACTIVATION_LINEAR } Activation;
typedef enum { INPUT_WORDS, INPUT_ONEHOT, INPUT_OTHER, INPUT_HASHING } InputKind;
typedef enum { VECTORS_FROZEN, VECTORS_TUNED } VectorsMode;
typedef enum { HEADS_BOTH, HEADS_INTENT, HEADS_SLOT } Heads;
typedef enum { JOINED_KEEP, JOINED_FIRST } Joined;
typedef enum { LOGIT_OFF, LOGIT_PLAIN, LOGIT_SHARED } LogitFusion;
typedef enum { TAGS_FULL, TAGS_SHORT } TagDetail;
typedef enum { ATTENTION_SINGLE, ATTENTION_TWO } Attention;
typedef enum { GUIDE_NONE = 0, GUIDE_POSITIVE = 1, GUIDE_NEGATIVE = 2, GUIDE_BOTH = 3 } Guidance;
typedef enum { SLOT_LOSS_TOKENS, SLOT_LOSS_SEQUENCE } SlotLoss;
typedef enum { SCHEDULE_LINEAR, SCHEDULE_CONSTANT } Schedule;

/* A choice is held as an int: its place in the enum above. */
typedef struct {
    int cell, activation, hidden, layers, directions;
    int input, embedding, buckets;
    char vectors[PATH_MAX]; /* empty for none */
    int vectors_mode, vectors_limit;
    int heads, joined, pooling, context, ngrams, slot_loss, memory, memory_keys;
    int feat, tag_embedding, tags, logit, attention, slot_attention, attention_loss;
    double beta, rule_bonus, rule_dropout, clue_dropout, context_dropout;
    int blend_folds, rounds, unlabelled_rows;
    int common_intents, common_shots, random_rows;
    int epochs, steps, batch, patience, schedule, warmup, shared_dropout;
    double learning_rate, clip, dropout, word_dropout, smoothing, balance, holdout;
} Settings;

Settings settings_default(void);
bool settings_set(Settings *settings, Str key, Str value, Error *error);
bool settings_assign(Settings *settings, Str assignment, Error *error); /* KEY=VALUE */
bool settings_is_path(Str key);

/* `name` is a built-in preset, or the path of a file like those in conf/presets. */
bool settings_apply_preset(Settings *settings, const char *name, Error *error);

/* Every setting but the paths as a `key = value` line, and back. `origin` names the text in
 * messages, and a path in the text is relative to it. */
void settings_write(const Settings *settings, Buffer *text);
bool settings_read(Settings *settings, Str text, const char *origin, Error *error);

void settings_write_help(Buffer *help);

/* Generated from conf/presets; ends with a NULL name. */
typedef struct {
    const char *name, *text;
} Preset;

extern const Preset PRESETS[];

#endif

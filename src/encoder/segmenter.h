/* The "model" of tokenizer.json: cuts one word into the subwords of a vocabulary. */
#ifndef RETAG_ENCODER_SEGMENTER_H
#define RETAG_ENCODER_SEGMENTER_H

#include "base/dict.h"
#include "encoder/glyph.h"
#include "encoder/hub.h"

typedef struct {
    int id;
    double score; /* Unigram: a log probability */
} SubwordEntry;

/* A place between two characters of a word, and the best way that Unigram has found to reach it. */
typedef struct {
    size_t byte;
    size_t from; /* the place where the last subword starts */
    int id;      /* of that subword, or NONE */
    double score;
} SubwordCut;

typedef struct {
    bool is_unigram; /* else WordPiece */
    Dict spellings;
    VECTOR(SubwordEntry) entries; /* by spelling */
    size_t longest_spelling;      /* in bytes */
    SubwordEntry unknown;
    Buffer prefix;    /* WordPiece: marks a subword that continues a word */
    int longest_word; /* WordPiece: one of more characters is unknown */

    Buffer word, key;
    VECTOR(SubwordCut) cuts;
} SubwordSegmenter;

/* Every id is below `id_count`. The caller frees the segmenter, even after a failure. */
bool segmenter_load(SubwordSegmenter *segmenter, const Json *model, int id_count, const char *path,
                    Error *error);
void segmenter_free(SubwordSegmenter *segmenter);

/* Appends the ids of a word's subwords. */
void segmenter_run(SubwordSegmenter *segmenter, const Glyph *glyphs, size_t count, IntVector *out);

#endif

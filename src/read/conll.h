/* The lines of a CoNLL file, and which of its columns holds what. */
#ifndef RETAG_READ_CONLL_H
#define RETAG_READ_CONLL_H

#include "base/dict.h"

enum { CONLL_COLUMN_LIMIT = 32 };

typedef struct {
    int columns;
    int word, tag, intent; /* columns; `tag` and `intent` may be NONE */
    bool numbered;         /* the first column counts the words, as in CoNLL-U */
    bool tabs;             /* separate the columns, so that a word may hold spaces */
    bool prefixed;         /* tags are like B-city, and not bare labels */
    bool characters;       /* each token is a character of a script without spaces, or one among them */
    bool convincing;       /* the file can hardly be anything else */
} ConllLayout;

ConllLayout conll_layout(Str start);

typedef enum { CONLL_BLANK, CONLL_COMMENT, CONLL_TOKEN, CONLL_MULTIWORD, CONLL_OTHER } ConllKind;

typedef struct {
    ConllKind kind;
    Str word, tag, intent; /* of a token; the word is empty where the token is a space */
    int parts;             /* of a multiword token: how many of the next tokens it stands for */
    bool glued;            /* no space follows it */
} ConllLine;

ConllLine conll_line(const ConllLayout *layout, Str line);

#endif

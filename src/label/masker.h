/* Masks labelled rows before they are written anywhere. Each masked code point becomes one RESULT_MASK. */
#ifndef RETAG_LABEL_MASKER_H
#define RETAG_LABEL_MASKER_H

#include "label/redaction.h"
#include "store/result.h"

typedef struct Masker Masker;

/* `slots` are the labels that rows refer to by number. The redaction must outlive it. */
Masker *masker_create(const Redaction *redaction, const Dict *slots);
void masker_destroy(Masker *masker);

/* A masked copy, which lasts until the next call. */
const Block *masker_run(Masker *masker, const Block *block);

#endif

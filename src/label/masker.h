/* Masks labelled rows before they are written anywhere. docs/redaction.md describes it. */
#ifndef RETAG_LABEL_MASKER_H
#define RETAG_LABEL_MASKER_H

#include "batch/batch.h"
#include "rules/rules.h"

/* What is masked, besides what mask/sensitive.h finds. */
typedef struct {
    const StrVector *slots; /* labels, which may be short */
    const StrVector *kept;  /* columns that are left alone; "id" is the row's id */
    RuleSet *rules;         /* its own, or NULL: whatever their groups match is masked */
    uint64_t rules_stamp;   /* of their files, whose content must not reach the result */
} Redaction;

typedef struct Masker Masker;

/* The redaction must outlive it. */
Masker *masker_create(const Redaction *redaction);
void masker_destroy(Masker *masker);

/* The batch holds whole calls. Each masked code point becomes one MASK_CHARACTER. */
void masker_run(Masker *masker, Batch *batch);

#endif

/* Trying one pattern on a corpus. */
#ifndef RETAG_WORKBENCH_GREP_H
#define RETAG_WORKBENCH_GREP_H

#include "inspect/sheet.h"
#include "read/reader.h"
#include "rules/rules.h"

typedef struct {
    Str pattern;
    Str speaker, after; /* as a rule's options, or empty */
} GrepQuery;

/* The pattern is a slot rule's if it has a named group, and else an intent rule's. It may use the lists,
 * definitions, speakers and cues of `context`. After a failure with STATUS_PARTIAL the sheet is written all
 * the same. */
bool grep_write(Sheet *sheet, GrepQuery query, const RuleSet *context, const StrVector *inputs,
                ReadOptions options, Error *error);

#endif

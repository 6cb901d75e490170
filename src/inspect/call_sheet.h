/* One labelled call: its turns with their cues, its reason, and its flags with their evidence. */
#ifndef RETAG_INSPECT_CALL_SHEET_H
#define RETAG_INSPECT_CALL_SHEET_H

#include "inspect/sheet.h"
#include "model/model.h"
#include "rules/rules.h"

typedef struct {
    const Batch *turns; /* in order; a result has only those that --where chose */
    const Batch *calls;
    int call;             /* the row of `calls` that sums it up */
    const RuleSet *rules; /* that labelled it */
    const Model *model;   /* likewise; or NULL, if there was none or it is not at hand */
} LabelledCall;

void call_sheet_write(Sheet *sheet, const LabelledCall *call);

#endif

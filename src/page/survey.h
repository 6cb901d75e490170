/* One pass over labelled rows, in bounded memory, for all that a page says about them. */
#ifndef RETAG_PAGE_SURVEY_H
#define RETAG_PAGE_SURVEY_H

#include "page/gallery.h"

/* Borrows everything, for as long as the survey lasts. */
typedef struct {
    Legend *legend; /* of the rows */
    const StrVector *rule_sources;
    int intents;             /* about how many there are */
    const char *time_column; /* NULL to find it */
    size_t example_bytes;
} SurveyOptions;

typedef struct RowSurvey RowSurvey;

RowSurvey *survey_create(const SurveyOptions *options);
void survey_destroy(RowSurvey *survey);
void survey_add(RowSurvey *survey, const Batch *batch, int row); /* it is scored if it has gold labels */

/* Page data. `attender` may be NULL. Fails if the
 * options name a time column in which no row has a time. */
bool survey_write(JsonWriter *json, const RowSurvey *survey, Attender *attender, Error *error);

#endif

/* The two sources of a page's rows. Each surveys them, and appends the page data. */
#ifndef RETAG_PAGE_ROWS_H
#define RETAG_PAGE_ROWS_H

#include "page/sources.h"

/* The newest result's rows. One that has the text of a gold example is scored against it. */
bool page_survey_result(JsonWriter *json, const Page *page, Error *error);

/* The gold examples, as the model labels them with the rules that it carries. */
bool page_survey_gold(JsonWriter *json, const Page *page, Error *error);

#endif

/* The morning brief: tonight's calls against earlier nights', by reason, flag and topic. */
#ifndef RETAG_PAGE_BRIEF_H
#define RETAG_PAGE_BRIEF_H

#include "page/sources.h"

bool page_has_brief(const Page *page);

/* Page data, which takes the room that is left. */
bool brief_write(JsonWriter *json, const Page *page, Error *error);

#endif

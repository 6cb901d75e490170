/* A Rasa project's regexes and look-up tables as a rule file. */
#ifndef RETAG_WORKBENCH_RASA_IMPORT_H
#define RETAG_WORKBENCH_RASA_IMPORT_H

#include "base/str.h"

/* `names` are files, folders or patterns. Warns of what cannot be converted, and fails if nothing can. */
bool rasa_import_rules(const StrVector *names, Buffer *rules, Error *error);

#endif

/* The items of a Rasa project's NLU data, in YAML, Markdown or JSON. */
#ifndef RETAG_READ_RASA_H
#define RETAG_READ_RASA_H

#include "base/json.h"

typedef enum { RASA_INTENT, RASA_REGEX, RASA_LOOKUP, RASA_SYNONYM, RASA_UNKNOWN } RasaKind;

/* An example, a pattern, or an entry of a look-up table or of a synonym. */
typedef struct {
    RasaKind kind;
    Str name, text;
    int line;          /* from 0 */
    const char *fault; /* what is wrong with it, or NULL */
} RasaEntry;

typedef VECTOR(RasaEntry) RasaEntries;

/* Appends the entries of a YAML document. False if it is no Rasa file; one of stories has no entries. */
bool rasa_list_yaml(const Json *document, RasaEntries *entries);

/* Whether the text starts as the Markdown of Rasa 1 does, with NLU data or with stories. */
bool rasa_is_markdown(Str start);
void rasa_list_markdown(Str text, Arena *arena, RasaEntries *entries);

/* The same for a file of any of the three kinds. Strings lie in `arena`. A look-up table that JSON gives
 * as a path is read from there, and an entity with a value of its own gives a synonym. */
bool rasa_list_file(const char *path, Arena *arena, RasaEntries *entries, Error *error);

#endif

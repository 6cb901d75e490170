/* YAML as the same tree as JSON. Every scalar is a string, or null if it is left empty. */
#ifndef RETAG_READ_YAML_H
#define RETAG_READ_YAML_H

#include "base/json.h"

/* A list of the documents in `text`, which is valid UTF-8. The line of a block scalar is that of its
 * first line of content. An alias shares its anchor's content, and aliases that would multiply the size
 * are refused. Returns NULL on failure, and then says why in `fault`. */
const Json *yaml_parse(Str text, Arena *arena, JsonFault *fault);

#endif

#include "read/origin.h"

#include <inttypes.h>

#include "base/json_writer.h"

enum { INHERITED_LIMIT = 64, INHERITED_BYTES = 1024 };

static Str outer_name(const Origin *origin) {
    Reader *reader = origin->reader;
    const int64_t line = origin->line + origin->document->line;
    return origin->is_file || origin->is_turn ? str_from(reader->path)
           : origin->offset > 0 ? arena_printf(&reader->document, "%s:%" PRId64 "@%" PRId64, reader->path,
                                               line, origin->offset)
                                : arena_printf(&reader->document, "%s:%" PRId64, reader->path, line);
}

Str origin_name(const Origin *origin) {
    const Str name = outer_name(origin);
    return origin->suffix.size > 0
               ? arena_printf(&origin->reader->document, "%s#%.*s", name.data, STR_ARGS(origin->suffix))
               : name;
}

bool origin_is_flat(const Json *value) {
    for (const Json *child = value->child; child != NULL; child = child->next)
        if (child->kind == JSON_ARRAY || child->kind == JSON_OBJECT)
            return false;
    return true;
}

void origin_add(const Origin *origin, const Json *place, Record record) {
    record.line = origin->line + place->line;
    VECTOR_PUSH(origin->reader->records, record);
}

void origin_reject(const Origin *origin, const Json *place, const char *reason) {
    Reader *reader = origin->reader;
    reader->scratch.count = 0;
    json_write(&reader->scratch, place);
    reader_add_rejected(reader, origin->line + place->line, buffer_str(&reader->scratch), "%s", reason);
}

static bool is_small(Buffer *written, const Json *member) {
    written->count = 0;
    if (member->kind == JSON_OBJECT)
        json_write(written, member);
    return member->kind != JSON_ARRAY &&
           written->count + member->text.size + member->key.size <= INHERITED_BYTES;
}

const Json *origin_inherit(const Origin *origin, const Json *object, const Json *skipped, const Json *outer) {
    JsonMaker members = json_make(&origin->reader->document, JSON_OBJECT);
    int count = 0;
    for (const Json *member = outer; member != NULL; member = member->next)
        count++;
    for (const Json *member = object->child; member != NULL && count < INHERITED_LIMIT; member = member->next)
        if (member != skipped && is_small(&origin->reader->scratch, member)) {
            json_add(&members, member->key, member);
            count++;
        }
    *members.tail = (Json *)outer;
    return members.root->child;
}

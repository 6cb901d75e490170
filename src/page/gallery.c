#include "page/gallery.h"

#include <inttypes.h>
#include <math.h>

#include "page/data.h"

enum { SHOWN_LIMIT = 2000, KEPT_LIMIT = 40000, RULES_SHOWN = 12 };

typedef struct {
    uint64_t hash;
    int64_t count;
    char *members;       /* of its JSON object */
    char *text, *intent; /* NULL if its attention is not to be shown */
} Kept;

typedef VECTOR(Kept) GalleryGroup; /* by rising hash */

struct Gallery {
    VECTOR(GalleryGroup) groups;
    size_t quota; /* of a group */
    const StrVector *rule_names;
    Buffer scratch;
};

Gallery *gallery_create(int groups, const StrVector *rule_names) {
    Gallery *gallery = NEW(Gallery);
    gallery->quota = (size_t)MIN(SHOWN_LIMIT, MAX(2, KEPT_LIMIT / groups));
    gallery->rule_names = rule_names;
    return gallery;
}

static void free_kept(Kept *kept) {
    free(kept->members);
    free(kept->text);
    free(kept->intent);
}

void gallery_destroy(Gallery *gallery) {
    for (size_t g = 0; g < gallery->groups.count; g++) {
        for (size_t i = 0; i < gallery->groups.items[g].count; i++)
            free_kept(&gallery->groups.items[g].items[i]);
        VECTOR_FREE(gallery->groups.items[g]);
    }
    VECTOR_FREE(gallery->groups);
    VECTOR_FREE(gallery->scratch);
    free(gallery);
}

static void write_slots(Buffer *out, const ShownRow *row) {
    const size_t start = out->count;
    Str values = row->slot_values;
    data_open(out, "slots", '[');
    for (int i = 0; i < row->labels.span_count && data_has_room(out, start); i++) {
        const Span *span = &row->labels.spans[i];
        if (span->start >= DATA_TEXT_LIMIT)
            break;
        data_open(out, NULL, '{');
        data_text(out, "label", span->label);
        data_count(out, "start", span->start);
        data_count(out, "end", span->end);
        const Str value = slot_values_next(&values);
        if (value.size > 0)
            data_text(out, "value", value);
        data_close(out, '}');
    }
    data_close(out, ']');
}

static void write_members(Buffer *out, const ShownRow *row, const StrVector *rule_names) {
    char *place = str_format("%.*s:%" PRId64, STR_ARGS(row->file), row->line);
    data_text(out, "id", row->id.size > 0 ? row->id : str_from(place));
    free(place);
    data_text(out, "text", row->text);
    data_text(out, "intent", row->labels.intent);
    data_number(out, "confidence", (double)row->confidence);
    if (row->status == ROW_REJECTED)
        data_text(out, "reason", row->reason);
    if (row_has_wrong_intent(row))
        data_text(out, "gold", row->gold->labels.intent);
    write_slots(out, row);
    data_open(out, "rules", '[');
    for (int i = 0; i < MIN(row->fired_count, RULES_SHOWN); i++)
        data_text(out, NULL, rule_names->items[row->fired[i]]);
    data_close(out, ']');
}

static Kept keep(Gallery *gallery, const ShownRow *row, uint64_t hash) {
    const bool attended = row->labels.intent.size > 0 && utf8_length(row->text) <= DATA_TEXT_LIMIT &&
                          str_find(row->text, '\0') == row->text.size;
    gallery->scratch.count = 0;
    write_members(&gallery->scratch, row, gallery->rule_names);
    return (Kept){hash, 1, str_copy(buffer_str(&gallery->scratch)), attended ? str_copy(row->text) : NULL,
                  attended ? str_copy(row->labels.intent) : NULL};
}

static size_t find_place(const GalleryGroup *group, uint64_t hash) {
    size_t low = 0;
    for (size_t high = group->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (group->items[middle].hash < hash)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void gallery_offer(Gallery *gallery, int group_number, const ShownRow *row) {
    while (gallery->groups.count <= (size_t)group_number)
        VECTOR_PUSH(gallery->groups, (GalleryGroup){0});
    GalleryGroup *group = &gallery->groups.items[group_number];
    const uint64_t hash = str_hash(row->text, 0);
    const size_t place = find_place(group, hash);
    if (place < group->count && group->items[place].hash == hash) {
        group->items[place].count++;
    } else if (place < gallery->quota) {
        VECTOR_PUSH(*group, (Kept){0});
        memmove(group->items + place + 1, group->items + place, (group->count - 1 - place) * sizeof(Kept));
        group->items[place] = keep(gallery, row, hash);
        if (group->count > gallery->quota)
            free_kept(&group->items[--group->count]);
    }
}

/* Start, end and thousandths of the weight, for each token. */
static void write_attention(Buffer *out, const Kept *kept, Attender *attender) {
    int count = 0;
    const TokenWeight *weights = attender_run(attender, str_from(kept->text), str_from(kept->intent), &count);
    data_open(out, "attention", '[');
    for (int i = 0; i < count; i++) {
        data_open(out, NULL, '[');
        data_count(out, NULL, weights[i].origin.start);
        data_count(out, NULL, weights[i].origin.end);
        data_count(out, NULL, lroundf(1000 * weights[i].weight));
        data_close(out, ']');
    }
    data_close(out, ']');
}

void gallery_write(Buffer *out, const Gallery *gallery, Attender *attender) {
    int shown = 0;
    data_open(out, "examples", '[');
    for (size_t turn = 0; turn < gallery->quota; turn++)
        for (size_t g = 0; g < gallery->groups.count && shown < SHOWN_LIMIT && out->count < DATA_TOTAL_BYTES;
             g++) {
            if (turn >= gallery->groups.items[g].count)
                continue;
            const Kept *kept = &gallery->groups.items[g].items[turn];
            data_open(out, NULL, '{');
            buffer_append(out, str_from(kept->members));
            data_count(out, "count", kept->count);
            if (attender != NULL && kept->text != NULL)
                write_attention(out, kept, attender);
            data_close(out, '}');
            shown++;
        }
    data_close(out, ']');
}

#include "page/gallery.h"

#include <math.h>

#include "batch/copy.h"
#include "page/put.h"

enum { SHOWN_LIMIT = 2000, KEPT_LIMIT = 40000, RULES_SHOWN = 12 };

typedef struct {
    uint64_t hash;
    int64_t count;
    Buffer row; /* packed */
} Kept;

typedef VECTOR(Kept) GalleryGroup; /* by rising hash */

struct Gallery {
    VECTOR(GalleryGroup) groups;
    size_t quota; /* of a group */
    Batch row;    /* the one at hand */
};

Gallery *gallery_create(int groups, Legend *legend) {
    Gallery *gallery = NEW(Gallery);
    gallery->quota = (size_t)MIN(SHOWN_LIMIT, MAX(2, KEPT_LIMIT / groups));
    gallery->row.legend = legend;
    return gallery;
}

void gallery_destroy(Gallery *gallery) {
    for (size_t g = 0; g < gallery->groups.count; g++) {
        for (size_t i = 0; i < gallery->groups.items[g].count; i++)
            VECTOR_FREE(gallery->groups.items[g].items[i].row);
        VECTOR_FREE(gallery->groups.items[g]);
    }
    VECTOR_FREE(gallery->groups);
    batch_free(&gallery->row);
    free(gallery);
}

/* One code point more than is shown, so that it is known to be cut. */
static void clip(Batch *kept, const Batch *batch, int row, Column column) {
    const Str text = batch_text(batch, column, row);
    batch_set_text(kept, column, 0, str_slice(text, 0, utf8_skip(text, 0, DATA_TEXT_LIMIT + 1)));
}

static Kept keep(Gallery *gallery, const Batch *batch, int row, uint64_t hash) {
    Batch *clipped = &gallery->row;
    Kept kept = {.hash = hash, .count = 1};
    batch_clear(clipped);
    batch_append_row(clipped, batch, row);
    Labels labels = batch_labels(batch, SET_PREDICTED, row, &clipped->arena);
    while (labels.span_count > 0 && labels.spans[labels.span_count - 1].start >= DATA_TEXT_LIMIT)
        labels.span_count--;
    batch_set_labels(clipped, SET_PREDICTED, 0, &labels);
    clip(clipped, batch, row, COLUMN_TEXT);
    clip(clipped, batch, row, COLUMN_ID);
    batch_set_text(clipped, COLUMN_CARRIED, 0, STR(""));
    batch_pack(clipped, &kept.row);
    return kept;
}

static size_t find_place(const GalleryGroup *group, uint64_t hash) {
    size_t place = 0;
    BISECT(place, group->count, group->items[place].hash < hash);
    return place;
}

void gallery_offer(Gallery *gallery, int group_number, const Batch *batch, int row) {
    while (gallery->groups.count <= (size_t)group_number)
        VECTOR_PUSH(gallery->groups, (GalleryGroup){0});
    GalleryGroup *group = &gallery->groups.items[group_number];
    const uint64_t hash = str_hash(batch_text(batch, COLUMN_TEXT, row), 0);
    const size_t place = find_place(group, hash);
    if (place < group->count && group->items[place].hash == hash) {
        group->items[place].count++;
    } else if (place < gallery->quota) {
        VECTOR_PUSH(*group, (Kept){0});
        memmove(group->items + place + 1, group->items + place, (group->count - 1 - place) * sizeof(Kept));
        group->items[place] = keep(gallery, batch, row, hash);
        if (group->count > gallery->quota)
            free(group->items[--group->count].row.items);
    }
}

static void write_members(JsonWriter *json, Batch *row) {
    const NumberList fired = batch_list(row, COLUMN_FIRED, 0);
    json_put_text(json, "id", batch_row_id(row, 0, &row->arena));
    json_put_text(json, "text", batch_text(row, COLUMN_TEXT, 0));
    json_put_text(json, "intent", batch_intent(row, SET_PREDICTED, 0));
    json_put_real(json, "confidence", batch_real(row, COLUMN_CONFIDENCE, 0));
    if (batch_is_rejected(row, 0))
        json_put_text(json, "reason", batch_text(row, COLUMN_FAULT, 0));
    if (row_has_wrong_intent(row, 0))
        json_put_text(json, "gold", batch_intent(row, SET_GOLD, 0));
    page_put_slots(json, row, 0);
    json_open(json, "rules", JSON_ARRAY);
    for (int i = 0; i < MIN(fired.count, RULES_SHOWN); i++)
        json_put_text(json, NULL, legend_name(row->legend, NAMES_RULES, fired.items[i]));
    json_close(json);
}

/* Start, end and thousandths of the weight, for each token. */
static void write_attention(JsonWriter *json, const Batch *row, Attender *attender) {
    const Str text = batch_text(row, COLUMN_TEXT, 0);
    const Str intent = batch_intent(row, SET_PREDICTED, 0);
    if (intent.size == 0 || utf8_length(text) > DATA_TEXT_LIMIT || str_find(text, '\0') < text.size)
        return;
    int count = 0;
    const TokenWeight *weights = attender_run(attender, text, intent, &count);
    json_open(json, "attention", JSON_ARRAY);
    for (int i = 0; i < count; i++) {
        json_open(json, NULL, JSON_ARRAY);
        json_put_integer(json, NULL, weights[i].origin.start);
        json_put_integer(json, NULL, weights[i].origin.end);
        json_put_integer(json, NULL, lroundf(1000 * weights[i].weight));
        json_close(json);
    }
    json_close(json);
}

void gallery_write(JsonWriter *json, Gallery *gallery, Attender *attender, size_t bytes) {
    const size_t end = json->out->count + MIN(bytes, page_room(json));
    int shown = 0;
    json_open(json, "examples", JSON_ARRAY);
    for (size_t turn = 0; turn < gallery->quota; turn++)
        for (size_t g = 0; g < gallery->groups.count && shown < SHOWN_LIMIT && json->out->count < end; g++) {
            if (turn >= gallery->groups.items[g].count)
                continue;
            const Kept *kept = &gallery->groups.items[g].items[turn];
            Str packed = buffer_str(&kept->row);
            batch_clear(&gallery->row);
            batch_unpack(&gallery->row, &packed);
            json_open(json, NULL, JSON_OBJECT);
            write_members(json, &gallery->row);
            json_put_integer(json, "count", kept->count);
            if (attender != NULL)
                write_attention(json, &gallery->row, attender);
            json_close(json);
            shown++;
        }
    json_close(json);
}

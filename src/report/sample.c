#include "report/sample.h"

#include <inttypes.h>
#include <math.h>

#include "report/page_data.h"

enum { SHOWN_LIMIT = 2000, KEPT_LIMIT = 40000, RULES_SHOWN = 12 };

typedef struct {
    uint64_t hash;
    int64_t count;
    char *members;       /* of its JSON object */
    char *text, *intent; /* NULL if its attention is not to be shown */
} Kept;

typedef VECTOR(Kept) Group; /* by rising hash */

struct Sample {
    VECTOR(Group) groups;
    size_t quota; /* of a group */
    const StrVector *rule_names;
    Buffer scratch;
};

Sample *sample_create(int groups, const StrVector *rule_names) {
    Sample *sample = NEW(Sample);
    sample->quota = (size_t)MIN(SHOWN_LIMIT, MAX(2, KEPT_LIMIT / groups));
    sample->rule_names = rule_names;
    return sample;
}

static void free_kept(Kept *kept) {
    free(kept->members);
    free(kept->text);
    free(kept->intent);
}

void sample_destroy(Sample *sample) {
    for (size_t g = 0; g < sample->groups.count; g++) {
        for (size_t i = 0; i < sample->groups.items[g].count; i++)
            free_kept(&sample->groups.items[g].items[i]);
        VECTOR_FREE(sample->groups.items[g]);
    }
    VECTOR_FREE(sample->groups);
    VECTOR_FREE(sample->scratch);
    free(sample);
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

static Kept keep(Sample *sample, const ShownRow *row, uint64_t hash) {
    const bool attended = row->labels.intent.size > 0 && utf8_length(row->text) <= DATA_TEXT_LIMIT &&
                          str_find(row->text, '\0') == row->text.size;
    sample->scratch.count = 0;
    write_members(&sample->scratch, row, sample->rule_names);
    return (Kept){hash, 1, str_copy(buffer_str(&sample->scratch)), attended ? str_copy(row->text) : NULL,
                  attended ? str_copy(row->labels.intent) : NULL};
}

static size_t find_place(const Group *group, uint64_t hash) {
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

void sample_offer(Sample *sample, int group_number, const ShownRow *row) {
    while (sample->groups.count <= (size_t)group_number)
        VECTOR_PUSH(sample->groups, (Group){0});
    Group *group = &sample->groups.items[group_number];
    const uint64_t hash = str_hash(row->text, 0);
    const size_t place = find_place(group, hash);
    if (place < group->count && group->items[place].hash == hash) {
        group->items[place].count++;
    } else if (place < sample->quota) {
        VECTOR_PUSH(*group, (Kept){0});
        memmove(group->items + place + 1, group->items + place, (group->count - 1 - place) * sizeof(Kept));
        group->items[place] = keep(sample, row, hash);
        if (group->count > sample->quota)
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

void sample_write(Buffer *out, const Sample *sample, Attender *attender) {
    int shown = 0;
    data_open(out, "examples", '[');
    for (size_t turn = 0; turn < sample->quota; turn++)
        for (size_t g = 0; g < sample->groups.count && shown < SHOWN_LIMIT && out->count < DATA_TOTAL_BYTES;
             g++) {
            if (turn >= sample->groups.items[g].count)
                continue;
            const Kept *kept = &sample->groups.items[g].items[turn];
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

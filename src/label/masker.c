#include "label/masker.h"

#include "batch/labels.h"
#include "label/masked_columns.h"

struct Masker {
    const Redaction *redaction;
    Veil veil;
    ColumnMasker columns;
    VECTOR(Range) places; /* by turn of the call: its code points in Sensitive.hidden */
    Buffer values;
    Batch masks; /* takes the columns that are rewritten */
};

Masker *masker_create(const Redaction *redaction) {
    Masker *masker = NEW(Masker);
    masker->redaction = redaction;
    masker->veil.matcher = redaction->rules != NULL ? matcher_create(redaction->rules) : NULL;
    masker->columns = (ColumnMasker){.veil = &masker->veil, .kept = redaction->kept};
    return masker;
}

void masker_destroy(Masker *masker) {
    if (masker == NULL)
        return;
    veil_free(&masker->veil);
    column_masker_free(&masker->columns);
    VECTOR_FREE(masker->places);
    VECTOR_FREE(masker->values);
    batch_free(&masker->masks);
    free(masker);
}

static bool is_named(const Masker *masker, Str label) {
    const StrVector *slots = masker->redaction->slots;
    for (size_t i = 0; i < slots->count; i++)
        if (label_stands_for(slots->items[i], label))
            return true;
    return false;
}

/* A rejected row has no slots to go by, and escapes may disguise its text. */
static Str speech_of(const Batch *batch, int row) {
    return batch_is_rejected(batch, row) ? STR("") : batch_text(batch, COLUMN_TEXT, row);
}

static Range hear_turn(Masker *masker, const Batch *batch, int row) {
    Veil *veil = &masker->veil;
    const Str text = speech_of(batch, row);
    const bool names_slots = masker->redaction->slots->count > 0;
    veil_start_string(veil, text);
    for (int i = 0; names_slots && i < batch_span_count(batch, SET_PREDICTED, row); i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        if (is_named(masker, span.label))
            VECTOR_PUSH(veil->named, (Range){span.start, span.end});
    }
    const Range place = sensitive_hear(&veil->sensitive, veil_text(veil, text));
    if (veil->gave_up || (names_slots && batch_list(batch, COLUMN_GAVE_UP, row).count > 0))
        sensitive_hide(&veil->sensitive, place);
    return place;
}

static void keep_values_outside_masks(Masker *masker, const Batch *batch, int row, int base) {
    Str rest = batch_text(batch, COLUMN_SLOT_VALUES, row);
    masker->values.count = 0;
    for (int i = 0; rest.size > 0; i++) {
        const Span span = batch_span(batch, SET_PREDICTED, row, i);
        const Str value = slot_values_next(&rest);
        if (!sensitive_hides_any(&masker->veil.sensitive, (Range){base + span.start, base + span.end}))
            buffer_append(&masker->values, value);
        buffer_push(&masker->values, '\n');
    }
    batch_set_slot_lines(&masker->masks, COLUMN_SLOT_VALUES, row, buffer_str(&masker->values));
}

/* Only its place and reason are kept, without what that quotes. */
static void mask_rejected(Masker *masker, const Batch *batch, int row) {
    Veil *veil = &masker->veil;
    batch_set_text(&masker->masks, COLUMN_TEXT, row,
                   veil_mask_all(veil, batch_text(batch, COLUMN_TEXT, row)));

    const Str reason = batch_text(batch, COLUMN_FAULT, row);
    const size_t opening = str_find(reason, '"');
    const size_t closing = str_count(reason, '"') > 1
                               ? (size_t)((const char *)memrchr(reason.data, '"', reason.size) - reason.data)
                               : reason.size;
    veil_start_string(veil, reason);
    if (opening < closing)
        VECTOR_PUSH(veil->named, (Range){utf8_length(str_slice(reason, 0, opening + 1)),
                                         utf8_length(str_slice(reason, 0, closing))});
    const Range place = sensitive_scan(&veil->sensitive, veil_text(veil, reason), SCAN_KEY, 0);
    batch_set_text(&masker->masks, COLUMN_FAULT, row,
                   veil->gave_up ? veil_mask_all(veil, reason) : veil_apply(veil, reason, place));
}

static void mask_turn(Masker *masker, const Batch *batch, int row, Range place) {
    Veil *veil = &masker->veil;
    const Str text = batch_text(batch, COLUMN_TEXT, row);
    if (dict_count(&veil->sensitive.secrets.words) > 0) {
        text_set(&veil->text, text);
        sensitive_echo_words(&veil->sensitive, &veil->text, place);
    }
    batch_set_text(&masker->masks, COLUMN_TEXT, row, veil_apply(veil, text, place));
    keep_values_outside_masks(masker, batch, row, place.start);
}

/* An exact confidence would serve as a hash of the original text to anyone with the model, and each turn's
 * depends on the others. */
static void blur_confidences(Batch *batch, Range call) {
    static const Column CONFIDENCES[] = {COLUMN_CONFIDENCE, COLUMN_REASON_CONFIDENCE};
    for (size_t i = 0; i < COUNT_OF(CONFIDENCES); i++)
        for (int row = call.start; row < call.end; row++) {
            const float confidence = (float)batch_real(batch, CONFIDENCES[i], row);
            if (confidence > 0)
                batch_set_real(batch, CONFIDENCES[i], row, floorf(100 * confidence) / 100);
        }
}

static void mask_call(Masker *masker, Batch *batch, Range call) {
    Sensitive *sensitive = &masker->veil.sensitive;
    arena_reset(&masker->veil.arena);
    masker->places.count = 0;
    sensitive_start(sensitive, batch_in_call(batch, call.start));
    for (int row = call.start; row < call.end; row++)
        VECTOR_PUSH(masker->places, hear_turn(masker, batch, row));
    sensitive_settle(sensitive);
    column_masker_run(&masker->columns, batch, call, &masker->masks);
    sensitive_echo_figures(sensitive);
    for (int row = call.start; row < call.end; row++)
        if (batch_is_rejected(batch, row))
            mask_rejected(masker, batch, row);
        else
            mask_turn(masker, batch, row, masker->places.items[row - call.start]);
    if (sensitive_hides_any(sensitive, (Range){0, VECTOR_LAST(masker->places).end}))
        blur_confidences(batch, call);
}

void masker_run(Masker *masker, Batch *batch) {
    static const Column REWRITTEN[] = {COLUMN_TEXT,   COLUMN_ID,          COLUMN_FAULT, COLUMN_CARRIED,
                                       COLUMN_FIELDS, COLUMN_SLOT_VALUES, COLUMN_CALL,  COLUMN_SPEAKER};
    batch_clear(&masker->masks);
    masker->masks.rows = batch->rows;
    BATCH_EACH_CALL(call, batch)
        mask_call(masker, batch, call);
    for (size_t i = 0; i < COUNT_OF(REWRITTEN); i++)
        batch_swap_column(batch, &masker->masks, REWRITTEN[i]);
}

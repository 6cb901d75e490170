#include "label/masked_columns.h"

#include "batch/calls.h"
#include "batch/carried.h"
#include "values/moment.h"

enum { KEY_LIMIT = 4096, DATE_BYTES = sizeof "2031-01-14" - 1 };

/* Most of what differs from turn to turn: a turn's number or its time. */
static bool is_plainly_harmless(const ColumnMasker *masker, Str string, ScanPlace place, uint32_t key) {
    return string.size == 0 || (masker->veil->matcher == NULL && key == 0 && ascii_is_digit(string.data[0]) &&
                                (string.size > DATE_BYTES ? moment_size(string) == string.size
                                                          : place == SCAN_VALUE && string.size <= 2));
}

/* Gives `string` itself if nothing is hidden. */
static Str mask_value(ColumnMasker *masker, Str string, ScanPlace place, uint32_t key) {
    if (is_plainly_harmless(masker, string, place, key))
        return string;
    const uint32_t setting[] = {place, key};
    masker->scratch.count = 0;
    buffer_append(&masker->scratch, STR_OF(setting));
    buffer_append(&masker->scratch, string);
    const size_t id = (size_t)dict_add(&masker->values, buffer_str(&masker->scratch));
    if (id == masker->masked_values.count)
        VECTOR_PUSH(masker->masked_values, veil_mask_string(masker->veil, string, place, key));
    return str_equal(masker->masked_values.items[id], string) ? string : masker->masked_values.items[id];
}

/* date_of_birth and cardPin as words. */
static Str spell_out_key(ColumnMasker *masker, Str key) {
    masker->scratch.count = 0;
    for (size_t i = 0; i < key.size; i++) {
        if (i > 0 && ascii_lower(key.data[i]) != key.data[i] && key.data[i - 1] >= 'a')
            buffer_push(&masker->scratch, ' ');
        buffer_push(&masker->scratch, (char)(key.data[i] == '_' ? ' ' : key.data[i]));
    }
    return buffer_str(&masker->scratch);
}

static size_t look_up_key(ColumnMasker *masker, Str key) {
    Veil *veil = masker->veil;
    const size_t id = (size_t)dict_add(&masker->keys, key);
    if (id == masker->masked_keys.count) {
        VECTOR_PUSH(masker->masked_keys,
                    arena_str(&masker->key_arena, veil_mask_string(veil, key, SCAN_KEY, 0)));
        text_set(&veil->text, spell_out_key(masker, key));
        VECTOR_PUSH(masker->key_signs, sensitive_read_key(&veil->sensitive, &veil->text));
    }
    return id;
}

static bool is_kept(const ColumnMasker *masker, Str column) {
    for (size_t i = 0; i < masker->kept->count; i++)
        if (str_equal_caseless(masker->kept->items[i], column))
            return true;
    return false;
}

/* A score or a time in seconds, whose many decimals would pass for an account's digits. */
static bool is_measurement(const ColumnMasker *masker, const Json *value) {
    const size_t point = str_find(value->text, '.');
    return value->kind == JSON_NUMBER && point <= 5 && point + 4 < value->text.size &&
           str_count(value->text, 'e') + str_count(value->text, 'E') == 0 &&
           dict_find(&masker->veil->sensitive.secrets.numbers, str_after(value->text, point + 1)) == NONE;
}

/* Beside each word of a list, these say when, how surely and by whom it was said. */
static bool describes_word(Str key) {
    static const char *const PARTS[] = {"start", "end",   "begin",   "offset",  "duration", "time",
                                        "conf",  "score", "speaker", "channel", "prob"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (str_equal_caseless(str_slice(key, 0, MIN(key.size, strlen(PARTS[i]))), str_from(PARTS[i])))
            return true;
    return str_is(key, "from") || str_is(key, "to") || str_is(key, "p");
}

/* A row's call and speaker, each as it was and as it is masked. */
typedef struct {
    Str plain[2], masked[2];
} TurnNames;

static Str mask_name(ColumnMasker *masker, Str string, const TurnNames *names, uint32_t key) {
    for (size_t i = 0; i < COUNT_OF(names->plain); i++)
        if (str_equal(string, names->plain[i]) && !str_equal(string, names->masked[i]))
            return names->masked[i];
    return mask_value(masker, string, SCAN_VALUE, key);
}

/* A masked number becomes a string. `names` is NULL below the top, and a key's signs hold for all under it.
 */
static const Json *mask_json(ColumnMasker *masker, const Json *value, ScanPlace place, uint32_t signs,
                             const TurnNames *names) {
    Arena *arena = &masker->veil->arena;
    JsonMaker copy = json_make(arena, value->kind);
    for (const Json *child = value->child; child != NULL; child = child->next) {
        const size_t key = look_up_key(masker, child->key);
        const uint32_t inner = signs | masker->key_signs.items[key];
        const bool is_word = value->kind == JSON_ARRAY || (place == SCAN_ITEM && !describes_word(child->key));
        if (names != NULL && is_kept(masker, child->key)) {
            json_add(&copy, child->key, child);
        } else if (names != NULL && (child->kind == JSON_STRING || child->kind == JSON_NUMBER) &&
                   !is_measurement(masker, child)) {
            const Str text = mask_name(masker, child->text, names, inner);
            json_add(&copy, masker->masked_keys.items[key],
                     text.data == child->text.data ? child : json_of(arena, JSON_STRING, text));
        } else {
            const Json *masked = mask_json(masker, child, is_word ? SCAN_ITEM : SCAN_VALUE, inner, NULL);
            json_add(&copy, masker->masked_keys.items[key], masked);
        }
    }
    copy.root->text = value->text;
    if ((value->kind == JSON_STRING || value->kind == JSON_NUMBER) && !is_measurement(masker, value))
        copy.root->text = mask_value(masker, value->text, place, signs);
    if (copy.root->text.data != value->text.data)
        copy.root->kind = JSON_STRING;
    return copy.root;
}

/* --redact-keep may name the role, or the column that fills it. */
static bool keeps_name(const ColumnMasker *masker, const Batch *batch, int row, Column column) {
    const Str name = batch_text(batch, column, row);
    if (masker->kept->count == 0)
        return false;
    const Json *fields = batch_fields(batch, row, &masker->veil->arena);
    JSON_EACH_MEMBER(field, fields)
        if (is_kept(masker, field->key) && str_equal(str_trim(field->text), name))
            return true;
    return is_kept(masker, str_from(COLUMNS[column].key)) ||
           (is_kept(masker, STR("id")) && str_equal(batch_text(batch, COLUMN_ID, row), name));
}

/* The tag comes from where and when the call starts. One made from the id could be found by trying ids. */
static Str mask_call(ColumnMasker *masker, const Batch *batch, Range call) {
    const Str name = batch_text(batch, COLUMN_CALL, call.start);
    const int first = batch_first_chosen(batch, call);
    const Str masked = mask_value(masker, name, SCAN_VALUE, 0);
    if (masked.data == name.data || keeps_name(masker, batch, first, COLUMN_CALL))
        return name;
    const double time = batch_real(batch, COLUMN_TIME, first);
    return call_name_tagged(
        masked,
        str_hash(isnan(time) ? STR("") : STR_OF(time), (uint64_t)batch_integer(batch, COLUMN_ORIGIN, first)),
        &masker->veil->arena);
}

static Str mask_speaker(ColumnMasker *masker, const Batch *batch, int row) {
    const Str name = batch_text(batch, COLUMN_SPEAKER, row);
    const Str masked = mask_value(masker, name, SCAN_VALUE, 0);
    if (masked.data == name.data || keeps_name(masker, batch, row, COLUMN_SPEAKER))
        return name;
    return arena_printf(&masker->veil->arena, "%.*s#%d", STR_ARGS(masked),
                        dict_add(&masker->speakers, name) + 1);
}

typedef struct {
    Str id;
    TurnNames names;
    const Json *fields;
} MaskedRow;

static void mask_rows(ColumnMasker *masker, const Batch *batch, Range call, MaskedRow *rows) {
    dict_clear(&masker->values);
    dict_clear(&masker->speakers);
    masker->masked_values.count = 0;
    const Str masked_call = mask_call(masker, batch, call);
    for (int row = call.start; row < call.end; row++) {
        MaskedRow *masked = &rows[row - call.start];
        *masked = (MaskedRow){
            .names = {{batch_text(batch, COLUMN_CALL, row), batch_text(batch, COLUMN_SPEAKER, row)},
                      {masked_call, mask_speaker(masker, batch, row)}}};
        if (batch_is_rejected(batch, row))
            continue;
        const Str id = batch_text(batch, COLUMN_ID, row);
        const Json *fields = batch_fields(batch, row, &masker->veil->arena);
        masked->id = is_kept(masker, STR("id")) ? id : mask_name(masker, id, &masked->names, 0);
        masked->fields = fields != NULL ? mask_json(masker, fields, SCAN_VALUE, 0, &masked->names) : NULL;
    }
}

/* A secret that one column gives away is looked for again in those before it. */
void column_masker_run(ColumnMasker *masker, Batch *batch, Range call, Batch *masks) {
    const Secrets *secrets = &masker->veil->sensitive.secrets;
    const int known = secrets_count(secrets);
    MaskedRow *rows = ARENA_ARRAY(&masker->veil->arena, MaskedRow, call.end - call.start);
    if (dict_count(&masker->keys) > KEY_LIMIT) {
        dict_clear(&masker->keys);
        arena_reset(&masker->key_arena);
        masker->masked_keys.count = masker->key_signs.count = 0;
    }
    mask_rows(masker, batch, call, rows);
    if (secrets_count(secrets) > known)
        mask_rows(masker, batch, call, rows);
    for (int row = call.start; row < call.end; row++) {
        const MaskedRow *masked = &rows[row - call.start];
        batch_set_text(masks, COLUMN_ID, row, masked->id);
        batch_set_text(masks, COLUMN_CALL, row, masked->names.masked[0]);
        batch_set_text(masks, COLUMN_SPEAKER, row, masked->names.masked[1]);
        if (masked->fields != NULL)
            batch_set_pointer(masks, COLUMN_FIELDS, row, json_copy(&batch->arena, masked->fields, NULL));
    }
}

void column_masker_free(ColumnMasker *masker) {
    dict_free(&masker->keys);
    dict_free(&masker->values);
    dict_free(&masker->speakers);
    arena_free(&masker->key_arena);
    VECTOR_FREE(masker->key_signs);
    VECTOR_FREE(masker->masked_keys);
    VECTOR_FREE(masker->masked_values);
    VECTOR_FREE(masker->scratch);
}

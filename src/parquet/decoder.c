#include "parquet/decoder.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/utf8.h"

enum { DAY = 86400, DECIMAL_BYTES = 32, KEY_BYTES = 32 };

/* A cell that is not null. `index` includes the array's offset. */
typedef struct {
    const CellDecoder *decoder;
    const struct ArrowArray *array;
    int64_t index;
    Arena *arena;
} ArrowCell;

typedef void CellReader(ArrowCell cell, Json *value);

struct CellDecoder {
    const struct ArrowSchema *schema;
    CellReader *read;
    int width;        /* the bytes of a value, or of an offset */
    int64_t fixed;    /* the size of every list or string, where they have no offsets */
    int64_t per_unit; /* ticks a second, or a day for dates */
    int scale;        /* a decimal's */
    bool is_unsigned;
    GTimeZone *zone;     /* NULL for a timestamp without one */
    CellDecoder *labels; /* of the dictionary that its numbers point into, or NULL */
    VECTOR(CellDecoder *) children;
};

static const char *bytes_at(ArrowCell cell, int64_t index) {
    return (const char *)cell.array->buffers[1] + index * cell.decoder->width;
}

static int64_t integer_at(ArrowCell cell, int64_t index) {
    const int spare = 64 - 8 * cell.decoder->width;
    uint64_t bits = 0;
    memcpy(&bits, bytes_at(cell, index), (size_t)cell.decoder->width);
    return cell.decoder->is_unsigned ? (int64_t)bits : (int64_t)(bits << spare) >> spare;
}

static bool bit_at(const void *bits, int64_t index) {
    return (((const uint8_t *)bits)[index / 8] >> index % 8 & 1) != 0;
}

static void read_null(ArrowCell cell, Json *value) {
    (void)cell;
    value->kind = JSON_NULL;
}

static void read_boolean(ArrowCell cell, Json *value) {
    value->kind = JSON_BOOLEAN;
    value->text = bit_at(cell.array->buffers[1], cell.index) ? STR("true") : STR("false");
}

static void read_integer(ArrowCell cell, Json *value) {
    const int64_t number = integer_at(cell, cell.index);
    *value = *json_of_integer(cell.arena, number);
    if (cell.decoder->is_unsigned && number < 0)
        value->text = arena_printf(cell.arena, "%" PRIu64, (uint64_t)number);
}

static double real_at(ArrowCell cell) {
    if (cell.decoder->width > 2)
        return cell.decoder->width == 4 ? (double)((const float *)cell.array->buffers[1])[cell.index]
                                        : ((const double *)cell.array->buffers[1])[cell.index];
    const int half = (int)integer_at(cell, cell.index);
    const int exponent = half >> 10 & 31;
    const double size = ldexp((half & 1023) + (exponent > 0 ? 1024 : 0), MAX(exponent, 1) - 25);
    return exponent == 31 ? (double)NAN : half < 0 ? -size : size;
}

/* With the fewest digits that give the same number back. */
static void read_real(ArrowCell cell, Json *value) {
    const double number = real_at(cell);
    const bool single = cell.decoder->width < 8;
    for (int digits = single ? 6 : 15; isfinite(number) && value->kind == JSON_NULL; digits++) {
        value->text = arena_printf(cell.arena, "%.*g", digits, number);
        if ((single ? (double)strtof(value->text.data, NULL) : strtod(value->text.data, NULL)) == number)
            value->kind = JSON_NUMBER;
    }
}

/* An integer in two's complement, with its low byte first. */
static void read_decimal(ArrowCell cell, Json *value) {
    const int width = cell.decoder->width;
    uint8_t size[DECIMAL_BYTES];
    char text[6 * DECIMAL_BYTES];
    char *start = text + sizeof text;
    memcpy(size, bytes_at(cell, cell.index), (size_t)width);
    const bool negative = size[width - 1] >= 0x80;
    for (int i = 0, carry = 1; negative && i < width; i++, carry >>= 8) {
        carry += 0xFF - size[i];
        size[i] = (uint8_t)carry;
    }
    for (int place = 0, left = 1; left != 0 || place <= cell.decoder->scale; place++) {
        int rest = left = 0;
        for (int i = width - 1; i >= 0; i--, rest %= 10) {
            rest = 256 * rest + size[i];
            left |= size[i] = (uint8_t)(rest / 10);
        }
        if (place > 0 && place == cell.decoder->scale)
            *--start = '.';
        *--start = (char)('0' + rest);
    }
    if (negative)
        *--start = '-';
    value->kind = JSON_NUMBER;
    value->text = arena_str(cell.arena, (Str){start, (size_t)(text + sizeof text - start)});
}

/* Where a string's bytes or a list's items lie. */
static int64_t extent_of(ArrowCell cell, int64_t *end) {
    const bool has_offsets = cell.decoder->width > 0;
    *end = has_offsets ? integer_at(cell, cell.index + 1) : (cell.index + 1) * cell.decoder->fixed;
    return has_offsets ? integer_at(cell, cell.index) : cell.index * cell.decoder->fixed;
}

/* A view is four 32-bit numbers: the size, and then either the bytes or their start, buffer and place. */
static Str string_of_view(ArrowCell cell) {
    const int32_t *view = (const int32_t *)cell.array->buffers[1] + 4 * cell.index;
    return (Str){view[0] <= 12 ? (const char *)&view[1]
                               : (const char *)cell.array->buffers[2 + view[2]] + view[3],
                 (size_t)view[0]};
}

static void read_text(ArrowCell cell, Json *value) {
    value->kind = JSON_STRING;
    if (cell.decoder->width == 16) {
        value->text = string_of_view(cell);
        return;
    }
    int64_t end = 0;
    const int64_t start = extent_of(cell, &end);
    if (start < end)
        value->text = (Str){(const char *)cell.array->buffers[cell.array->n_buffers - 1] + start,
                            (size_t)(end - start)};
}

/* UTF-8, or else mostly ASCII, as text in a code page is. */
static bool is_text(Str bytes) {
    size_t high = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        if ((unsigned char)bytes.data[i] < ' ' && !ascii_is_space(bytes.data[i]))
            return false;
        high += (unsigned char)bytes.data[i] >= 0x80;
    }
    return 4 * high <= bytes.size || utf8_valid_prefix(bytes) == bytes.size;
}

/* Some writers store text as bytes. Others are a key, such as a UUID, or else a recording or the like. */
static void read_bytes(ArrowCell cell, Json *value) {
    read_text(cell, value);
    const Str bytes = value->text;
    if (is_text(bytes))
        return;
    if (bytes.size > KEY_BYTES) {
        *value = (Json){.kind = JSON_NULL};
        return;
    }
    char *digits = ARENA_ARRAY(cell.arena, char, 2 * bytes.size + 1);
    for (size_t i = 0; i < bytes.size; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)bytes.data[i]);
    value->text = (Str){digits, 2 * bytes.size};
}

/* Whole units, rounded down, and the rest as a point and digits; or as nothing. */
static int64_t split_ticks(ArrowCell cell, int64_t ticks, Str *fraction) {
    const int64_t per_unit = cell.decoder->per_unit;
    const int64_t rest = ticks % per_unit + (ticks % per_unit < 0 ? per_unit : 0);
    *fraction = STR("");
    if (rest > 0)
        *fraction = arena_printf(cell.arena, ".%09" PRId64, rest * (1000000000 / per_unit));
    while (str_ends_with(*fraction, "0"))
        fraction->size--;
    return ticks / per_unit - (ticks % per_unit < 0);
}

/* It stays null if the year has not four digits, as where a database writes infinity. */
static void write_moment(ArrowCell cell, int64_t seconds, const char *form, Str fraction, const char *zone,
                         Json *value) {
    struct tm parts;
    char text[64];
    if (gmtime_r(&(time_t){seconds}, &parts) == NULL || parts.tm_year < -1900 || parts.tm_year > 9999 - 1900)
        return;
    snprintf(text, sizeof text, "%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1,
             parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    value->kind = JSON_STRING;
    value->text = arena_printf(cell.arena, "%.*s%.*s%s", (int)strlen(form), form[0] == 'h' ? text + 11 : text,
                               STR_ARGS(fraction), zone);
}

static void read_date(ArrowCell cell, Json *value) {
    write_moment(cell, integer_at(cell, cell.index) / cell.decoder->per_unit * DAY, "YYYY-MM-DD", STR(""), "",
                 value);
}

static void read_time(ArrowCell cell, Json *value) {
    Str fraction;
    const int64_t seconds = split_ticks(cell, integer_at(cell, cell.index), &fraction);
    write_moment(cell, seconds, "hh:mm:ss", fraction, "", value);
}

/* On the clock of its zone, which decides what day the speaker means by "tomorrow". */
static void read_timestamp(ArrowCell cell, Json *value) {
    GTimeZone *zone = cell.decoder->zone;
    Str fraction;
    const int64_t seconds = split_ticks(cell, integer_at(cell, cell.index), &fraction);
    if (seconds < INT64_MIN / 2 || seconds > INT64_MAX / 2)
        return;
    const int minutes =
        zone != NULL
            ? g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds)) /
                  60
            : 0;
    const char *offset = zone == NULL   ? ""
                         : minutes == 0 ? "Z"
                                        : arena_printf(cell.arena, "%c%02d:%02d", minutes < 0 ? '-' : '+',
                                                       abs(minutes) / 60, abs(minutes) % 60)
                                              .data;
    write_moment(cell, seconds + 60 * minutes, "YYYY-MM-DDThh:mm:ss", fraction, offset, value);
}

static void read_duration(ArrowCell cell, Json *value) {
    value->kind = JSON_NUMBER;
    value->text = arena_printf(cell.arena, "%.15g",
                               (double)integer_at(cell, cell.index) / (double)cell.decoder->per_unit);
}

static void read_list(ArrowCell cell, Json *value) {
    Json **tail = &value->child;
    value->kind = JSON_ARRAY;
    for (int64_t end = 0, i = extent_of(cell, &end); i < end; i++, tail = &(*tail)->next)
        *tail = cell_decode(cell.decoder->children.items[0], cell.array->children[0], i, cell.arena);
}

/* A map is a list of structs, each of a key and a value. */
static void read_map(ArrowCell cell, Json *value) {
    read_list(cell, value);
    value->kind = JSON_OBJECT;
    for (Json *entry = value->child; entry != NULL; entry = entry->next) {
        const Json *key = entry->child;
        *entry = (Json){.kind = key->next->kind,
                        .key = arena_str(cell.arena, key->text),
                        .text = key->next->text,
                        .child = key->next->child,
                        .next = entry->next};
    }
}

static void read_struct(ArrowCell cell, Json *value) {
    Json **tail = &value->child;
    value->kind = JSON_OBJECT;
    for (size_t i = 0; i < cell.decoder->children.count; i++, tail = &(*tail)->next) {
        const CellDecoder *child = cell.decoder->children.items[i];
        *tail = cell_decode(child, cell.array->children[i], cell.index, cell.arena);
        (*tail)->key = str_from(child->schema->name != NULL ? child->schema->name : "");
    }
}

Json *cell_decode(const CellDecoder *decoder, const struct ArrowArray *array, int64_t row, Arena *arena) {
    const ArrowCell cell = {decoder, array, row + array->offset, arena};
    const bool is_null =
        array->n_buffers > 0 && array->buffers[0] != NULL && !bit_at(array->buffers[0], cell.index);
    if (!is_null && decoder->labels != NULL)
        return cell_decode(decoder->labels, array->dictionary, integer_at(cell, cell.index), arena);
    Json *value = ARENA_ZEROED(arena, Json, 1);
    value->text = STR("");
    if (!is_null)
        decoder->read(cell, value);
    return value;
}

/* By the start of the C data interface's name for the type. */
static const struct {
    const char *format;
    CellReader *read;
    int width;
} TYPES[] = {
    {"n", read_null, 0},    {"b", read_boolean, 0},   {"c", read_integer, 1},    {"C", read_integer, 1},
    {"s", read_integer, 2}, {"S", read_integer, 2},   {"i", read_integer, 4},    {"I", read_integer, 4},
    {"l", read_integer, 8}, {"L", read_integer, 8},   {"e", read_real, 2},       {"f", read_real, 4},
    {"g", read_real, 8},    {"d:", read_decimal, 16}, {"u", read_text, 4},       {"U", read_text, 8},
    {"vu", read_text, 16},  {"z", read_bytes, 4},     {"Z", read_bytes, 8},      {"vz", read_bytes, 16},
    {"w:", read_bytes, 0},  {"tdD", read_date, 4},    {"tdm", read_date, 8},     {"tts", read_time, 4},
    {"ttm", read_time, 4},  {"tt", read_time, 8},     {"ts", read_timestamp, 8}, {"tD", read_duration, 8},
    {"+l", read_list, 4},   {"+L", read_list, 8},     {"+w:", read_list, 0},     {"+m", read_map, 4},
    {"+s", read_struct, 0},
};

/* Reads what follows the start of the type's name. False if that is out of range. */
static bool read_parameters(CellDecoder *decoder) {
    const char *format = decoder->schema->format;
    const char *colon = strchr(format, ':');
    char *rest = NULL;
    decoder->is_unsigned = strchr("CSIL", format[0]) != NULL;
    if (format[0] == 't')
        decoder->per_unit = format[2] == 'm'   ? 1000
                            : format[2] == 'u' ? 1000000
                            : format[2] == 'n' ? 1000000000
                                               : 1;
    if (strcmp(format, "tdm") == 0)
        decoder->per_unit *= DAY;
    if (colon == NULL || colon[1] == '\0')
        return true;
    if (decoder->read == read_timestamp) {
        decoder->zone = g_time_zone_new_identifier(colon + 1);
        decoder->zone = decoder->zone != NULL ? decoder->zone : g_time_zone_new_utc();
        return true;
    }
    decoder->fixed = strtoll(colon + 1, &rest, 10);
    if (decoder->read != read_decimal)
        return true;
    decoder->scale = (int)strtol(rest + 1, &rest, 10);
    decoder->width = *rest == ',' ? (int)strtol(rest + 1, NULL, 10) / 8 : decoder->width;
    return decoder->scale >= 0 && decoder->scale < 3 * DECIMAL_BYTES && decoder->width <= DECIMAL_BYTES;
}

static bool prepare(CellDecoder *decoder, int depth, Error *error);

static bool add_part(CellDecoder **part, const struct ArrowSchema *schema, int depth, Error *error) {
    *part = NEW(CellDecoder);
    (*part)->schema = schema;
    return prepare(*part, depth + 1, error);
}

static bool prepare(CellDecoder *decoder, int depth, Error *error) {
    const struct ArrowSchema *schema = decoder->schema;
    if (depth > JSON_DEPTH_LIMIT)
        return FAIL(error, "its columns are nested more than %d deep", JSON_DEPTH_LIMIT);
    for (size_t i = 0; i < COUNT_OF(TYPES) && decoder->read == NULL; i++)
        if (str_starts_with(str_from(schema->format), TYPES[i].format)) {
            decoder->read = TYPES[i].read;
            decoder->width = TYPES[i].width;
        }
    if (decoder->read == NULL || !read_parameters(decoder))
        return FAIL(error, "the column \"%.*s\" has a type that retag cannot read (%s)",
                    STR_BRIEF(str_from(schema->name)), schema->format);
    bool ok = schema->dictionary == NULL || add_part(&decoder->labels, schema->dictionary, depth, error);
    for (int64_t i = 0; ok && i < schema->n_children; i++) {
        VECTOR_PUSH(decoder->children, NULL);
        ok = add_part(&VECTOR_LAST(decoder->children), schema->children[i], depth, error);
    }
    return ok;
}

CellDecoder *cell_decoder_create(const struct ArrowSchema *schema, Error *error) {
    CellDecoder *decoder = NULL;
    if (add_part(&decoder, schema, 0, error))
        return decoder;
    cell_decoder_destroy(decoder);
    return NULL;
}

void cell_decoder_destroy(CellDecoder *decoder) {
    if (decoder == NULL)
        return;
    for (size_t i = 0; i < decoder->children.count; i++)
        cell_decoder_destroy(decoder->children.items[i]);
    cell_decoder_destroy(decoder->labels);
    if (decoder->zone != NULL)
        g_time_zone_unref(decoder->zone);
    VECTOR_FREE(decoder->children);
    free(decoder);
}

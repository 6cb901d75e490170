#include "store/nights.h"

enum { ENOUGH_NIGHTS = 4 };

static bool is_empty(const Result *result) {
    return result_header_rows(&result->header) == 0;
}

static bool has_line(Str text, Str wanted) {
    for (Str line; str_next_piece(&text, '\n', &line);)
        if (str_equal(line, wanted))
            return true;
    return false;
}

static bool masks_as_much(const ResultHeader *earlier, const ResultHeader *tonight) {
    for (Str rest = tonight->options, line; str_next_piece(&rest, '\n', &line);)
        if (str_starts_with(line, "redact") && !str_starts_with(line, "redact-keep") &&
            !has_line(earlier->options, line))
            return false;
    for (Str rest = earlier->options, line;
         result_header_is_redacted(tonight) && str_next_piece(&rest, '\n', &line);)
        if (str_starts_with(line, "redact-keep") && !has_line(tonight->options, line))
            return false;
    return true;
}

/* The search, from tonight back. */
typedef struct {
    Nights *nights;
    Result *tonight;
    Result *oldest; /* so far, and the last of the list */
    bool overlaps;  /* it has rows that the next night has too */
} NightSearch;

static void let_go(const NightSearch *search, Result *result) {
    if (result != search->tonight)
        result_close(result);
}

static bool consider(NightSearch *search, const char *path, Error *error) {
    Nights *nights = search->nights;
    Night *later = &nights->list[nights->count - 1];
    Result *result = result_open(path, error);
    if (result == NULL)
        return false;
    const bool unlike = !is_empty(result) && !is_empty(search->tonight) &&
                        result_has_calls(result) != result_has_calls(search->tonight);
    const bool ok = unlike || result_find_fresh(search->oldest, result, &later->fresh, error);
    const bool repeats = !unlike && later->fresh.count == 0 && !is_empty(search->oldest);
    nights->unlike += unlike;
    nights->repeats += repeats;
    if (!ok || unlike || repeats) {
        result_close(result);
        return ok;
    }
    if (nights->count == 1)
        nights->changed = result_header_difference(&result->header, &search->tonight->header);
    search->overlaps = row_ranges_size(&later->fresh) < result_header_rows(&search->oldest->header);
    nights->list[nights->count++] =
        (Night){path, store_checksum(result->store),
                .may_quote = masks_as_much(&result->header, &search->tonight->header)};
    let_go(search, search->oldest);
    search->oldest = result;
    return true;
}

bool nights_find(Nights *nights, Result *tonight, const char *path, const StrVector *earlier, Error *error) {
    NightSearch search = {nights, tonight, tonight, false};
    bool ok = true;
    nights->list[nights->count++] = (Night){path, store_checksum(tonight->store), .may_quote = true};
    for (size_t i = earlier->count; ok && i > 0 && nights->count < NIGHT_LIMIT; i--)
        ok = consider(&search, earlier->items[i - 1].data, error);

    /* Where files are kept, the oldest result holds all the nights before it too. */
    if (search.overlaps && nights->count >= ENOUGH_NIGHTS)
        nights->count--;
    else
        ok = ok && result_find_fresh(search.oldest, NULL, &nights->list[nights->count - 1].fresh, error);
    let_go(&search, search.oldest);
    return ok;
}

void nights_free(Nights *nights) {
    for (int i = 0; i < nights->count; i++)
        VECTOR_FREE(nights->list[i].fresh);
}

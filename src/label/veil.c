#include "label/veil.h"

void veil_start_string(Veil *veil, Str string) {
    const Text *text = &veil->text;
    text_set(&veil->text, string);
    veil->named.count = 0;
    veil->gave_up = false;
    if (veil->matcher == NULL || text_length(text) == 0)
        return;
    const Matches *matches = matcher_run(veil->matcher, text);
    for (size_t i = 0; i < matches->hits.count; i++)
        VECTOR_PUSH(veil->named, text_origin_of_bytes(text, matches->hits.items[i].bytes));
    for (size_t i = 0; i < matches->binding_hits.count; i++)
        VECTOR_PUSH(veil->named, text_origin_of_bytes(text, matches->binding_hits.items[i].bytes));
    veil->gave_up = matches->gave_up.count > 0;
}

Str veil_apply(Veil *veil, Str string, Range place) {
    if (!sensitive_hides_any(&veil->sensitive, place))
        return string;
    const bool *hidden = veil->sensitive.hidden.items + place.start;
    veil->masked.count = 0;
    for (size_t start = 0, end = 0; start < string.size; start = end) {
        utf8_next(string, &end);
        if (*hidden++)
            buffer_push(&veil->masked, MASK_CHARACTER);
        else
            buffer_append(&veil->masked, str_slice(string, start, end));
    }
    return arena_str(&veil->arena, buffer_str(&veil->masked));
}

Str veil_mask_string(Veil *veil, Str string, ScanPlace place, uint32_t key) {
    veil_start_string(veil, string);
    const Range points = sensitive_scan(&veil->sensitive, veil_text(veil, string), place, key);
    return veil->gave_up ? veil_mask_all(veil, string) : veil_apply(veil, string, points);
}

Str veil_mask_all(Veil *veil, Str string) {
    const size_t length = (size_t)utf8_length(string);
    return (Str){memset(ARENA_ARRAY(&veil->arena, char, length + 1), MASK_CHARACTER, length), length};
}

void veil_free(Veil *veil) {
    matcher_destroy(veil->matcher);
    sensitive_free(&veil->sensitive);
    text_free(&veil->text);
    VECTOR_FREE(veil->named);
    VECTOR_FREE(veil->masked);
    arena_free(&veil->arena);
}

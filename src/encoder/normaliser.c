#include "encoder/normaliser.h"

#include <utf8proc.h>

#include "base/utf8.h"

enum {
    LONGEST_DECOMPOSITION = 8,
    BERT_STEPS = 4,
    CAPITAL_DOTTED_I = 0x130,
    DOT_ABOVE = 0x307,
    NEXT_LINE = 0x85
};

bool glyph_is_space(Glyph glyph) {
    if (glyph < 0x80)
        return ascii_is_space((char)glyph);
    const utf8proc_category_t category = utf8proc_category(glyph);
    return glyph == NEXT_LINE || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

static bool is_unprintable(int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    return code == UNICODE_REPLACEMENT || category == UTF8PROC_CATEGORY_CF ||
           category == UTF8PROC_CATEGORY_CO ||
           (category == UTF8PROC_CATEGORY_CC && code != '\t' && code != '\n' && code != '\r');
}

static void clean(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    (void)map;
    for (size_t i = 0; i < count; i++)
        if (!is_unprintable(glyphs[i]))
            VECTOR_PUSH(*out, glyph_is_space(glyphs[i]) ? ' ' : glyphs[i]);
}

static bool is_ideograph(int32_t code) {
    static const int32_t RANGES[][2] = {{0x3400, 0x4DBF},   {0x4E00, 0x9FFF},   {0xF900, 0xFAFF},
                                        {0x20000, 0x2A6DF}, {0x2A700, 0x2B81F}, {0x2B920, 0x2CEAF},
                                        {0x2F800, 0x2FA1F}};
    for (size_t i = 0; i < COUNT_OF(RANGES) && code >= RANGES[i][0]; i++)
        if (code <= RANGES[i][1])
            return true;
    return false;
}

static void space_ideographs(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        const bool spaced = is_ideograph(glyphs[i]);
        if (spaced)
            VECTOR_PUSH(*out, ' ');
        VECTOR_PUSH(*out, glyphs[i]);
        if (spaced)
            VECTOR_PUSH(*out, ' ');
    }
}

static void strip_accents(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        int32_t parts[LONGEST_DECOMPOSITION];
        const utf8proc_ssize_t size =
            utf8proc_decompose_char(glyphs[i], parts, LONGEST_DECOMPOSITION, UTF8PROC_DECOMPOSE, NULL);
        for (utf8proc_ssize_t k = 0; k < MIN(size, LONGEST_DECOMPOSITION); k++)
            if (utf8proc_category(parts[k]) != UTF8PROC_CATEGORY_MN)
                VECTOR_PUSH(*out, parts[k]);
    }
}

static void lower_case(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    (void)map;
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(*out, utf8proc_tolower(glyphs[i]));
        if (glyphs[i] == CAPITAL_DOTTED_I)
            VECTOR_PUSH(*out, DOT_ABOVE);
    }
}

static void squeeze_spaces(const Charsmap *map, const Glyph *glyphs, size_t count, GlyphVector *out) {
    (void)map;
    for (size_t i = 0; i < count; i++)
        if (glyphs[i] != ' ' || i + 1 == count || glyphs[i + 1] != ' ')
            VECTOR_PUSH(*out, glyphs[i]);
}

static void add_step(SubwordNormaliser *normaliser, NormaliserStep *step) {
    normaliser->steps[normaliser->step_count++] = step;
}

void normaliser_add_lower_case(SubwordNormaliser *normaliser) {
    add_step(normaliser, lower_case);
}

static void add_bert_steps(SubwordNormaliser *normaliser, const Json *json, const Json *overrides) {
    const bool lower = hub_flag(overrides, "do_lower_case", hub_flag(json, "lowercase", true));
    if (hub_flag(json, "clean_text", true))
        add_step(normaliser, clean);
    if (hub_flag(overrides, "tokenize_chinese_chars", hub_flag(json, "handle_chinese_chars", true)))
        add_step(normaliser, space_ideographs);
    if (hub_flag(overrides, "strip_accents", hub_flag(json, "strip_accents", lower)))
        add_step(normaliser, strip_accents);
    if (lower)
        add_step(normaliser, lower_case);
}

bool normaliser_load(SubwordNormaliser *normaliser, const Json *json, const Json *overrides, const char *path,
                     Error *error) {
    const Str type = hub_text(json, "type");
    if (json == NULL || json->kind == JSON_NULL)
        return true;
    if (normaliser->step_count + BERT_STEPS > NORMALISER_STEPS)
        return FAIL_UNSUPPORTED(error, path, "the normalizer has too many steps");
    if (str_is(type, "Sequence")) {
        JSON_EACH(step, json_member(json, "normalizers"))
            if (!normaliser_load(normaliser, step, overrides, path, error))
                return false;
    } else if (str_is(type, "BertNormalizer")) {
        add_bert_steps(normaliser, json, overrides);
    } else if (str_is(type, "Lowercase")) {
        add_step(normaliser, lower_case);
    } else if (str_is(type, "Precompiled") && normaliser->map.bytes.count == 0) {
        if (!charsmap_decode(&normaliser->map, hub_text(json, "precompiled_charsmap")))
            return FAIL_DAMAGED(error, path, "precompiled_charsmap is malformed");
        add_step(normaliser, charsmap_apply);
    } else if (str_is(type, "Replace") && str_is(hub_text(json_member(json, "pattern"), "Regex"), " {2,}") &&
               str_is(hub_text(json, "content"), " ")) {
        add_step(normaliser, squeeze_spaces);
    } else {
        return FAIL_UNSUPPORTED(error, path, "the normalizer \"%.*s\" is not supported", STR_BRIEF(type));
    }
    return true;
}

const GlyphVector *normaliser_run(SubwordNormaliser *normaliser, const Glyph *glyphs, size_t count) {
    GlyphVector *stage = &normaliser->stages[0];
    stage->count = 0;
    VECTOR_APPEND(*stage, glyphs, count);
    for (int i = 0; i < normaliser->step_count; i++) {
        GlyphVector *next = &normaliser->stages[(i + 1) % 2];
        next->count = 0;
        VECTOR_RESERVE(*next, 1);
        normaliser->steps[i](&normaliser->map, stage->items, stage->count, next);
        stage = next;
    }
    return stage;
}

void normaliser_free(SubwordNormaliser *normaliser) {
    VECTOR_FREE(normaliser->map.bytes);
    VECTOR_FREE(normaliser->stages[0]);
    VECTOR_FREE(normaliser->stages[1]);
}

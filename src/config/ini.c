#include "config/ini.h"

#include "base/document.h"

static bool parse_line(Ini *ini, Str line, int number, Error *error) {
    IniEntry entry = {.is_section = line.data[0] == '[', .line = number};
    const size_t equals = str_find(line, '=');
    if (entry.is_section && !str_ends_with(line, "]"))
        return FAIL_USAGE(error, "a section's line must end with ]; put comments on lines of their own");
    if (!entry.is_section && (equals == line.size || equals == 0))
        return FAIL_USAGE(error,
                          "\"%.*s\" is not understood; write `key = value`, `[section]` or a # comment",
                          STR_BRIEF(line));
    entry.key = arena_str(&ini->arena, str_trim(entry.is_section ? str_slice(line, 1, line.size - 1)
                                                                 : str_slice(line, 0, equals)));
    entry.value = arena_str(&ini->arena, entry.is_section ? STR("") : str_trim(str_after(line, equals + 1)));
    VECTOR_PUSH(ini->entries, entry);
    return true;
}

bool ini_parse(Ini *ini, Str text, const char *origin, Error *error) {
    Buffer decoded = {0};
    bool ok = document_decode(text, origin, &decoded, error);
    Str rest = buffer_str(&decoded);
    Str line;
    for (int number = 1; ok && str_next_piece(&rest, '\n', &line); number++) {
        line = str_trim(line);
        if (line.size > 0 && line.data[0] != '#' && line.data[0] != ';')
            ok = parse_line(ini, line, number, error) || FAIL_WITHIN(error, "%s:%d: ", origin, number);
    }
    VECTOR_FREE(decoded);
    return ok;
}

void ini_free(Ini *ini) {
    VECTOR_FREE(ini->entries);
    arena_free(&ini->arena);
}

static char key_character(char c) {
    return (char)(c == '_' ? '-' : ascii_lower(c));
}

bool ini_key_is(Str key, const char *name) {
    if (key.size != strlen(name))
        return false;
    for (size_t i = 0; i < key.size; i++)
        if (key_character(key.data[i]) != key_character(name[i]))
            return false;
    return true;
}

bool ini_to_switch(Str value, bool *on) {
    static const char *const WORDS[] = {"no", "yes", "off", "on", "false", "true", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (str_equal_caseless(value, str_from(WORDS[i]))) {
            *on = i % 2 == 1;
            return true;
        }
    return false;
}

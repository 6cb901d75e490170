#include "study/grid.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/file.h"
#include "config/ini.h"

enum { CELL_LIMIT = 100000 };

/* The first axes are always there, and one follows for each varied setting. */
enum { AXIS_HEADS, AXIS_RULES, AXIS_PRESETS, AXIS_SHOTS, AXIS_SEEDS, AXIS_SETTINGS };

typedef struct {
    Str name;
    Dict values; /* each once, in the order given */
    int at;      /* the value of the cell being made */
} Axis;

typedef struct {
    Grid *grid;
    const SweepAxes *given;
    VECTOR(Axis) axes;
    Dict vector_files;
    VECTOR(uint64_t) vector_checksums; /* by file */
} Planner;

static Str current(const Planner *planner, size_t axis) {
    return dict_key(&planner->axes.items[axis].values, planner->axes.items[axis].at);
}

static int64_t current_number(const Planner *planner, size_t axis) {
    int64_t number = 0;
    return str_to_integer(current(planner, axis), &number) ? number : 0;
}

static void add_number(Dict *values, int64_t number) {
    char *text = str_format("%" PRId64, number);
    dict_add(values, str_from(text));
    free(text);
}

typedef bool ValueParser(Dict *values, Str value, Error *error);

static bool parse_name(Dict *values, Str value, Error *error) {
    dict_add(values, value);
    return value.size > 0 || FAIL_USAGE(error, "a list of values has an empty one; remove the extra comma");
}

static bool parse_shots(Dict *values, Str value, Error *error) {
    int64_t shots = 0;
    if (!str_is(value, "all") && (!str_to_integer(value, &shots) || shots < 1 || shots > INT32_MAX))
        return FAIL_USAGE(error, "--shots cannot be \"%.*s\"; give whole numbers from 1, or all",
                          STR_BRIEF(value));
    add_number(values, shots);
    return true;
}

static bool parse_seeds(Dict *values, Str value, Error *error) {
    const size_t dash = str_find(value, '-');
    int64_t first = 0;
    int64_t last = 0;
    if (!str_to_integer(str_slice(value, 0, dash), &first) ||
        !str_to_integer(dash < value.size ? str_after(value, dash + 1) : value, &last) || last < first ||
        last - first >= CELL_LIMIT)
        return FAIL_USAGE(error, "--seeds cannot be \"%.*s\"; give whole numbers, or a range such as 1-5",
                          STR_BRIEF(value));
    for (int64_t offset = 0; offset <= last - first; offset++)
        add_number(values, first + offset);
    return true;
}

static Dict *start_axis(Planner *planner, Str name) {
    VECTOR_PUSH(planner->axes, (Axis){.name = name});
    return &VECTOR_LAST(planner->axes).values;
}

static bool add_values(Dict *values, Str word, ValueParser *parse, Error *error) {
    for (Str value; str_next_piece(&word, ',', &value);)
        if (!parse(values, str_trim(value), error))
            return false;
    return true;
}

/* Without a parser, each word is a path, which may hold commas. */
static bool add_axis(Planner *planner, const StrVector *words, ValueParser *parse, Str fallback,
                     Error *error) {
    Dict *values = start_axis(planner, STR(""));
    if (words->count == 0)
        dict_add(values, fallback);
    for (size_t i = 0; i < words->count; i++)
        if (parse == NULL)
            dict_add(values, words->items[i]);
        else if (!add_values(values, words->items[i], parse, error))
            return false;
    return true;
}

static bool add_varied(Planner *planner, Str word, Error *error) {
    const size_t equals = str_find(word, '=');
    if (equals == word.size)
        return FAIL_USAGE(error, "--vary cannot be \"%.*s\"; write it like cell=lstm,gru", STR_BRIEF(word));
    const Str name = arena_str(&planner->grid->sweep.arena, str_trim(str_slice(word, 0, equals)));
    if (ini_key_is(name, "heads"))
        return FAIL_USAGE(error, "heads is an axis of its own; give its values to --heads");
    for (size_t axis = AXIS_SETTINGS; axis < planner->axes.count; axis++)
        if (ini_key_is(name, planner->axes.items[axis].name.data))
            return FAIL_USAGE(error, "%s is varied twice; list all its values once, between commas",
                              name.data);
    return add_values(start_axis(planner, name), str_after(word, equals + 1), parse_name, error);
}

static bool parse_axes(Planner *planner, Error *error) {
    const SweepAxes *given = planner->given;
    bool ok = add_axis(planner, given->heads, parse_name, STR(""), error) &&
              add_axis(planner, given->rules, NULL, STR(""), error) &&
              add_axis(planner, given->presets, parse_name, STR("default"), error) &&
              add_axis(planner, given->shots, parse_shots, STR("0"), error) &&
              add_axis(planner, given->seeds, parse_seeds, STR("1"), error);
    for (size_t i = 0; ok && i < given->varied->count; i++)
        ok = add_varied(planner, given->varied->items[i], error);
    double cells = 1;
    for (size_t axis = 0; axis < planner->axes.count; axis++)
        cells *= dict_count(&planner->axes.items[axis].values);
    return ok &&
           (cells <= CELL_LIMIT ||
            FAIL_USAGE(error, "the grid has %.0f cells, and the limit is %d; split it into several sweeps",
                       cells, CELL_LIMIT));
}

static bool load_rules(Planner *planner, Error *error) {
    const Dict *paths = &planner->axes.items[AXIS_RULES].values;
    for (int id = 0; id < dict_count(paths); id++) {
        const Str path = dict_key(paths, id);
        RuleSet *rules = ruleset_load(path.size > 0 ? path.data : NULL, error);
        if (rules == NULL)
            return false;
        VECTOR_PUSH(planner->grid->rule_sets, rules);
    }
    return true;
}

/* A file goes by its bare name, unless another on the axis has the same. */
static Str current_file_name(const Planner *planner, size_t axis) {
    const Dict *paths = &planner->axes.items[axis].values;
    const Str path = current(planner, axis);
    int namesakes = 0;
    for (int id = 0; id < dict_count(paths); id++)
        namesakes += strcmp(path_name(dict_key(paths, id).data), path_name(path.data)) == 0;
    return arena_str(&planner->grid->sweep.arena, namesakes > 1 ? path : str_from(path_name(path.data)));
}

/* Each overrides what came before: the preset, the fixed settings, the axes. */
static bool current_settings(const Planner *planner, Settings *settings, Error *error) {
    const StrVector *fixed = planner->given->fixed;
    const Str heads = current(planner, AXIS_HEADS);
    *settings = settings_default();
    bool ok = settings_apply_preset(settings, current(planner, AXIS_PRESETS).data, error);
    for (size_t i = 0; ok && i < fixed->count; i++)
        ok = settings_assign(settings, fixed->items[i], error);
    for (size_t axis = AXIS_SETTINGS; ok && axis < planner->axes.count; axis++)
        ok = settings_set(settings, planner->axes.items[axis].name, current(planner, axis), error);
    return ok && (heads.size == 0 || settings_set(settings, STR("heads"), heads, error));
}

/* A model with both heads is named as such where it shares a table with those of one head. */
static Str current_variant(const Planner *planner, const Settings *settings) {
    Buffer text = {0};
    for (size_t axis = AXIS_SETTINGS; axis < planner->axes.count; axis++)
        buffer_printf(&text, "%s=%s ", planner->axes.items[axis].name.data, current(planner, axis).data);
    if (settings->heads == HEADS_BOTH && dict_count(&planner->axes.items[AXIS_HEADS].values) > 1)
        buffer_append(&text, STR("heads=both"));
    const Str variant = arena_str(&planner->grid->sweep.arena, str_trim(buffer_str(&text)));
    VECTOR_FREE(text);
    return variant;
}

static void add_cell(Planner *planner, SweepCell cell, const Settings *settings) {
    static const char *const HEADS[] = {
        [HEADS_BOTH] = "both", [HEADS_INTENT] = "intent", [HEADS_SLOT] = "slot"};
    Grid *grid = planner->grid;
    cell.heads = str_from(HEADS[settings->heads]);
    cell.rules = current_file_name(planner, AXIS_RULES);
    VECTOR_PUSH(grid->sweep.cells, cell);
    VECTOR_PUSH(grid->recipes,
                (Recipe){*settings, grid->rule_sets.items[planner->axes.items[AXIS_RULES].at]});
}

static bool hash_file(const char *path, uint64_t *hash, Error *error) {
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return FAIL_FILE(error, "read", path);
    char piece[1 << 16];
    size_t got = 0;
    do {
        got = fread(piece, 1, sizeof piece, file);
        *hash = str_hash((Str){piece, got}, *hash);
    } while (got == sizeof piece);
    const bool ok = !ferror(file) || FAIL_FILE(error, "read", path);
    fclose(file);
    return ok;
}

/* The settings' text leaves paths out. What tells one cell from another is the file's content. */
static bool note_vectors(Planner *planner, const char *path, Buffer *text, Error *error) {
    if (*path == '\0')
        return true;
    const int id = dict_add(&planner->vector_files, str_from(path));
    if ((size_t)id == planner->vector_checksums.count) {
        VECTOR_PUSH(planner->vector_checksums, 0);
        if (!hash_file(path, &VECTOR_LAST(planner->vector_checksums), error))
            return false;
    }
    buffer_printf(text, "# vectors with checksum %016" PRIx64 "\n", planner->vector_checksums.items[id]);
    return true;
}

static bool add_model(Planner *planner, Error *error) {
    Settings settings;
    if (!current_settings(planner, &settings, error))
        return false;
    Buffer text = {0};
    settings_write(&settings, &text);
    const bool ok = note_vectors(planner, settings.vectors, &text, error);
    add_cell(planner,
             (SweepCell){.preset = current_file_name(planner, AXIS_PRESETS),
                         .variant = current_variant(planner, &settings),
                         .settings = arena_str(&planner->grid->sweep.arena, buffer_str(&text)),
                         .shots = current_number(planner, AXIS_SHOTS),
                         .seed = current_number(planner, AXIS_SEEDS)},
             &settings);
    VECTOR_FREE(text);
    return ok;
}

/* True unless the axis came round to its first value. */
static bool turn(Planner *planner, size_t index) {
    Axis *axis = &planner->axes.items[index];
    axis->at = axis->at + 1 < dict_count(&axis->values) ? axis->at + 1 : 0;
    return axis->at > 0;
}

/* Steps to the next cell like an odometer. False after the last. */
static bool advance(Planner *planner) {
    bool more = turn(planner, AXIS_SEEDS) || turn(planner, AXIS_SHOTS);
    for (size_t axis = planner->axes.count; !more && axis-- > AXIS_SETTINGS;)
        more = turn(planner, axis);
    return more || turn(planner, AXIS_PRESETS) || turn(planner, AXIS_RULES) || turn(planner, AXIS_HEADS);
}

/* Of all settings, only how a joined intent counts bears on the scores of rules alone. */
static void add_rules_alone(Planner *planner) {
    static const char *const VARIANTS[] = {[JOINED_KEEP] = "joined=keep", [JOINED_FIRST] = "joined=first"};
    Axis *axis = &planner->axes.items[AXIS_RULES];
    Settings settings = settings_default();
    bool used[COUNT_OF(VARIANTS)] = {0};
    for (size_t i = 0; i < planner->grid->recipes.count; i++)
        used[planner->grid->recipes.items[i].settings.joined] = true;
    for (axis->at = 0; axis->at < dict_count(&axis->values); axis->at++)
        for (int joined = 0; joined < (int)COUNT_OF(VARIANTS); joined++) {
            const Str text = str_from(VARIANTS[joined]);
            settings.joined = joined;
            if (used[joined])
                add_cell(planner, (SweepCell){.variant = used[!joined] ? text : STR(""), .settings = text},
                         &settings);
        }
}

bool grid_make(Grid *grid, const SweepAxes *axes, Error *error) {
    Planner planner = {.grid = grid, .given = axes};
    bool ok = parse_axes(&planner, error) && load_rules(&planner, error);
    do
        ok = ok && add_model(&planner, error);
    while (ok && advance(&planner));
    if (ok && axes->rules->count > 0)
        add_rules_alone(&planner);
    for (size_t axis = 0; axis < planner.axes.count; axis++)
        dict_free(&planner.axes.items[axis].values);
    VECTOR_FREE(planner.axes);
    dict_free(&planner.vector_files);
    VECTOR_FREE(planner.vector_checksums);
    return ok;
}

void grid_free(Grid *grid) {
    for (size_t i = 0; i < grid->rule_sets.count; i++)
        ruleset_destroy(grid->rule_sets.items[i]);
    VECTOR_FREE(grid->rule_sets);
    VECTOR_FREE(grid->recipes);
    sweep_free(&grid->sweep);
}

#include "config/settings.h"

#include <assert.h>

#include "base/file.h"
#include "config/ini.h"

typedef enum { SETTING_INTEGER, SETTING_NUMBER, SETTING_CHOICE, SETTING_PATH } SettingKind;

typedef struct {
    const char *name;
    size_t offset;
    SettingKind kind;
    double least, most;
    const char *choices; /* separated by |, in the order of the enum */
    const char *initial, *help;
} Setting;

#define INTEGER(name, least, most) #name, offsetof(Settings, name), SETTING_INTEGER, least, most, NULL
#define NUMBER(name, least, most) #name, offsetof(Settings, name), SETTING_NUMBER, least, most, NULL
#define CHOICE(name, choices) #name, offsetof(Settings, name), SETTING_CHOICE, 0, 0, choices
#define PATH(name) #name, offsetof(Settings, name), SETTING_PATH, 0, 0, NULL
#define SWITCH(name) CHOICE(name, "off|on")

/* A model file lists every setting of its day. A new setting's default must therefore leave
 * prediction as it was, or older models would change. */
static const Setting SETTINGS[] = {
    {CHOICE(cell, "feedforward|elman|jordan|lstm|gru"), "lstm", "the recurrent cell"},
    {CHOICE(activation, "tanh|relu|linear"), "tanh", "of the cells without gates"},
    {INTEGER(hidden, 1, 2048), "64", "units a direction"},
    {INTEGER(layers, 1, 64), "1", "recurrent layers"},
    {INTEGER(directions, 1, 2), "2", "1 reads left to right only"},
    {CHOICE(input, "words|onehot|other|hashing"), "words", "how a word becomes a vector"},
    {INTEGER(embedding, 1, EMBEDDING_LIMIT), "96", "size of a word's vector, unless `vectors` sets it"},
    {INTEGER(buckets, 1, 1 << 22), "4096", "vectors for hashed character trigrams"},
    {PATH(vectors), "", "a GloVe, word2vec or fastText text file of pretrained vectors; may be gzipped"},
    {CHOICE(vectors_mode, "frozen|tuned"), "frozen", "whether training changes pretrained vectors"},
    {INTEGER(vectors_limit, 0, 10000000), "100000",
     "the model keeps this many of the file's first words, besides the training words"},
    {CHOICE(heads, "both|intent|slot"), "both", "what the network predicts"},
    {CHOICE(joined, "keep|first"), "keep", "whether the intent a#b is a class of its own, or counts as a"},
    {SWITCH(pooling), "on", "a max-pooled sentence vector feeds both heads"},
    {INTEGER(context, 0, CONTEXT_LIMIT), "8",
     "turns on each side that feed both heads, if the examples are in calls"},
    {NUMBER(context_dropout, 0, 1), "0.1", "share of training turns that are seen without their call"},
    {INTEGER(ngrams, 0, 10000000), "100000", "the most features in each linear model; 0 has neither"},
    {CHOICE(slot_loss, "tokens|sequence"), "sequence",
     "whether slot tags are learned one by one, or as a CRF"},
    {SWITCH(memory), "off", "each head also consults a key-value memory of training examples"},
    {INTEGER(memory_keys, 1, 1 << 16), "1024", "keys in a head's memory"},
    {SWITCH(feat), "on", "input-level fusion: REtags are embedded"},
    {INTEGER(tag_embedding, 1, 1024), "32", "size of a REtag's vector"},
    {CHOICE(tags, "full|short"), "full", "whether slot REtags keep the part before the last dot"},
    {CHOICE(logit, "off|plain|shared"), "shared",
     "output-level fusion: a weight a label, or also one shared weight"},
    {CHOICE(attention, "single|two"), "two", "one attention for all intents, or two sides for each"},
    {SWITCH(slot_attention), "off", "two-sided word-to-word attention for slots"},
    {CHOICE(attention_loss, "none|positive|negative|both"), "both", "the sides that clue words guide"},
    {NUMBER(beta, 0, 1000), "0", "weight of the attention loss; 0 is 16 with few examples, else 1"},
    {NUMBER(rule_bonus, 0, 1000), "32",
     "the rules' say before the blend is fitted: 64 doubles it, and 0 leaves them none"},
    {INTEGER(blend_folds, 1, 20), "3",
     "folds of the examples that fit the blend where dev is small; 1 has none"},
    {NUMBER(rule_dropout, 0, 1), "0.2", "share of training rows whose rules are hidden"},
    {INTEGER(common_intents, 0, 10000), "0",
     "with --shots, this many of the commonest labels get `common_shots`"},
    {INTEGER(common_shots, 1, 1000000000), "300", "examples for each of those"},
    {INTEGER(random_rows, 0, 1000000000), "0",
     "keep only this many training rows, chosen by the seed; 0 keeps all"},
    {INTEGER(rounds, 1, 100), "2",
     "with --unlabelled, how often a fresh model learns from the last one's labels"},
    {INTEGER(unlabelled_rows, 1, 1000000), "50000", "the size of the sample of the logs"},
    {NUMBER(clue_dropout, 0, 1), "0.25", "share of those rows' clue words and slot words that are hidden"},
    {INTEGER(epochs, 0, 100000), "0", "0 is 12, or as many as `steps` needs"},
    {INTEGER(steps, 1, 1000000000), "400", "the fewest steps when `epochs` is 0"},
    {INTEGER(batch, 1, 1 << 20), "32", "examples a step, over all ranks; each 16 keep one rank busy"},
    {INTEGER(patience, 0, 100000), "0",
     "stop after this many epochs without a better dev score; 0 never stops early"},
    {NUMBER(learning_rate, 0, 1e38), "0.01", "Adam's step size"},
    {CHOICE(schedule, "linear|constant"), "linear", "whether the learning rate falls to 0"},
    {INTEGER(warmup, 0, 1000000), "50", "steps over which the learning rate rises"},
    {NUMBER(clip, 0, 1e9), "5", "largest gradient norm; 0 never clips"},
    {NUMBER(dropout, 0, 0.99), "0.3", "on the inputs and outputs of recurrent layers"},
    {SWITCH(shared_dropout), "on",
     "equal words in a grain share their input dropout, which saves a quarter of the work"},
    {NUMBER(word_dropout, 0, 1), "0.05",
     "chance that a word is treated as unseen, besides 0.5 / (0.5 + its count); 0 is never"},
    {NUMBER(smoothing, 0, 0.99), "0.1", "label smoothing for intents"},
    {NUMBER(balance, 0, 1), "0.5", "oversampling of rare intents: 0 is none, 1 makes all equal"},
    {NUMBER(holdout, 0, 0.5), "0.05", "share of a large training set held out when there is no --dev"},
};

Settings settings_default(void) {
    Settings settings = {0};
    Error error;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const bool valid =
            settings_set(&settings, str_from(SETTINGS[i].name), str_from(SETTINGS[i].initial), &error);
        assert(valid);
        (void)valid;
    }
    return settings;
}

static bool set_choice(int *field, const Setting *setting, Str value, Error *error) {
    bool on = false;
    if (strcmp(setting->choices, "off|on") == 0 && ini_to_switch(value, &on))
        value = on ? STR("on") : STR("off");
    Str rest = str_from(setting->choices);
    Str choice;
    for (int index = 0; str_next_piece(&rest, '|', &choice); index++)
        if (str_equal_caseless(choice, value)) {
            *field = index;
            return true;
        }
    return FAIL_USAGE(error, "%s cannot be \"%.*s\"; use %s", setting->name, STR_BRIEF(value),
                      setting->choices);
}

static bool set_path(char *field, const Setting *setting, Str value, Error *error) {
    if (value.size >= PATH_MAX)
        return FAIL_USAGE(error, "the path of %s is too long; give one below %d bytes", setting->name,
                          PATH_MAX);
    memset(field, 0, PATH_MAX);
    memory_copy(field, value.data, value.size);
    return true;
}

static bool set_value(Settings *settings, const Setting *setting, Str value, Error *error) {
    void *field = (char *)settings + setting->offset;
    if (setting->kind == SETTING_CHOICE)
        return set_choice(field, setting, value, error);
    if (setting->kind == SETTING_PATH)
        return set_path(field, setting, value, error);
    const bool whole = setting->kind == SETTING_INTEGER;
    double number = 0;
    if (!str_to_number(value, &number) || number < setting->least || number > setting->most ||
        (whole && number != (int)number))
        return FAIL_USAGE(error, "%s cannot be \"%.*s\"; give a %snumber from %.10g to %.10g", setting->name,
                          STR_BRIEF(value), whole ? "whole " : "", setting->least, setting->most);
    if (whole)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return true;
}

bool settings_set(Settings *settings, Str key, Str value, Error *error) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (ini_key_is(key, SETTINGS[i].name))
            return set_value(settings, &SETTINGS[i], value, error);
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (str_is_within(key, str_from(SETTINGS[i].name), 2))
            return FAIL_USAGE(error, "unknown setting \"%.*s\"; did you mean %s?", STR_BRIEF(key),
                              SETTINGS[i].name);
    return FAIL_USAGE(error, "unknown setting \"%.*s\"; `retag train --help` lists them", STR_BRIEF(key));
}

bool settings_assign(Settings *settings, Str assignment, Error *error) {
    const size_t equals = str_find(assignment, '=');
    if (equals == assignment.size)
        return FAIL_USAGE(error, "the setting \"%.*s\" has no value; write it like epochs=20",
                          STR_BRIEF(assignment));
    return settings_set(settings, str_trim(str_slice(assignment, 0, equals)),
                        str_trim(str_after(assignment, equals + 1)), error);
}

bool settings_is_path(Str key) {
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        found |= SETTINGS[i].kind == SETTING_PATH && ini_key_is(key, SETTINGS[i].name);
    return found;
}

static bool set_entry(Settings *settings, const IniEntry *entry, const char *origin, Error *error) {
    if (!settings_is_path(entry->key) || entry->value.size == 0)
        return settings_set(settings, entry->key, entry->value, error);
    char *path = path_beside(origin, entry->value);
    const bool ok = settings_set(settings, entry->key, str_from(path), error);
    free(path);
    return ok;
}

bool settings_read(Settings *settings, Str text, const char *origin, Error *error) {
    Ini ini = {0};
    bool ok = ini_parse(&ini, text, origin, error);
    for (size_t i = 0; ok && i < ini.entries.count; i++) {
        const IniEntry *entry = &ini.entries.items[i];
        if (entry->is_section)
            ok = FAIL_USAGE(error, "a preset has no sections; remove the line");
        else if (ini_key_is(entry->key, "preset") && str_find(entry->value, '.') == entry->value.size)
            ok = settings_apply_preset(settings, entry->value.data, error);
        else
            ok = set_entry(settings, entry, origin, error);
        if (!ok)
            error_prefix(error, "%s:%d: ", origin, entry->line);
    }
    ini_free(&ini);
    return ok;
}

bool settings_apply_preset(Settings *settings, const char *name, Error *error) {
    for (const Preset *preset = PRESETS; preset->name != NULL; preset++)
        if (strcmp(preset->name, name) == 0)
            return settings_read(settings, str_from(preset->text), name, error);
    Buffer text = {0};
    bool ok = false;
    if (strchr(name, '.') != NULL) {
        ok = file_read(name, INI_FILE_LIMIT, &text, error) &&
             settings_read(settings, buffer_str(&text), name, error);
    } else {
        for (const Preset *preset = PRESETS; preset->name != NULL; preset++)
            buffer_printf(&text, "%s, ", preset->name);
        error_set(error, STATUS_USAGE, "unknown preset \"%s\"; use %sor the path of an .ini file", name,
                  buffer_terminated(&text));
    }
    VECTOR_FREE(text);
    return ok;
}

static void write_value(const Settings *settings, const Setting *setting, Buffer *text) {
    const void *field = (const char *)settings + setting->offset;
    if (setting->kind == SETTING_NUMBER) {
        buffer_printf(text, "%.15g", *(const double *)field);
    } else if (setting->kind == SETTING_INTEGER) {
        buffer_printf(text, "%d", *(const int *)field);
    } else {
        Str rest = str_from(setting->choices);
        Str choice = {0};
        for (int index = 0; index <= *(const int *)field; index++)
            str_next_piece(&rest, '|', &choice);
        buffer_append(text, choice);
    }
}

void settings_write(const Settings *settings, Buffer *text) {
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        if (SETTINGS[i].kind == SETTING_PATH)
            continue;
        buffer_printf(text, "%s = ", SETTINGS[i].name);
        write_value(settings, &SETTINGS[i], text);
        buffer_push(text, '\n');
    }
}

void settings_write_help(Buffer *help) {
    buffer_printf(help, "\nPresets:");
    for (const Preset *preset = PRESETS; preset->name != NULL; preset++)
        buffer_printf(help, " %s", preset->name);
    buffer_printf(help, "\n\nSettings, with their defaults:\n");
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        const Setting *setting = &SETTINGS[i];
        buffer_printf(help, "  %s=%-*s %s", setting->name, 23 - (int)strlen(setting->name), setting->initial,
                      setting->help);
        if (setting->choices != NULL)
            buffer_printf(help, " (%s)", setting->choices);
        buffer_push(help, '\n');
    }
}

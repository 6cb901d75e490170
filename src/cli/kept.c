#include "cli/kept.h"

#include "base/file.h"

typedef enum { KEPT_MODEL, KEPT_RULES, KEPT_KINDS } KeptKind;

static const char *const OPTION_NAMES[KEPT_KINDS] = {"model", "rules"};

typedef struct {
    KeptKind kind;
    const char *path; /* a step's */
    void *content;
} KeptFile;

static VECTOR(KeptFile) files;

static void *find(KeptKind kind, const char *path) {
    for (size_t i = 0; path != NULL && i < files.count; i++)
        if (files.items[i].kind == kind && strcmp(files.items[i].path, path) == 0)
            return files.items[i].content;
    return NULL;
}

static bool is_kept(const void *content) {
    bool found = false;
    for (size_t i = 0; i < files.count; i++)
        found |= files.items[i].content == content;
    return found;
}

static const char *path_in(const JobStep *step, const char *option) {
    return arguments_text_by_name(&step->arguments, option);
}

static bool is_named_later(const JobSteps *steps, size_t step, KeptKind kind, const char *path) {
    for (size_t later = step + 1; later < steps->count; later++)
        if (str_is(str_from(path_in(&steps->items[later], OPTION_NAMES[kind])), path))
            return true;
    return false;
}

void kept_prepare(const JobSteps *steps, size_t step) {
    for (KeptKind kind = 0; kind < KEPT_KINDS; kind++) {
        const char *path = path_in(&steps->items[step], OPTION_NAMES[kind]);
        if (path == NULL || find(kind, path) != NULL || !is_named_later(steps, step, kind, path))
            continue;
        Error unused;
        void *content = kind == KEPT_MODEL ? (void *)model_load(path, &unused) : ruleset_load(path, &unused);
        if (content != NULL)
            VECTOR_PUSH(files, (KeptFile){kind, path, content});
    }
}

static bool is_written_by(const JobStep *step, const char *path) {
    return path_is_same_file(path_in(step, "output"), path) ||
           path_is_same_file(path_in(step, "write-rules"), path);
}

void kept_prune(const JobSteps *steps, size_t step) {
    size_t count = 0;
    for (size_t i = 0; i < files.count; i++) {
        const KeptFile file = files.items[i];
        if (is_named_later(steps, step, file.kind, file.path) &&
            !is_written_by(&steps->items[step], file.path))
            files.items[count++] = file;
        else if (file.kind == KEPT_MODEL)
            model_destroy(file.content);
        else
            ruleset_destroy(file.content);
    }
    files.count = count;
    if (count == 0)
        VECTOR_FREE(files);
}

Model *kept_load_model(const char *path, Error *error) {
    Model *model = find(KEPT_MODEL, path);
    return model != NULL ? model : model_load(path, error);
}

RuleSet *kept_load_rules(const char *path, Error *error) {
    RuleSet *rules = find(KEPT_RULES, path);
    return rules != NULL ? rules : ruleset_load(path, error);
}

void kept_release_model(Model *model) {
    if (!is_kept(model))
        model_destroy(model);
}

void kept_release_rules(RuleSet *rules) {
    if (!is_kept(rules))
        ruleset_destroy(rules);
}

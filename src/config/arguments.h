/* A command's options, and the values given for them on a command line or in a job file. */
#ifndef RETAG_CONFIG_ARGUMENTS_H
#define RETAG_CONFIG_ARGUMENTS_H

#include "base/arena.h"

enum {
    OPTION_PATH = 1,                  /* in a job file, relative to that file */
    OPTION_REPEATS = 2,               /* may be given again */
    OPTION_LIST = 4 | OPTION_REPEATS, /* and takes every word up to the next option */
    OPTION_REQUIRED = 8,
    OPTION_NAME_OR_PATH = 16,  /* a path if it ends in .ini */
    OPTION_MAY_BE_OUTPUT = 32, /* a path that the command has finished reading when it replaces it */
    OPTION_LEADS = 64,         /* unless it was given by name, it takes the first bare word */
};

/* Declared once, and known by its address. */
typedef struct {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* its placeholder in help; NULL for a switch */
    int flags;
    const char *help;
} Option;

typedef struct {
    const char *name;
    const Option *operands;       /* takes the bare words; in a job file its name is their key. May be NULL */
    const Option *const *options; /* ends with NULL */
} Signature;

typedef struct {
    const Option *option;
    StrVector values; /* NUL-terminated */
} Argument;

/* All zeros, with a signature, is empty. */
typedef struct {
    const Signature *signature;
    VECTOR(Argument) given;
    Arena arena;
} Arguments;

bool arguments_parse(Arguments *arguments, int count, char *const *words, Error *error);
void arguments_free(Arguments *arguments);

/* The steps of parsing, for job files. */
const Option *signature_find(const Signature *signature, Str name, Error *error); /* NULL on failure */
bool arguments_add(Arguments *arguments, const Option *option, Str value, Error *error);
bool arguments_check_required(const Arguments *arguments, Error *error);

bool arguments_have(const Arguments *arguments, const Option *option);
const StrVector *arguments_list(const Arguments *arguments, const Option *option); /* may be empty */
const char *arguments_text(const Arguments *arguments, const Option *option);      /* or NULL */
const char *arguments_text_by_name(const Arguments *arguments, const char *name);  /* of any command */

/* These leave `*value` alone if the option was not given. */
bool arguments_integer(const Arguments *arguments, const Option *option, int64_t least, int64_t most,
                       int64_t *value, Error *error);
bool arguments_number(const Arguments *arguments, const Option *option, double least, double most,
                      double *value, Error *error);

void signature_write_usage(const Signature *signature, Buffer *help);
void signature_write_option_name(const Signature *signature, const Option *option, Buffer *help);
void signature_write_options(const Signature *signature, Buffer *help);

#endif

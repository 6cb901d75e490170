/* Shared by the parts of the pattern parser: structure in syntax.c, characters in atoms.c and classes.c. */
#ifndef RETAG_RULES_PARSER_H
#define RETAG_RULES_PARSER_H

#include "rules/tree.h"

typedef struct {
    bool match_case, no_capture, ungreedy;
    bool behind;  /* the innermost assertion looks behind */
    int extended; /* 1 for (?x), 2 for (?xx) */
} Flags;

typedef struct {
    Syntax *syntax;
    const Definitions *definitions;
    Arena *arena;
    Error *error;
    int nodes, depth, scopes;
    bool failed;
} ParseState;

/* Reads one scope: the rule's pattern, or one use of a definition. */
typedef struct {
    ParseState *state;
    Str source;
    size_t position;
    int scope;
    Str defining;    /* the name of the definition that it is, or empty */
    int call_offset; /* where the rule's pattern calls this definition; NONE for the pattern itself */
    int groups;      /* opened so far, as the author counts them */
    bool quoting;    /* between \Q and \E */
    bool recurses;   /* it calls itself as a whole */
    Flags flags;
} Parser;

static inline Str parser_rest(const Parser *parser) {
    return str_after(parser->source, parser->position);
}

static inline char parser_peek(const Parser *parser) {
    return (char)(parser->position < parser->source.size ? parser->source.data[parser->position] : '\0');
}

bool parser_accept(Parser *parser, const char *text);
bool parser_until(Parser *parser, char end, Str *text); /* moves past `end`, or fails */
Node *parser_node(Parser *parser, NodeKind kind, size_t start);
void parser_fail(Parser *parser, size_t position, const char *format, ...) PRINTF_LIKE(3);

/* A group that does not capture. */
Node *parser_group(Parser *parser, Node *child, size_t start);

/* A reference written as a name, a number or a signed relative number. */
Node *parser_reference(Parser *parser, NodeKind kind, Str target, size_t start);

#endif

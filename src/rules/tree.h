/* A pattern as a tree. It is parsed here, before PCRE2 sees it, because groups have to be renamed,
 * literals normalised, lists and definitions put in, and its required words derived. */
#ifndef RETAG_RULES_TREE_H
#define RETAG_RULES_TREE_H

#include "rules/lists.h"

typedef enum {
    NODE_LITERAL,   /* code */
    NODE_CLASS,     /* text, wide_text, members, digits_only */
    NODE_BOUNDARY,  /* \b, or \B when negated */
    NODE_MARKER,    /* text: an anchor, a verb or a change of flags, which consumes nothing */
    NODE_SEQUENCE,  /* children */
    NODE_CHOICE,    /* children */
    NODE_GROUP,     /* text is its opening; one child; capture */
    NODE_LOOK,      /* text is its opening; one child; negated */
    NODE_CONDITION, /* a reference to test, or text as its opening; one child */
    NODE_REPEAT,    /* text is the quantifier; one child; least, most */
    NODE_LIST,      /* list, capture, match_case */
    NODE_BACKREF,   /* reference */
    NODE_CALL,      /* reference */
} NodeKind;

enum { UNBOUNDED = INT32_MAX };

/* A group, as its author refers to it. Each use of a definition is a scope of its own. */
typedef struct {
    int scope;
    int number; /* or NONE */
    Str name;
} Reference;

typedef struct Node {
    NodeKind kind;
    int offset; /* in the rule's own pattern, for messages */
    struct Node *child, *next;
    int32_t code;
    Str text, wide_text; /* PCRE2 source, for ASCII text and for any text */
    Str members;         /* of a class that only lists characters */
    bool digits_only, negated, match_case;
    int least, most;
    int capture; /* its number in the rewritten pattern, or 0 */
    int list;
    Reference reference;
} Node;

typedef struct {
    Node *root;
    VECTOR(Reference) captures; /* capture n is item n - 1; a list's has scope NONE */
    bool accepts_early;         /* (*ACCEPT) can end a match anywhere */
    int error_offset;
} Syntax;

/* What (?&name) can call. */
typedef struct {
    const Lists *lists;
    Dict names;
    StrVector patterns; /* by name */
} Definitions;

#endif

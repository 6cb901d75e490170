/* A pattern as a tree. It is parsed here, before PCRE2 sees it, because groups have to be renamed,
 * literals normalised, lists and definitions put in, and its required words derived. */
#ifndef RETAG_RULES_TREE_H
#define RETAG_RULES_TREE_H

#include "rules/lists.h"
#include "values/type.h"

typedef enum {
    NODE_LITERAL,   /* code */
    NODE_CLASS,     /* text, wide_text, members, digits_only, stand_in */
    NODE_BOUNDARY,  /* \b, or \B when negated */
    NODE_MARKER,    /* text: an anchor, a verb or a change of flags, which consumes nothing */
    NODE_SEQUENCE,  /* children */
    NODE_CHOICE,    /* children */
    NODE_GROUP,     /* text is its opening; one child; capture, and reference if it captures */
    NODE_LOOK,      /* text is its opening; one child; negated */
    NODE_CONDITION, /* text is its opening, which may come from a reference; one child */
    NODE_REPEAT,    /* text is the quantifier; one child; least, most */
    NODE_LIST,      /* list, capture, match_case */
    NODE_PHRASE,    /* a built-in definition: type, capture */
    NODE_BACKREF,   /* reference, and the text that it resolves to */
    NODE_CALL,      /* likewise */
} NodeKind;

enum { UNBOUNDED = INT32_MAX };

/* A group, as its author refers to it. Each use of a definition is a scope of its own. */
typedef struct {
    int scope;
    int number; /* or NONE; 0 is the whole scope */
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
    ValueType type; /* also of a call that may turn out to be a phrase */
    Reference reference;
    bool captures;         /* it is to have such a number */
    Str flags;             /* of a list or a definition: those in force where it is called, such as "i-U" */
    int subroutine;        /* if one of these is written after the pattern and called: its number there */
    struct Node *stand_in; /* of a blank, which normal text never holds: what the text has in its place */
} Node;

typedef struct {
    Node *root;
    Str settings; /* such as (*UCP), which must come first */
    VECTOR(Reference)
    captures;              /* capture n is item n - 1; those that the author did not write have scope NONE */
    bool accepts_early;    /* (*ACCEPT) can end a match anywhere */
    bool needs_properties; /* PCRE2_UCP matters even on ASCII text */
    int error_offset;
} Syntax;

/* What (?&name) can call. */
typedef struct {
    const Lists *lists;
    Dict names;
    StrVector patterns; /* by name */
} Definitions;

#endif

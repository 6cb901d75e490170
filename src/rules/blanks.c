#include "rules/blanks.h"

static bool needs_blank(const Node *node) {
    if (node->kind == NODE_CONDITION || (node->kind == NODE_LOOK && node->negated) ||
        (node->kind == NODE_REPEAT && node->least == 0))
        return false;
    const bool choice = node->kind == NODE_CHOICE;
    for (const Node *child = node->child; child != NULL; child = child->next)
        if (needs_blank(child) != choice)
            return !choice;
    return choice || node->stand_in != NULL;
}

static void put_stand_ins(Node *node) {
    if (node->stand_in != NULL) {
        node->stand_in->next = node->next;
        *node = *node->stand_in;
    } else if (needs_blank(node)) {
        for (Node *child = node->child; child != NULL; child = child->next)
            put_stand_ins(child);
    }
}

static bool is_space(const Node *node) {
    return node != NULL && node->kind == NODE_LITERAL && node->code == ' ';
}

static void join_spaces(Node *node) {
    for (Node *child = node->child; child != NULL; child = child->next) {
        while (is_space(child) && is_space(child->next))
            child->next = child->next->next;
        join_spaces(child);
    }
}

void blanks_settle(Node *root) {
    for (Node *branch = root->child; branch != NULL; branch = branch->next)
        put_stand_ins(branch);
    join_spaces(root);
}

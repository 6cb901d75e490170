/* Finds e-mail addresses, written or spoken. */
#ifndef RETAG_MASK_ADDRESSES_H
#define RETAG_MASK_ADDRESSES_H

#include "mask/signs.h"

typedef struct {
    Range tokens;
    int mailbox_end; /* the token after the mailbox's name */
    int next;        /* where the search goes on */
} MailAddress;

/* Moves `address`, which starts as zeros, to the next one; they may overlap. `expected` says that one was
 * asked for or announced. All of a text's take linear time. */
bool address_find_next(const Signs *signs, bool expected, MailAddress *address);

#endif

/* Users' text on a terminal, where it must stay text. */
#ifndef RETAG_TEXT_DISPLAY_H
#define RETAG_TEXT_DISPLAY_H

#include "base/arena.h"

/* Appends it with control and direction characters written as \n, \x1b or \u202e. */
void display_append(Buffer *out, Str text);
Str display_str(Arena *arena, Str text); /* the same, NUL-terminated, and cut short with ... if it is long */

int display_width(Str shown); /* in terminal columns */

#endif

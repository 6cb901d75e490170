/* The option that names a pretrained teacher. */
#ifndef RETAG_CLI_TEACHER_H
#define RETAG_CLI_TEACHER_H

#include "config/arguments.h"
#include "teacher/share.h"

extern const Option OPTION_TEACHER;

/* Collective. Loads it, or sets NULL without the option. The caller destroys it, even after a failure. */
bool options_open_teacher(Encoder **teacher, const Arguments *arguments, const Par *par, Error *error);

#endif

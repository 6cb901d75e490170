#include "cli/teacher.h"

const Option OPTION_TEACHER = {"teacher", 0, "DIR", OPTION_PATH,
                               "the folder of a pretrained sentence-transformers model"};

bool options_open_teacher(Encoder **teacher, const Arguments *arguments, const Par *par, Error *error) {
    const char *folder = arguments_text(arguments, &OPTION_TEACHER);
    *teacher = folder != NULL ? encoder_load(folder, error) : NULL;
    return par_agree(par, folder == NULL || *teacher != NULL, error);
}

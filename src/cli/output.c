#include "cli/output.h"

#include <unistd.h>

#include "base/file.h"
#include "read/inputs.h"

const Option OPTION_OUTPUT = {"output", 'o', "FILE", OPTION_PATH, "write here, not to standard output"};

bool print_output(Str text, Error *error) {
    return file_write_all(STDOUT_FILENO, text, "to standard output", error);
}

bool write_output(const char *path, Str text, Error *error) {
    return path != NULL ? file_replace(path, text, error) : print_output(text, error);
}

bool options_protect_file(const char *output, const char *input, Error *error) {
    char *file = input != NULL ? input_file(input) : NULL;
    const bool same = path_is_same_file(output, file);
    free(file);
    return !same ||
           FAIL_USAGE(error,
                      "the output %s would replace a file that this command reads; choose another name",
                      output);
}

bool options_protect_inputs(const Arguments *arguments, const Option *output, Error *error) {
    const char *path = arguments_text(arguments, output);
    for (size_t i = 0; i < arguments->given.count; i++) {
        const Argument *argument = &arguments->given.items[i];
        const int flags = argument->option->flags & (OPTION_PATH | OPTION_MAY_BE_OUTPUT);
        if (argument->option == output || flags != OPTION_PATH)
            continue;
        for (size_t v = 0; v < argument->values.count; v++)
            if (!options_protect_file(path, argument->values.items[v].data, error))
                return false;
    }
    return true;
}

#include "write/choice.h"

#include "base/file.h"
#include "base/log.h"

static const WriteFormat *const FORMATS[] = {&WRITE_JSONL, &WRITE_CSV, &WRITE_TSV, &WRITE_CONLL,
                                             &WRITE_PARQUET};
#define FORMAT_NAMES "jsonl, csv, tsv, conll or parquet"

static const char *const COMPRESSION_SUFFIXES[] = {
    [COMPRESSION_GZIP] = ".gz .gzip", [COMPRESSION_ZSTD] = ".zst .zstd"};
static const char OTHER_COMPRESSIONS[] =
    ".bz2 .xz .lzma .lz .lz4 .lzo .br .sz .snappy .z .zip .7z .rar .tar .tgz";

/* A name with any other suffix, such as .txt, .part or a date, promises nothing. */
static const char OTHER_FORMATS[] = ".xlsx .xlsm .xlsb .xls .ods .numbers .arrow .arrows .feather .ipc .orc "
                                    ".avro .h5 .hdf5 .hdf .nc .mat .npy "
                                    ".npz .pkl .pickle .rds .rdata .dta .sav .sas7bdat .db .sqlite .sqlite3 "
                                    ".duckdb .sql .dbf .mdb .accdb .xml "
                                    ".html .htm .yaml .yml .toml .md .pdf .doc .docx .odt .rtf .bson "
                                    ".msgpack .cbor .conllu .iob .spacy .psv .vtt "
                                    ".srt";

/* From the last dot, or empty. */
static Str suffix_of(Str name) {
    const char *dot = memrchr(name.data, '.', name.size);
    return str_after(name, dot != NULL ? (size_t)(dot - name.data) : name.size);
}

static bool is_among(Str suffix, const char *suffixes) {
    for (Str rest = str_from(suffixes), known; str_next_word(&rest, &known);)
        if (str_equal_caseless(suffix, known))
            return true;
    return false;
}

static bool choose_by_name(ExportChoice *choice, const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (strcmp(FORMATS[i]->name, name) == 0)
            choice->format = FORMATS[i];
    return choice->format != NULL ||
           FAIL_USAGE(error, "unknown export format \"%s\"; use " FORMAT_NAMES, name);
}

static bool choose_by_suffix(ExportChoice *choice, Str suffix, const char *path, const WriteFormat *usual,
                             Error *error) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (is_among(suffix, FORMATS[i]->suffixes))
            choice->format = FORMATS[i];
    if (is_among(suffix, OTHER_FORMATS))
        return FAIL_USAGE(error,
                          "cannot write %s: export has no %.*s format; end the name in " FORMAT_NAMES
                          ". For a spreadsheet, use --flat and csv",
                          path, STR_ARGS(suffix));
    if (choice->format == NULL && suffix.size > 0)
        log_info("%s names no format, so it is written as %s; --format chooses one", path, usual->name);
    choice->format = choice->format != NULL ? choice->format : usual;
    return true;
}

bool export_choose(ExportChoice *choice, const char *name, const char *path, const WriteFormat *usual,
                   Error *error) {
    Str file = str_from(path != NULL ? path_name(path) : "");
    *choice = (ExportChoice){0};
    for (Compression kind = COMPRESSION_GZIP; kind <= COMPRESSION_ZSTD; kind++)
        if (is_among(suffix_of(file), COMPRESSION_SUFFIXES[kind]))
            choice->compression = kind;
    file.size -= choice->compression != COMPRESSION_NONE ? suffix_of(file).size : 0;
    const Str suffix = suffix_of(file);
    if (is_among(suffix, OTHER_COMPRESSIONS))
        return FAIL_USAGE(error,
                          "cannot write %s: export does not make %.*s files; use .gz or .zst, or a pipe",
                          path, STR_ARGS(suffix));
    if (!(name != NULL ? choose_by_name(choice, name, error)
                       : choose_by_suffix(choice, suffix, path, usual, error)))
        return false;
    if (choice->format->compresses_itself && choice->compression != COMPRESSION_NONE)
        return FAIL_USAGE(error, "cannot write %s: %s is compressed within, so leave out the last suffix",
                          path, choice->format->name);
    return choice->format->is_available == NULL || choice->format->is_available(error);
}

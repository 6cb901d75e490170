/* What all formats share: bytes, lines, units and training sets. */
#include <zlib.h>
#include <zstd.h>

#include "base/json_writer.h"
#include "base/random.h"
#include "batch/copy.h"
#include "read/dataset.h"
#include "read/source.h"
#include "rows.h"

TEST(corpus, an_empty_line_of_text_is_a_row) {
    CHECK_ROWS("a.txt", "hi\n\nbye", INPUT, "1 hi\n2 \n3 bye\n");
    CHECK_ROWS("a.txt", "", INPUT, "");
}

TEST(corpus, line_ends_and_marks_change_nothing) {
    static const char ROWS[] = "2 @greet caf\u00e9 [Ann](name)\n3 @bye \U0001F600\n";
    CHECK_ROWS("a.csv", "\xEF\xBB\xBFtext,intent\r\ncaf\u00e9 [Ann](name),greet\r\n\U0001F600,bye\r\n",
               LABELLED, ROWS);
    CHECK_ROWS("a.csv", "text,intent\rcaf\u00e9 [Ann](name),greet\r\U0001F600,bye\r", LABELLED, ROWS);
    CHECK_ROWS("a.csv", "text,intent\r\r\ncaf\u00e9 [Ann](name),\"greet\"\r\r\n\U0001F600,bye\r\r\n",
               LABELLED, ROWS);
}

TEST(corpus, other_encodings_are_read_or_named) {
    CHECK_ROWS("a.txt", "\xFF\xFEh\0\xE9\0\r\0\n\0\x3D\xD8\x00\xDE", INPUT, "1 h\u00e9\n2 \U0001F600\n");
    CHECK_ROWS("a.txt", "\xFE\xFF\0h\0\xE9\xD8\x3D\0!", INPUT, "1 h\u00e9\uFFFD! (repaired)\n");
    CHECK_ROWS("a.txt", "h\0i\0\n\0", INPUT, "1 hi\n");
    CHECK_ROWS("a.txt", "caf\xE9 \x93ol\xE9\x94 \x80\n", INPUT, "1 caf\u00e9 \u201col\u00e9\u201d \u20ac\n");
    CHECK_ROWS("a.txt", "\u00e9\u00e9\ncaf\xE9\n", INPUT, "1 \u00e9\u00e9\n2 caf\uFFFD (repaired)\n");
#define RUSSIAN "\xEF\xF0\xE8\xE2\xE5\xF2\n\xF1\xEF\xE0\xF1\xE8\xE1\xEE\n"
    CHECK_ROWS_HAVE("a.txt", RUSSIAN, INPUT,
                    "error 3: cannot read a.txt: it is not UTF-8, UTF-16 or Windows-1252");
    CHECK_ROWS("a.txt", RUSSIAN, WITH(.encoding = "cp1251"), "1 привет\n2 спасибо\n");
    CHECK_ROWS_HAVE("a.txt", "a", WITH(.encoding = "klingon"), "error 2: unknown encoding");
    CHECK_ROWS_HAVE("a.csv", "PK\x03\x04", INPUT, "error 3: cannot read a.csv: it is a spreadsheet");
}

TEST(corpus, every_line_of_json_is_a_row) {
    CHECK_ROWS("a.jsonl",
               "{\"text\":\"one\"}\n{\"text\":\"cut\n{\"text\":\"a\xFFz\"}\n{\"text\":\"a\\u0000z\"}\n{"
               "\"text\":\"five\"}",
               INPUT,
               "1 one\n2 rejected: the line is not a whole JSON object (parse error: premature EOF)\n"
               "3 a\uFFFDz (repaired)\n4 a<NUL>z\n5 five\n");
}

static void append_gzip(Buffer *out, Str text) {
    z_stream stream = {.next_in = (Bytef *)text.data, .avail_in = (uInt)text.size};
    deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text.size);
    VECTOR_RESERVE(*out, out->count + stream.avail_out);
    stream.next_out = (Bytef *)out->items + out->count;
    deflate(&stream, Z_FINISH);
    out->count += stream.total_out;
    deflateEnd(&stream);
}

static void append_zstd(Buffer *out, Str text) {
    const size_t room = ZSTD_compressBound(text.size);
    VECTOR_RESERVE(*out, out->count + room);
    out->count += ZSTD_compress(out->items + out->count, room, text.data, text.size, 1);
}

static void append_plain(Buffer *out, Str text) {
    buffer_append(out, text);
}

/* Of ASCII text. */
static void append_utf16(Buffer *out, Str text) {
    for (size_t i = 0; i < text.size; i++)
        buffer_append(out, (Str){(char[]){text.data[i], '\0'}, 2});
}

TEST(corpus, a_compressed_file_cut_anywhere_is_never_taken_as_whole) {
    void (*const compressors[])(Buffer *, Str) = {append_gzip, append_zstd};
    for (size_t i = 0; i < COUNT_OF(compressors); i++) {
        Buffer bytes = {0};
        compressors[i](&bytes, STR("first row\nsecond row\nthi"));
        const size_t first_member = bytes.count;
        compressors[i](&bytes, STR("rd row\n"));
        CHECK_TEXT(str_from(rows_of("a.txt.gz", buffer_str(&bytes), INPUT)),
                   "1 first row\n2 second row\n3 third row\n");
        for (size_t size = 4; size < bytes.count; size++) {
            const Str rows = str_from(rows_of("a.txt.gz", (Str){bytes.items, size}, INPUT));
            const size_t last = str_search(rows, "3 thi");
            CHECK_THAT(size == first_member ||
                           (str_search(rows, "cut short; copy") < rows.size &&
                            (last == rows.size || str_starts_with(str_after(rows, last), "3 third row"))),
                       "cut at %zu: %s", size, rows.data);
        }
        VECTOR_FREE(bytes);
    }
}

static void append_random_text(Buffer *text, Random *random) {
    static const char *const PIECES[] = {"a",  "word", " ",  ",",    ";",     "\t",
                                         "\"", "\"\"", "\n", "\r\n", "\",\"", "'"};
    for (int count = random_below(random, 7); count > 0; count--)
        buffer_append(text, str_from(PIECES[random_below(random, COUNT_OF(PIECES))]));
}

/* As RFC 4180 has it, with quotes also where none are needed. */
static void append_cell(Buffer *out, Str text, Random *random) {
    bool quoted = random_below(random, 4) == 0;
    for (size_t i = 0; i < text.size; i++)
        quoted |= strchr(",;\t\"\r\n", text.data[i]) != NULL;
    buffer_append(out, quoted ? STR("\"") : STR(""));
    for (size_t i = 0; i < text.size; i++)
        buffer_append(out, text.data[i] == '"' ? STR("\"\"") : str_slice(text, i, i + 1));
    buffer_append(out, quoted ? STR("\"") : STR(""));
}

static void check_random_table(Random *random, int rows) {
    const char separator = ",;\t"[random_below(random, 3)];
    const char *end = random_below(random, 2) ? "\n" : "\r\n";
    Buffer file = {0};
    Buffer expected = {0};
    Buffer cells[2] = {0};
    buffer_printf(&file, "id%ctext%cnote%s", separator, separator, end);
    for (size_t row = 0, line = 2; row < (size_t)rows; row++) {
        buffer_printf(&file, "r%zu", row);
        for (int i = 0; i < 2; i++) {
            cells[i].count = 0;
            append_random_text(&cells[i], random);
            buffer_push(&file, separator);
            append_cell(&file, buffer_str(&cells[i]), random);
        }
        buffer_append(&file, str_from(end));
        buffer_printf(&expected, "%zu #r%zu %s {\"note\":", line, row, buffer_terminated(&cells[0]));
        json_write(&expected, &(Json){.kind = JSON_STRING, .text = buffer_str(&cells[1])});
        buffer_append(&expected, STR("}\n"));
        line += 1 + str_count(buffer_str(&cells[0]), '\n') + str_count(buffer_str(&cells[1]), '\n');
    }
    file.count -= random_below(random, 2) ? strlen(end) : 0;
    CHECK_TEXT(str_from(rows_of("a.csv", buffer_str(&file), INPUT)), buffer_terminated(&expected));
    VECTOR_FREE(file);
    VECTOR_FREE(expected);
    VECTOR_FREE(cells[0]);
    VECTOR_FREE(cells[1]);
}

TEST(corpus, any_quoted_table_reads_back) {
    Random random = {1};
    for (int table = 0; table < 150; table++)
        check_random_table(&random, table < 3 ? 12000 : 1 + random_below(&random, 8));
}

typedef struct {
    const char *name, *start, *end;
    const char *rows[3]; /* with @ for the row's number; the last is a bad one */
    const char *where;
} Sample;

static const Sample SAMPLES[] = {
    {"a.txt", "", "", {"row @\n", "\n", "x\r\n"}, NULL},
    {"a.csv", "A title\n\nwho,text\n", "\n\n", {"a,\"row\n@\"\n", "b,@\n\n,\n", "a,\"open,@,\n"}, NULL},
    {"a.csv", "who,text\n", "b,last\n", {"a,\"row\n@\"\n", "b,@\n", "a,b,@\n"}, "who=a"},
    {"a.jsonl", "\n", "\n\n", {"{\"text\":\"@\"}\n", "{\"text\":\"x\",\"id\":@}\n\n", "{\"text\":@\n"}, NULL},
    {"a.jsonl",
     "",
     "",
     {"{\"call\":@,\"turns\":[{\"text\":\"a\"},{\"text\":\"b\"},{}]}\n", "{\"turns\":[{\"text\":\"@\"}]}\n",
      "{@\n"},
     NULL},
    {"a.json", "[", "\"last\"]", {"{\"text\":\"@\"},", "\n[\"@\",\"x\"],", "{\"text\":@x},\n"}, NULL},
    {"a.json",
     "{\"turns\":[",
     "7]}",
     {"{\"text\":\"@\",\"who\":\"a\"},", "{\"text\":\"@\"},\n", "{\"who\":\"a\"},"},
     "who=a"},
    {"a.yml", "nlu:\n- intent: a\n  examples: |\n", "", {"    - row @\n", "    - [@](n)\n", "    @\n"}, NULL},
    {"a.conll", "", "\n\n", {"a O\n@ B-n\nintent\n\n", "# id = @\nb O\n\n\n", "a O\nx y z\nb O\n\n"}, NULL},
    {"a.vtt",
     "WEBVTT\n\n",
     "NOTE end\n",
     {"0:01.0 --> 0:02.0\n<v A>@</v><v B>x\n\n", "@\n0:01.0 --> 0:02.0\nb\n", "\n@\n\n"},
     NULL},
};

static void write_sample(Buffer *text, const Sample *sample, Random *random) {
    buffer_append(text, str_from(sample->start));
    for (int row = 0; text->count < 150000; row++) {
        const char *pattern =
            sample->rows[row > 0 && random_below(random, 50) == 0 ? 2 : row > 0 && random_below(random, 2)];
        for (; *pattern != '\0'; pattern++)
            if (*pattern == '@')
                buffer_printf(text, "%d", row);
            else
                buffer_push(text, *pattern);
    }
    buffer_append(text, str_from(sample->end));
}

typedef struct {
    Position start;
    int rows;
    uint64_t hash;
} Piece;

static uint64_t fold_hash(uint64_t hash, const Reader *reader) {
    const RowMark mark = reader_mark(reader);
    return str_hash(STR_OF(mark.hash), hash + (uint64_t)mark.call_key);
}

static uint64_t read_rows(Reader *reader, int count, uint64_t *marks) {
    Batch batch = {0};
    Buffer bytes = {0};
    while (batch.rows < count && CHECK(reader_next(reader, &batch)))
        *marks = fold_hash(*marks, reader);
    batch_pack(&batch, &bytes);
    const uint64_t hash = str_hash(buffer_str(&bytes), 0);
    batch_free(&batch);
    VECTOR_FREE(bytes);
    return hash;
}

/* One reader skims and cuts, one reads everything in order, and one reads only some of the units. */
static void check_units(const char *path, const ReadOptions *options, Random *random) {
    Error error;
    Reader *readers[3];
    int units = 0;
    for (int i = 0; i < 3; i++)
        REQUIRE((readers[i] = reader_open(path, -1, options, &error)) != NULL);
    for (bool more = true, wanted = false; more; units++) {
        Piece unit = {.start = reader_position(readers[0])};
        for (const int most = 1 + random_below(random, 200);
             unit.rows < most && (more = reader_next(readers[0], NULL)); unit.rows++)
            unit.hash = fold_hash(unit.hash, readers[0]);
        uint64_t marks = 0;
        const uint64_t rows = read_rows(readers[1], unit.rows, &(uint64_t){0});
        wanted = random_below(random, wanted ? 2 : 20) == 0 || !more;
        if (!wanted || unit.rows == 0)
            continue;
        reader_seek(readers[2], unit.start);
        CHECK_THAT(read_rows(readers[2], unit.rows, &marks) == rows, "%s: other rows in unit %d", path,
                   units);
        CHECK_THAT(marks == unit.hash, "%s: another hash for unit %d", path, units);
    }
    CHECK_THAT(units > 10 && !reader_next(readers[1], NULL), "%s: %d units", path, units);
    CHECK_THAT(reader_check(readers[0], &error), "%s", error.message);
    for (int i = 0; i < 3; i++)
        reader_close(readers[i]);
}

TEST(corpus, any_unit_reads_the_same_after_a_seek) {
    void (*const writers[])(Buffer *, Str) = {append_plain, append_gzip, append_zstd, append_utf16};
    Random random = {2};
    for (const Sample *sample = SAMPLES; sample < SAMPLES + COUNT_OF(SAMPLES); sample++) {
        Buffer text = {0};
        Str condition = str_from(sample->where);
        const StrVector where = {&condition, sample->where != NULL, 1};
        write_sample(&text, sample, &random);
        for (size_t i = 0; i < COUNT_OF(writers); i++) {
            Buffer bytes = {0};
            writers[i](&bytes, buffer_str(&text));
            check_units(test_file(sample->name, buffer_str(&bytes)), &(ReadOptions){.where = &where},
                        &random);
            VECTOR_FREE(bytes);
        }
        VECTOR_FREE(text);
    }
}

static uint64_t hash_of(const char *name, const char *content) {
    Error error;
    Reader *reader = reader_open(test_file(name, str_from(content)), -1, &INPUT, &error);
    uint64_t hash = 0;
    while (reader_next(reader, NULL))
        hash = fold_hash(hash, reader);
    reader_close(reader);
    return hash;
}

TEST(corpus, the_hash_follows_whatever_changes_a_row) {
    CHECK(hash_of("a.csv", "text,a\nx,y\n") == hash_of("b.csv", "text,a\nx,y\n"));
    CHECK(hash_of("a.csv", "text,a\nx,y\n") != hash_of("a.csv", "a,text\nx,y\n"));
    CHECK(hash_of("a.json", "{\"call\":1,\"t\":[{\"text\":\"a\"}]}") !=
          hash_of("a.json", "{\"call\":2,\"t\":[{\"text\":\"a\"}]}"));
    CHECK(hash_of("a.json", "[\"a\"]") != hash_of("a.json", "[\n\"a\"]"));
}

TEST(corpus, a_text_may_have_a_mebibyte_whatever_surrounds_it) {
    for (size_t extra = 0; extra < 2; extra++) {
        Buffer file = {0};
        buffer_append(&file, STR("id,text\n1,\""));
        for (size_t i = 0; i < ROW_LIMIT + extra; i++)
            buffer_append(&file, STR("\"\""));
        buffer_append(&file, STR("\"\n2,next\n"));
        const Str rows = str_from(rows_of("a.csv", buffer_str(&file), INPUT));
        CHECK(str_starts_with(rows, extra ? "2 rejected: the text is longer than 1 MiB" : "2 #1 \"\""));
        CHECK(str_ends_with(rows, "\n3 #2 next\n"));
        VECTOR_FREE(file);
    }
}

static bool load(const char *content, size_t *count, Error *error) {
    Batch dataset = {0};
    Str name = str_from(test_file("train.csv", str_from(content)));
    const bool ok = dataset_load(&dataset, &(StrVector){&name, 1, 1}, &INPUT, error);
    *count = (size_t)dataset.rows;
    batch_free(&dataset);
    return ok;
}

TEST(corpus, training_data_may_have_few_bad_rows) {
    size_t count = 0;
    Error error;
    CHECK(load("text,intent\nhi,greet\n", &count, &error) && count == 1);
    CHECK(load("text,intent\nhi,greet\n[a](\"b\"),x\n", &count, &error) && count == 1);
    CHECK(!load("text,intent\nhi,greet\n[savings](\"account\"),x\na,b,c\n", &count, &error));
    CHECK_CONTAINS(error.message, "train.csv:3: the slot markup at \"[savings](\"account\")\"");
    CHECK(!load("text,tags\none two three,O O\n", &count, &error));
    CHECK_CONTAINS(error.message, "train.csv:2: 3 words have 2 tags");
    CHECK(!load("text,intent\n\n,\n \t,x\n", &count, &error));
    CHECK_CONTAINS(error.message, "no labelled rows");
}

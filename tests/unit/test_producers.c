/* What particular tools write. The samples are model-written, after each tool's documentation or source. */
#include "rows.h"

#define CUE "WEBVTT\n\n00:01.0 --> 00:02.0\n"

TEST(producers, webvtt_as_the_standard_parses_it) {
    CHECK_ROWS_HAVE("a.vtt", CUE "<v R&amp;D Ren&#233;>caf&eacute; it&rsquo;s &euro;5 &yuml; &x; a&b</v>.",
                    INPUT, "3 café it’s €5 ÿ &x; a&b. {\"speaker\":\"R&D René\"");
    CHECK_ROWS_HAVE("a.vtt", CUE "<v A>hello</v> hold music", INPUT, "#2 hold music {\"start\"");
    CHECK_ROWS_HAVE("a.vtt", CUE "<v A>one</v>\n<v\tA>two</v>", INPUT, "3 one two {\"speaker\":\"A\"");
    CHECK_ROWS_HAVE("a.vtt", CUE "<ruby>東<rt>とう</rt>京<rt>きょう</ruby>まで", INPUT, "3 東京まで {");
    CHECK_ROWS_HAVE("a.vtt", CUE " \nclose<00:00:01.500><c> my</c>\n \naccount", INPUT,
                    "3 close my account {");
    CHECK_ROWS_HAVE("a.vtt", CUE "a\n \nx/1-0\n00:02.0 --> 00:03.0\nb\n \nNOTE c", INPUT,
                    "6 b {\"start\":2,\"end\":3,\"cue\":\"x/1-0\"");
}

TEST(producers, zoom_names_its_speakers) {
#define NEXT "\n\n00:02.0 --> 00:03.0\n"
    CHECK_ROWS_HAVE("a.vtt", CUE "Ann: a" NEXT "Caller Two (sales and support for all of the north): b",
                    INPUT, "6 b {\"speaker\":\"Caller Two (sales and support for all of the north)\"");
    CHECK_ROWS_HAVE("a.vtt",
                    CUE "Ann: a" NEXT "b" NEXT "Dr. Maria de la Cruz Lopez: c" NEXT "d" NEXT "Ann: e", INPUT,
                    "9 c {\"speaker\":\"Dr. Maria de la Cruz Lopez\"");
    CHECK_ROWS_HAVE("a.vtt", CUE "Ann: a" NEXT "Bo: b" NEXT "so the thing is this: c" NEXT "Ann: d", INPUT,
                    "9 so the thing is this: c {\"start\"");
}

TEST(producers, conllu) {
#define WORD(number, form, misc) number "\t" form "\tx\tX\t_\t_\t0\tdep\t_\t" misc "\n"
#define CANT            \
    WORD("1", "I", "_") \
    WORD("2-3", "can't", "_") WORD("2", "ca", "_") WORD("3", "n't", "_") WORD("3.1", "go", "_")
    CHECK_ROWS("a.conllu", "# sent_id = 7\n" CANT WORD("4", "E-mail", "SpaceAfter=No") WORD("5", ".", "_"),
               LABELLED, "1 #7 I can't E-mail.\n");
    CHECK_ROWS("a.conllu",
               "# intent = go\n" CANT WORD("4", "Oslo", "NER=B-city|SpaceAfter=No") WORD("5", "!", "O"),
               LABELLED, "1 @go I can't [Oslo](city)!\n");
    CHECK_ROWS("a.conllu",
               WORD("1-2", "au", "_") WORD("1", "à", "O") WORD("2", "le", "B-city")
                   WORD("3", "Havre", "I-city"),
               LABELLED, "1 [au Havre](city)\n");
    CHECK_ROWS("a.conll", "# text = Oslo's  fine\n1-2\tOslo's\tO\n1\tOslo\tB-city\n2\t's\tO\n3\tfine\tO\n",
               LABELLED, "1 [Oslo](city)'s  fine\n");
}

TEST(producers, conllu_plus) {
    CHECK_ROWS("a.conllup", "# global.columns = ID FORM NER\n1\tto\t*\n2\tOslo\tB-city\n", LABELLED,
               "1 to [Oslo](city)\n");
}

TEST(producers, fasttext) {
    CHECK_ROWS("a.txt", "__label__a __label__b end it\npay __label__c\n", LABELLED,
               "1 @a#b end it\n2 @c pay\n");
}

TEST(producers, label_studio_conll_has_no_intent) {
#define FLY "fly -X- _ O\nto -X- _ O\nnew -X- _ B-c\nyork -X- _ I-c\nnow -X- _ O\n\n"
    CHECK_ROWS_HAVE("a.conll", "-DOCSTART- -X- O\n" FLY FLY FLY FLY FLY, LABELLED,
                    "\n8 fly to [new york](c) now\n");
}

TEST(producers, rasa_markdown) {
    CHECK_ROWS("nlu.md",
               "<!-- a\n- b -->\n## intent:greet\n- hi <!-- c -->\n* from [Reno](city)\n\n## synonym:x\n- "
               "y\n## intent: a+b\n+ bye\n",
               LABELLED, "4 @greet hi\n5 @greet from [Reno](city)\n10 @a#b bye\n");
    CHECK_ROWS("stories.md", "## happy path\n* greet\n  - utter_greet\n", LABELLED, "");
    CHECK_ROWS("notes.md", "## a\n- b\n", INPUT, "1 ## a\n2 - b\n");
}

TEST(producers, rasa_has_its_own_markup) {
#define NLU "nlu:\n- intent: a\n  examples: |\n    - hi [inaudible: two words] to [oslo](to city)\n"
    CHECK_ROWS("a.yml", NLU, LABELLED, "4 @a hi [inaudible: two words] to [oslo](to city)\n");
    CHECK_ROWS("a.yml", NLU, WITH(.slots_column = "none", .labelled = true),
               "4 @a hi [inaudible: two words] to oslo\n");
    CHECK_ROWS("a.yml", NLU, INPUT, "4 hi [inaudible: two words] to oslo {\"intent\":\"a\"}\n");
}

TEST(producers, classes_and_tags_under_one_name) {
    CHECK_ROWS(
        "a.jsonl",
        "{\"text\":\"refund\",\"labels\":[\"bill\"]}\n{\"text\":\"end it\",\"labels\":[\"a\",\"b c\"]}",
        LABELLED, "1 @bill refund\n2 @a#b c end it\n");
    CHECK_ROWS("a.csv", "text,labels\nend it,cancel\n", LABELLED, "2 @cancel end it\n");
    CHECK_ROWS("a.csv", "text,labels\nto rome,O city\nrome,city\n", LABELLED,
               "2 to [rome](city)\n3 [rome](city)\n");
    CHECK_ROWS("a.jsonl", "{\"tokens\":[\"rome\"],\"labels\":[\"city\"]}", LABELLED, "1 [rome](city)\n");
    CHECK_ROWS("a.jsonl", "{\"text\":\"to rome\",\"label\":[\"O\",\"B-city\"]}", LABELLED,
               "1 to [rome](city)\n");
    CHECK_ROWS_HAVE("a.jsonl", "{\"text\":\"a\",\"label\":[1,0]}", LABELLED, "must be names");
    CHECK_ROWS_HAVE("a.csv", "text,labels\na b,\"[0, 1]\"\n", LABELLED, "write them as names");
}

TEST(producers, a_marked_up_copy_may_have_no_marks) {
    CHECK_ROWS("a.csv", "text,intent,slots\ni am fine,x,I am fine\nyes,y,yes\nto a,z,to [a](to city)\n",
               LABELLED, "2 @x i am fine\n3 @y yes\n4 @z to [a](to city)\n");
}

TEST(producers, a_guard_against_spreadsheets_does_not_shift_spans) {
    CHECK_ROWS("a.csv",
               "text,slots\n'- pay "
               "$40,\"[{\"\"label\"\":\"\"a\"\",\"\"start\"\":6,\"\"end\"\":9,\"\"text\"\":\"\"$40\"\"}]\"\n",
               LABELLED, "2 - pay [$40](a)\n");
}

TEST(producers, no_format_gives_slots_that_are_not_wanted) {
    const ReadOptions intents = {.slots_column = "none", .labelled = true};
    test_file("none/seq.out", STR("O\n"));
    test_file("none/label", STR("fly\n"));
    CHECK_ROWS("none/seq.in", "to rome\n", intents, "1 @fly to rome\n");
    CHECK_ROWS("a.conll", "to O\nrome B-city\nfly\n", intents, "1 @fly to rome\n");
    CHECK_ROWS("a.iob", "BOS to rome EOS\tO O B-city fly\n", intents, "1 @fly to rome\n");
}

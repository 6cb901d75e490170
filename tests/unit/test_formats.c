/* Each input format, and telling them apart. */
#include "rows.h"

#define WHERE(...) \
    WITH(.where = &(StrVector){(Str[]){__VA_ARGS__}, sizeof((Str[]){__VA_ARGS__}) / sizeof(Str), 0})

TEST(formats, tables_as_people_save_them) {
    CHECK_ROWS("a.csv", "Transcript\nExported;today\n\n ID ;Text ;\n1;a,b;\n;;\n\n2;c\n ID ;Text ;\n3;d;e\n",
               INPUT, "5 #1 a,b\n8 #2 c\n10 #3 d {\"column_3\":\"e\"}\n");
    CHECK_ROWS("a.csv", "sep=|\nUtterance|Slot Labels\nto rome|O B-city\n", LABELLED, "3 to [rome](city)\n");
    CHECK_ROWS("a.csv", "id, text, intent\n1, \"a, b\" , x\n", LABELLED, "2 #1 @x a, b\n");
    CHECK_ROWS("a.csv", "text\nhello, you\n\n\"a \"\"b\"\"\"\n", INPUT, "2 hello, you\n3 \n4 a \"b\"\n");
    CHECK_ROWS("a.csv", "text,n\n\"hi\" he said,1\n\"open,2\nnext,3\n", INPUT,
               "2 \"hi\" he said {\"n\":\"1\"}\n3 \"open {\"n\":\"2\"}\n4 next {\"n\":\"3\"}\n");
    CHECK_ROWS_HAVE("a.csv", "text,n\na,b,c\n", INPUT,
                    "2 rejected: the row has 3 fields but the header has 2");
    CHECK_ROWS_HAVE("a.tsv", "hi\tgreet\n", LABELLED, "give one with --header");
    CHECK_ROWS("a.tsv", "hi, you\tgreet\n", WITH(.header = "text,intent", .labelled = true),
               "1 @greet hi, you\n");
}

TEST(formats, content_decides_where_the_name_does_not) {
    CHECK_ROWS("a.txt", "id\ttext\n1\thi\n", INPUT, "2 #1 hi\n");
    CHECK_ROWS("a", "{\"text\":\"a\"}\n{\"text\":\"b\n", INPUT,
               "1 a\n2 rejected: the line is not a whole JSON object (parse error: premature EOF)\n");
    CHECK_ROWS("a.jsonl", "[\n{\"text\":\"a\"}\n]\n", INPUT, "2 a\n");
    CHECK_ROWS("a.tsv", "to\tO\ntext\tB-x\n\n", LABELLED, "1 to [text](x)\n");
    CHECK_ROWS("a.tsv", "text\ttags\nhi\tO\nrome\tB-city\n", LABELLED, "2 hi\n3 [rome](city)\n");
    CHECK_ROWS("a.tsv", "A title\ntext\ttags\nhi\tO\nrome\tB-city\n", LABELLED, "3 hi\n4 [rome](city)\n");
    CHECK_ROWS("a.tsv", "text;tags;intent\na b;O O;x\nc d;O O;y\n", LABELLED, "2 @x a b\n3 @y c d\n");
    CHECK_ROWS_HAVE("a.tsv", "said\ttags\nhi\tO\nrome\tB-city\n", LABELLED, "there is no column");
    CHECK_ROWS("a.txt", "[[noise]] hi\n", INPUT, "1 [[noise]] hi\n");
    CHECK_ROWS("a.txt", "call, text, or write\nyes, no, maybe\n", INPUT,
               "1 call, text, or write\n2 yes, no, maybe\n");
    CHECK_ROWS("a.txt", "[noise] hi\ntype O\nyes\nblood O\nno\n", INPUT,
               "1 [noise] hi\n2 type O\n3 yes\n4 blood O\n5 no\n");
    CHECK_ROWS("a.csv", "text\n", WITH(.format = "text"), "1 text\n");
}

TEST(formats, inline_markup) {
    CHECK_ROWS("a.txt", "when did [he](who) call\n[Okafor](name)'s bill [laughs] [1]\n", LABELLED,
               "1 when did [he](who) call\n2 [Okafor](name)'s bill [laughs] [1]\n");
    CHECK_ROWS("a.txt", "at [time : 5:30] in [city: Rome] [10: x]", LABELLED,
               "1 at [5:30](time) in [Rome](city) [10: x]\n");
    CHECK_ROWS("a.txt",
               "[NYC](city:New York) [é]{\"entity\":\"city\",\"role\":\"to\"} [b][{\"entity\":\"x\"},{}]",
               LABELLED, "1 [NYC](city) [é](to.city) [b](x)\n");
    CHECK_ROWS("a.txt", "[here](https://a.b) [x](y)", LABELLED, "1 [here](https://a.b) [x](y)\n");
    CHECK_ROWS_HAVE("a.txt", "[a]{\"entity\":", LABELLED, "1 rejected: the slot markup");
    CHECK_ROWS_HAVE("a.txt", "[a](b", LABELLED, "1 rejected: the slot markup");
}

TEST(formats, slots_in_a_column) {
    CHECK_ROWS("a.csv", "text,tags\nto\u00a0rome,O B-x\n查杭 州,O B-x I-x\n", LABELLED,
               "2 to\u00a0[rome](x)\n3 查[杭 州](x)\n");
    CHECK_ROWS_HAVE("a.csv", "text,tags\nhi,O B-x\n", LABELLED, "2 rejected: 1 words have 2 tags");
    CHECK_ROWS("a.csv", "text,tags\na b c d,B-x E-x S-x I-y\na b c,x x y\n", LABELLED,
               "2 [a b](x) [c](x) [d](y)\n3 [a b](x) [c](y)\n");
    CHECK_ROWS("a.csv", "tokens,ner_tags\n\"['to', 'rome']\",\"['O', 'B-city']\"\n", LABELLED,
               "2 to [rome](city)\n");
    CHECK_ROWS("a.csv", "text,entities\né rome,\"[{'entity': 'city', 'start': 2, 'end': 6}]\"\n", LABELLED,
               "2 é [rome](city)\n");
    CHECK_ROWS("a.jsonl", "{\"text\":\"to rome\",\"label\":[[3,7,\"city\"]]}", LABELLED,
               "1 to [rome](city)\n");
    CHECK_ROWS("a.jsonl", "{\"utt\":\"to rome\",\"annot_utt\":\"to [city : Rome]\",\"intent\":[\"a\",\"b\"]}",
               LABELLED, "1 @a#b to [rome](city)\n");
    CHECK_ROWS("a.csv", "text,tags,intent\na b,vip,x<div>y\n",
               WITH(.slots_column = "none", .intent_separator = "<div>", .labelled = true), "2 @x#y a b\n");
    CHECK_ROWS_HAVE(
        "a.jsonl",
        "{\"text\":\"é to rome!\",\"slots\":[{\"label\":\"c\",\"start\":6,\"end\":10,\"text\":\"rome\"}]}",
        LABELLED, "1 rejected: the text at 6-10 is not \"rome\"");
    CHECK_ROWS(
        "a.jsonl",
        "{\"text\":\"rome now\",\"entities\":[{\"entity\":\"c\",\"start\":1,\"end\":5,\"value\":\"rome\"}]}",
        LABELLED, "1 [rome](c) now\n");
    CHECK_ROWS_HAVE("a.jsonl", "{\"tokens\":[\"a\"],\"ner_tags\":[3]}", LABELLED, "1 rejected: ");
    CHECK_ROWS_HAVE("a.jsonl", "{\"text\":\"ab\",\"spans\":[[0,2,\"x\"],[1,2,\"y\"]]}", LABELLED,
                    "overlaps another");
}

TEST(formats, conll_in_its_layouts) {
    CHECK_ROWS("a.txt", "to O\nnew B-city\nyork I-city\nfly\n\n# O\nok\n", LABELLED,
               "1 @fly to [new york](city)\n6 @ok #\n");
    CHECK_ROWS("a.bio", "O\tto\nS-city\tnew york\n", LABELLED, "1 to [new york](city)\n");
    CHECK_ROWS("a.conll", "to O\nnew city\nyork city\n", LABELLED, "1 to [new york](city)\n");
    CHECK_ROWS("a", "-DOCSTART- -X- -X- O\n\nEU NNP B-NP B-ORG\nsays VBZ B-VP O\n", LABELLED,
               "3 [EU](ORG) says\n");
    CHECK_ROWS("a.conll",
               "# a remark\n\n# id: 7\n# text = Rain, today?\n# intent = "
               "a/b\n1\tRain\tO\n2\t,\tO\n3\ttoday\tB-t\n4\t?\tO\n",
               LABELLED, "3 #7 @a/b Rain, [today](t)?\n");
    CHECK_ROWS_HAVE("a.conll", "a O\nb\nc B-x\n", LABELLED,
                    "1 rejected: line 2, \"b\", is not a word and its tag");
}

TEST(formats, conll_of_characters_with_intents_beside_it) {
    test_file("ch.intent", STR("Play\nChat\n"));
    CHECK_ROWS("ch.train", "听 O\nt B-s\nf I-s\n  I-s\n杰 E-s\n\n好 O\n", LABELLED,
               "1 @Play 听[tf 杰](s)\n7 @Chat 好\n");
    CHECK_ROWS_HAVE("ch.train", "听 O\n歌 O\n", LABELLED, "the file of intents beside it has more lines");
    CHECK_ROWS_HAVE("ch.train", "听 O\n\n歌 O\n\n歌 O\n", LABELLED,
                    "the file of intents beside it has fewer lines");
}

TEST(formats, iob_lines) {
    CHECK_ROWS("a.iob", "BOS\u00a0hi\u00a0EOS\tO\u00a0O\u00a0greet", LABELLED, "1 @greet hi\n");
    CHECK_ROWS("a.iob",
               "BOS to rome EOS\tO O B-city fly\nBOS to rome EOS\t O O B-city O\nto rome\tO B-city\tfly\n",
               LABELLED, "1 @fly to [rome](city)\n2 to [rome](city)\n3 @fly to [rome](city)\n");
    CHECK_ROWS("a.txt", "BOS to rome EOS O O B-city fly\n", INPUT, "1 to rome\n");
    CHECK_ROWS_HAVE("a.iob", "BOS to big rome EOS\tO O B-city fly\n", LABELLED, "1 rejected: 3 words have");
}

TEST(formats, a_folder_of_parallel_files) {
    test_file("seq/seq.out", STR("O B-city\n"));
    test_file("seq/label", STR("fly\n"));
    CHECK_ROWS("seq/seq.in", "to  rome \n", LABELLED, "1 @fly to  [rome](city) \n");
    CHECK_ROWS_HAVE("seq/seq.in", "to rome\nhi\n", LABELLED,
                    "seq/seq.in:2: seq.out beside it has fewer lines");
}

TEST(formats, json_lists) {
    CHECK_ROWS("a.json", "[[\"hi\",\"greet\"],[\"to x\",{\"entities\":[[3,4,\"c\"]]}],\n\"bare\",\n[1,2,3]]",
               LABELLED,
               "1 @greet hi\n1 #a.json:1#2 to [x](c)\n2 bare\n3 rejected: the item is not an object, a text, "
               "or a pair of text and label\n");
    CHECK_ROWS("a.json", "{\"columns\":[\"intent\",\"text\"],\"data\":[[\"greet\",\"hi\"]]}", LABELLED,
               "1 @greet hi\n");
    CHECK_ROWS("a.json", "[{\"text\":\"NaN\",\"p\":NaN,\"q\":-Infinity}]", INPUT,
               "1 NaN {\"p\":null,\"q\":null}\n");
    CHECK_ROWS_HAVE("a.json", "[{\"text\":a},\n{\"text\":\"b\"}]", INPUT, "json text.)\n2 b\n");
    CHECK_ROWS_HAVE("a.json", "[\"a\",\n", INPUT, "1 a\nerror 3: a.json:2: the JSON list is never closed");
    CHECK_ROWS_HAVE("a.json", "{\n\"text\":\"a\"\n\"b\":1}", INPUT,
                    "error 3: a.json:3: this is not valid JSON");
}

TEST(formats, a_part_of_a_json_document) {
#define SPLITS "{\"train\":[[\"a\",\"x\"]],\n\"test\":[[\"b\",\"y\"]],\n\"oos\":[[\"c\",\"z\"]]}"
    CHECK_ROWS_HAVE("a.json", SPLITS, LABELLED,
                    "error 1: a.json:1: there is text in several places: train, test, oos.");
    CHECK_ROWS("a.json#train,oos", SPLITS, LABELLED, "1 @x a\n3 @z c\n");
    CHECK_ROWS_HAVE("a.json#train,tset", SPLITS, LABELLED,
                    "error 1: a.json#train,tset:1: there is no column \"tset\"");
}

TEST(formats, nested_fields_and_turns) {
    CHECK_ROWS("a.jsonl", "{\"k\":{\"n\":7},\"asr\":{\"best\":[{\"said\":\"hi\",\"p\":1}]}}",
               WITH(.text_column = "asr.best.0.said", .id_column = "k.n"),
               "1 #7 hi {\"k\":{\"n\":7},\"asr\":{\"best\":[{\"p\":1}]}}\n");
    CHECK_ROWS("a.jsonl", "{\"body\":{\"text\":\"hi\",\"p\":1}}", INPUT, "1 hi {\"body\":{\"p\":1}}\n");
#define CALL                                                                                            \
    "{\"id\":\"c1\",\"at\":1,\"big\":[1],\"transcript\":[{\"at\":2,\"text\":\"a\"},{\"id\":5,\"text\":" \
    "\"b\"},{\"at\":3}]}"
#define TURNS                                                                  \
    "1 a {\"at\":2,\"parent_id\":\"c1\",\"parent_at\":1,\"call_id\":\"c1\"}\n" \
    "1 #5 b {\"parent_id\":\"c1\",\"at\":1,\"call_id\":\"c1\"}\n"              \
    "1 rejected: the record has no text in \"text\"; name the right field with --text-column\n"
    CHECK_ROWS("a.jsonl", CALL, INPUT, TURNS);
    CHECK_ROWS("a.json", "{\"calls\":[" CALL "]}", INPUT, TURNS);
    CHECK_ROWS("a.json", "{\"t\":[{\"said\":\"a\"}]}", WITH(.text_column = "t.said"), "1 a\n");
    CHECK_ROWS_HAVE("a.jsonl", "{\"t\":[{\"said\":\"a\"}]}", INPUT,
                    "error 1: a.jsonl:1: there is no column \"text\"; name the right one with --text-column. "
                    "The columns are: \"t.said\"");
}

TEST(formats, rasa_and_snips) {
    CHECK_ROWS("a.yml",
               "version: \"3.1\"\nnlu:\n- intent: a+b\n  examples: |\n    - to [Rome](city)\n\n    - hi\n- "
               "regex: n\n  examples: |\n    - \\d\n"
               "- intent: c\n  examples:\n  - text: |\n      bye\n    metadata: {a: b}\n",
               LABELLED, "5 @a#b to [Rome](city)\n7 @a#b hi\n14 @c bye\n");
    CHECK_ROWS("a.yml",
               "nlu:\n- intent: a\n  examples: &e |\n    - to [Rome](city)\n- intent: b\n  examples: *e\n",
               INPUT, "4 to Rome {\"intent\":\"a\"}\n4 #a.yml:4#2 to Rome {\"intent\":\"b\"}\n");
    CHECK_ROWS("a.yml", "version: \"3.1\"\nresponses:\n  utter_hi:\n  - text: Hi\n", LABELLED, "");
    CHECK_ROWS_HAVE("a.yml", "nlu:\n- intnet: a\n  examples: |\n    - hi\n", LABELLED,
                    "2 rejected: an item of `nlu` needs");
    CHECK_ROWS_HAVE("a.yml", "nlu:\n- intent: a\n\texamples: b\n", LABELLED,
                    "error 3: a.yml:3: this YAML cannot be read");
    CHECK_ROWS(
        "a.json",
        "{\"rasa_nlu_data\":{\"common_examples\":[\n{\"text\":\"to nyc\",\"intent\":\"a+b\",\"entities\":"
        "[{\"start\":3,\"end\":6,\"value\":\"New York\",\"entity\":\"city\"}]}]}}",
        LABELLED, "2 @a#b to [nyc](city)\n");
    CHECK_ROWS("a.json",
               "{\"Fly\":[{\"data\":[{\"text\":\"é \"},{\"text\":\"Rome \",\"entity\":\"city\"}]}]}",
               LABELLED, "1 @Fly é [Rome](city) \n");
    CHECK_ROWS("a.json",
               "{\"intents\":{\"Fly\":{\"utterances\":[{\"data\":[{\"text\":\"Rome\",\"entity\":\"city\","
               "\"slot_name\":\"to\"}]}]}}}",
               LABELLED, "1 @Fly [Rome](to)\n");
}

TEST(formats, speech_recognisers) {
    CHECK_ROWS(
        "a.json",
        "{\"JobName\":\"c\",\"Transcript\":[{\"Id\":\"t1\",\"Content\":\"Hi\",\"ParticipantRole\":\"AGENT\","
        "\"BeginOffsetMillis\":40,\"Items\":[{\"Content\":\"Hi\"}]}]}",
        INPUT,
        "1 #t1 Hi "
        "{\"call_id\":\"c\",\"speaker\":\"AGENT\",\"start\":0.04,\"ParticipantRole\":\"AGENT\","
        "\"BeginOffsetMillis\":40}\n");
    CHECK_ROWS("a.json",
               "{\"text\":\" Hi\",\"segments\":[{\"id\":0,\"start\":0.0,\"end\":1.5,\"text\":\" "
               "Hi\",\"tokens\":[1]}]}",
               INPUT, "1 Hi {\"start\":0,\"end\":1.5,\"segment\":0,\"call_id\":\"a.json\"}\n");
}

TEST(formats, subtitles) {
    CHECK_ROWS(
        "a.vtt",
        "WEBVTT - a call\nKind: captions\n\nNOTE a\nremark\n\nc1\n01:00:01.500 --> 01:00:02.000 align:start\n"
        "<v.loud Ann Lee>a &lt; <i>b</i> &#233;\nc <d></v>\n<v Bo>ok\n\nstray\n",
        INPUT,
        "7 a < b é c <d> {\"speaker\":\"Ann "
        "Lee\",\"start\":3601.5,\"end\":3602,\"cue\":\"c1\",\"call_id\":\"a.vtt\"}\n"
        "7 #a.vtt:7#2 ok "
        "{\"speaker\":\"Bo\",\"start\":3601.5,\"end\":3602,\"cue\":\"c1\",\"call_id\":\"a.vtt\"}\n"
        "13 rejected: a cue must start with times, like 00:01.000 --> 00:04.000\n");
    CHECK_ROWS("a.txt",
               "1\n00:00:01,000 --> 00:00:02,250\nNote: a\n2\n00:00:03,000 --> 00:00:04,000\n{\\an8}42\n",
               INPUT,
               "1 Note: a {\"start\":1,\"end\":2.25,\"cue\":\"1\",\"call_id\":\"a.txt\"}\n4 42 "
               "{\"start\":3,\"end\":4,\"cue\":\"2\",\"call_id\":\"a.txt\"}\n");
    CHECK_ROWS("a.vtt", "WEBVTT\n\n00:01.0 --> 00:02.0\nAnn: a\n\n00:02.0 --> 00:03.0\n[B_1]: b\n", INPUT,
               "3 a {\"speaker\":\"Ann\",\"start\":1,\"end\":2,\"call_id\":\"a.vtt\"}\n6 b "
               "{\"speaker\":\"B_1\",\"start\":2,\"end\":3,\"call_id\":\"a.vtt\"}\n");
}

TEST(formats, where_selects_rows) {
#define LOG "Who,text\ncaller,a\nagent,b\nÉ,c\nbad\n"
    CHECK_ROWS_HAVE("a.csv", LOG, WHERE(STR("who=Caller"), STR("who=é")),
                    "2 a {\"Who\":\"caller\"}\n4 c {\"Who\":\"É\"}\n5 rejected");
    CHECK_ROWS_HAVE("a.csv", LOG, WHERE(STR("who!=caller"), STR("text!=c")),
                    "3 b {\"Who\":\"agent\"}\n5 rejected");
    CHECK_ROWS("a.jsonl", "{\"text\":\"a\"}\n{\"text\":\"b\",\"m\":{\"n\":[1,2]}}\n", WHERE(STR("m.n=2")),
               "2 b {\"m\":{\"n\":[1,2]}}\n");
    CHECK_ROWS_HAVE("a.csv", LOG, WHERE(STR("speaker=a")), "there is no column \"speaker\"");
    CHECK_ROWS_HAVE("a.json", "[\"a\"]", WHERE(STR("speaker=a")),
                    "error 1: a.json: no row has a column \"speaker\"");
    CHECK_ROWS_HAVE("a.txt", "a\n", WHERE(STR("speaker=a")), "has no columns for --where");
    CHECK_ROWS_HAVE("a.csv", LOG, WHERE(STR("who==a")), "error 2: --where cannot be");
}

#include <stdio.h>

#include "data/text/csv.h"
#include "data/text/json.h"
#include "data/text/xml.h"
#include "tests/check.h"

static bool same(const char *actual, const char *expected) {
    return actual && strcmp(actual, expected) == 0;
}

static void lines_survive_any_editor(void) {
    write_text("a.txt", "\xef\xbb\xbf one \r\n\r\n\ttwo\t words\xc2\xa0\rthree\n\n\x1a");
    YocoLines lines;
    REQUIRE(yoco_lines_open("a.txt", &lines, &error));
    CHECK(same(yoco_lines_next(&lines), "one") && lines.number == 1);
    char *line = yoco_lines_next(&lines);
    CHECK(lines.number == 3 && same(yoco_text_word(&line), "two"));
    CHECK(same(yoco_text_word(&line), "words") && !yoco_text_word(&line));
    CHECK(same(yoco_lines_next(&lines), "three") && lines.number == 4);
    CHECK(!yoco_lines_next(&lines));
    yoco_lines_close(&lines);
}

static void utf16_is_named(void) {
    YocoBuffer text;
    CHECK_FAILS(yoco_text_copy("\xff\xfex\0", 4, &text, &error), "UTF-16");
    CHECK_FAILS(yoco_text_copy("\0x\0y", 4, &text, &error), "UTF-16");
    CHECK_FAILS(yoco_text_copy("xyz\0z", 5, &text, &error), "zero byte");
}

static void numbers_equal_strtod(void) {
    YocoRandom random = yoco_random(1, 0, 0);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = yoco_random_normal(&random) * 1000, read;
        snprintf(text, sizeof text, i % 5 ? "%.*f" : "%.*e", i % 19, value);
        CHECK(yoco_number_parse(text, &read) && read == strtod(text, NULL));
        YocoBuffer out = {0};
        yoco_number_write(&out, value);
        CHECK(strtod((char *)out.bytes, NULL) == value);
        yoco_buffer_free(&out);
    }
    const char *bad[] = {"", "-", ".", "nan", "inf", "0x10", "1e999", "1,5", "1e", "1 "};
    for (size_t i = 0; i < YOCO_COUNT(bad); i++)
        CHECK(!yoco_number_parse(bad[i], &(double){0}));
}

static bool parse_json(const char *text, YocoJson *json) {
    return yoco_json_parse(text, strlen(text), json, &error);
}

static void json_values(void) {
    YocoJson json;
    write_text("a.json", "{\"a\": [1, -2.5e1], \"big\": [[1], 2],\r\n\"b\": {\"c\": [true, null, "
                         "{}]}, \"s\": \"\\u00e9\\ud83d\\ude80\\n\\\"\"}");
    REQUIRE(yoco_json_read("a.json", "big", &json, &error));
    double pair[2];
    CHECK(json.root->count == 3 && !yoco_json_get(json.root, "big"));
    CHECK(yoco_json_numbers(yoco_json_get(json.root, "a"), pair, 2) && pair[1] == -25);
    CHECK(same(yoco_json_string(yoco_json_get(json.root, "s")), "\xc3\xa9\xf0\x9f\x9a\x80\n\""));
    const YocoJsonType types[] = {YOCO_JSON_BOOLEAN, YOCO_JSON_NULL, YOCO_JSON_OBJECT};
    size_t count = 0;
    const YocoJsonValue *list = yoco_json_get(yoco_json_get(json.root, "b"), "c");
    for (const YocoJsonValue *item = NULL; (item = yoco_json_next(list, item));)
        CHECK(count < 3 && yoco_json_is(item, types[count++]) && item->line == 2);
    CHECK(count == 3 && isnan(yoco_json_number(yoco_json_get(NULL, "x"))));
    yoco_json_free(&json);
}

static void json_errors(void) {
    YocoJson json;
    CHECK_FAILS(parse_json("[1,\n2,]", &json), "line 2");
    CHECK_FAILS(parse_json("[NaN]", &json), "NaN");
    CHECK_FAILS(parse_json("{\"a\": \"x", &json), "ends early");
    CHECK_FAILS(parse_json("\"C:\\users\"", &json), "escape");
    CHECK_FAILS(parse_json("{} {}", &json), "the end");
    CHECK_FAILS(parse_json("", &json), "ends early");
    char deep[1000] = {0};
    CHECK_FAILS(parse_json(memset(deep, '[', sizeof deep - 1), &json), "limit of 128");
}

static bool parse_xml(const char *text, YocoXml *xml) {
    return yoco_xml_parse(text, strlen(text), xml, &error);
}

static void xml_elements(void) {
    YocoXml xml;
    REQUIRE(parse_xml("<?xml version='1.0'?><!DOCTYPE a [<!ENTITY e 'x'>]>\n<a b='>/'><c><n>inner"
                      "</n></c>\n<p:n> x<!-- y -->&amp;&#xe9;<![CDATA[<z>]]> </p:n ><N/></a>\n",
                      &xml));
    const YocoXmlElement *first = yoco_xml_child(xml.root, "n");
    CHECK(same(first->text, "x&\xc3\xa9<z>") && first->line == 3);
    const YocoXmlElement *second = yoco_xml_next(xml.root, first, "n");
    CHECK(same(second->text, "") && !yoco_xml_next(xml.root, second, NULL));
    CHECK(same(yoco_xml_text(yoco_xml_child(xml.root, "c"), "n"), "inner"));
    yoco_xml_free(&xml);
}

static void xml_errors(void) {
    YocoXml xml;
    CHECK_FAILS(parse_xml("<a>\n<b></a>", &xml), "line 2: bad XML: expected </b>");
    CHECK_FAILS(parse_xml("<a><b>", &xml), "ends early");
    CHECK_FAILS(parse_xml("<a>&e;</a>", &xml), "reference");
    CHECK_FAILS(parse_xml("<a/><a/>", &xml), "more follows");
    char deep[1000] = {0};
    for (size_t i = 0; i < sizeof deep - 1; i++)
        deep[i] = "<a>"[i % 3];
    CHECK_FAILS(parse_xml(deep, &xml), "limit of 128");
}

static void csv_fields(void) {
    char line[] = "a; \"b;\"\"c\" ;;d", *rest = line;
    char separator = yoco_csv_separator(line);
    const char *expected[] = {"a", "b;\"c", "", "d"};
    for (size_t i = 0; i < YOCO_COUNT(expected); i++)
        CHECK(same(yoco_csv_field(&rest, separator), expected[i]));
    CHECK(!yoco_csv_field(&rest, separator));
}

static void written_text_stays_text(void) {
    YocoBuffer out = {0};
    yoco_csv_write_field(&out, "=a,\"");
    yoco_json_write_string(&out, "\"\\\n\xff\xc3\xa9");
    yoco_xml_write_text(&out, "<&\x01");
    CHECK(same((char *)out.bytes,
               "\"'=a,\"\"\"\"\\\"\\\\\\u000a\\ufffd\xc3\xa9\"&#60;&#38;&#xfffd;"));
    yoco_buffer_free(&out);
}

int main(void) {
    RUN(lines_survive_any_editor);
    RUN(utf16_is_named);
    RUN(numbers_equal_strtod);
    RUN(json_values);
    RUN(json_errors);
    RUN(xml_elements);
    RUN(xml_errors);
    RUN(csv_fields);
    RUN(written_text_stays_text);
}

/* What the `[calls]` of syntax/rules/c.toml put into a test file calls. For GCC and Clang, in C and C++. */
#ifndef GREENCHECK_SAY_H
#define GREENCHECK_SAY_H
#pragma GCC system_header /* so that no warning of the lab's applies here */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline FILE *greencheck_begin(const char *tag) {
    FILE *calls = fopen(getenv("GREENCHECK_CALLS"), "a");
    fprintf(calls, "%s ", tag);
    return calls;
}

static inline void greencheck_finish(FILE *calls) {
    fputc('\n', calls);
    fclose(calls);
}

static inline void greencheck_number(FILE *calls, long double value) {
    fprintf(calls, value > 1e15 || value < -1e15 ? "%.0Lf" : "%.15Lg", value);
}

static inline void greencheck_text(FILE *calls, const char *text) {
    const char *quote = text ? "\"" : "";
    fputs(text ? quote : "null", calls);
    for (; text && *text; text++) {
        int is_escaped = *text == '"' || *text == '\\' || (unsigned char)*text < ' ';
        fprintf(calls, is_escaped ? "\\u%04x" : "%c", *text);
    }
    fputs(quote, calls);
}

#ifdef __cplusplus
#include <string>
#include <type_traits>
#include <vector>

template <class T> using GreencheckValue = typename std::decay<T>::type;

template <class T> void greencheck_any(FILE *calls, const T &value, std::true_type) { greencheck_number(calls, (long double)value); }
template <class T> void greencheck_any(FILE *calls, const T &, std::false_type) { fputc('?', calls); }
template <class T> void greencheck_print(FILE *calls, const T &value) {
    greencheck_any(calls, value, std::integral_constant<bool, std::is_arithmetic<T>::value || std::is_enum<T>::value>());
}
static inline void greencheck_print(FILE *calls, const char *text) { greencheck_text(calls, text); }
static inline void greencheck_print(FILE *calls, char *text) { greencheck_text(calls, text); }
static inline void greencheck_print(FILE *calls, const std::string &text) { greencheck_text(calls, text.c_str()); }
template <class T> void greencheck_print(FILE *calls, const std::vector<T> &items) {
    fputc('[', calls);
    for (const T &item : items) greencheck_print(calls, item), fputc(',', calls);
    fputc(']', calls);
}

template <class T> T greencheck_say(const char *tag, T value) {
    FILE *calls = greencheck_begin(tag);
    greencheck_print(calls, value);
    greencheck_finish(calls);
    return value;
}

#define GREENCHECK_NOTE(tag, type, ...) greencheck_say<GreencheckValue<type> >(tag, __VA_ARGS__)
#define GREENCHECK_ARRAY(type, ...) std::vector<type>{__VA_ARGS__}.data()
#define GREENCHECK_ASK(tag, end, ...) \
    try { if (clock() < end) greencheck_say(tag, __VA_ARGS__); } \
    catch (...) { FILE *calls = greencheck_begin(tag); fputs("!exception", calls); greencheck_finish(calls); }
#else
#define greencheck_print(calls, value) \
    _Generic((value), char *: greencheck_text, const char *: greencheck_text, void *: greencheck_text, \
             default: greencheck_number)(calls, value)
#define GREENCHECK_SAY(tag, ...) __extension__({ \
    __auto_type greencheck_it = (__VA_ARGS__); \
    FILE *greencheck_calls = greencheck_begin(tag); \
    greencheck_print(greencheck_calls, greencheck_it); \
    greencheck_finish(greencheck_calls); \
    greencheck_it; })
#define GREENCHECK_NOTE(tag, type, ...) GREENCHECK_SAY(tag, __VA_ARGS__)
#define GREENCHECK_ARRAY(type, ...) (__extension__(type[]){__VA_ARGS__})
#define GREENCHECK_ASK(tag, end, ...) if (clock() < end) GREENCHECK_SAY(tag, __VA_ARGS__)
#endif

/* The array is written twice, since a compound literal would end with the block. */
#define GREENCHECK_ITEMS(tag, type, length, ...) (__extension__({ \
    const type *greencheck_items = (__VA_ARGS__); \
    FILE *greencheck_calls = greencheck_begin(tag); \
    long greencheck_at; \
    fputc('[', greencheck_calls); \
    for (greencheck_at = 0; greencheck_items && greencheck_at < (long)(length); greencheck_at++) { \
        greencheck_print(greencheck_calls, greencheck_items[greencheck_at]); \
        fputc(',', greencheck_calls); \
    } \
    fputc(']', greencheck_calls); \
    greencheck_finish(greencheck_calls); }), __VA_ARGS__)
#endif

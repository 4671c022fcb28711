/* The sentence that goes with a negative errno, for failures that a person will read. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

struct error {
    char text[1024];
};

/* Sets the text. The arguments may include the present text, to put context before it. */
void error_format(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets the text and yields `code`: return error_set(error, -ENOENT, "no %s", name);
 * `code` is evaluated last, so it must not be errno itself. */
#define error_set(error, code, ...) (error_format((error), __VA_ARGS__), (code))

#endif

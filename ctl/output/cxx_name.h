/* Takes a demangled C++ name apart by its brackets. It allocates nothing, and takes any text. */
#ifndef CTL_OUTPUT_CXX_NAME_H
#define CTL_OUTPUT_CXX_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* A part of a text, with no NUL after it. */
struct slice {
    const char *at;
    size_t len;
};

/* A type, a function or a constant. A lambda goes by the function that it was written in. */
struct cxx_name {
    struct slice scope; /* the innermost namespace or class */
    struct slice name;
    struct slice arguments;   /* between its < and > */
    struct slice lambda_type; /* the first parameter of a lambda: usually the type it works on */
};

/* Whether the text is a qualified name, a template or a function, as opposed to free text. */
bool cxx_name_is_valid(struct slice text);

/* For a whole function: its return type and parameters are passed over. */
struct cxx_name cxx_name_of_function(struct slice text);

/* For a template argument. */
struct cxx_name cxx_name_of(struct slice text);

/* Takes the first item off a list of arguments. */
struct slice cxx_name_take_argument(struct slice *list);

bool slice_is(struct slice slice, const char *text);
bool slice_contains(struct slice slice, const char *text);

#endif

/* Redirects the calls that loaded objects make to a shared library, by rewriting their import
 * tables. It does not reach an object that is loaded later, or one that uses dlsym(). */
#ifndef CLIENT_INJECT_IMPORTS_H
#define CLIENT_INJECT_IMPORTS_H

#include <stddef.h>

struct redirection {
    const char *symbol;
    void (*original)(void); /* what the replacement goes on to call */
    void (*replacement)(void);
};

/* Touches only objects that are linked against a library whose name starts with `library`, and
 * only the calls that would reach the original: a process can have two such libraries. Whatever
 * cannot be rewritten stays as it is. The replacements must never unload. */
void imports_redirect(const char *library, const struct redirection *redirections, size_t count);

#endif

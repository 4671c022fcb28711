/* Names and the scopes that they live in. Each name leads straight to its innermost binding. */
#include "base/array.h"
#include "gpu/ptx/parse/parser.h"

enum {
    NUMBER_DIGITS_MAX = 9,
};

struct symbol *parser_symbol(struct parser *parser, const char *text, size_t len)
{
    struct dict *texts = &parser->module->texts;
    bool added;
    struct symbol *symbol = parser->status < 0 ? NULL : dict_add(texts, text, len, &added);
    if (!parser_allocated(parser, symbol != NULL) || !symbol)
        return NULL;
    if (added)
        symbol->text = dict_key(texts, texts->count - 1, NULL);
    return symbol;
}

struct symbol *parser_take_name(struct parser *parser, const char *what)
{
    if (parser->token.kind != PTX_TOKEN_NAME)
        parser_expected(parser, what);
    struct symbol *symbol = parser_symbol(parser, parser->token.text, parser->token.len);
    parser_next(parser);
    return symbol;
}

struct binding *parser_bind(struct parser *parser, struct symbol *symbol, bool family,
                            enum ptx_term_kind kind, int32_t index)
{
    if (!symbol ||
        !parser_allocated(parser,
                          array_reserve(&parser->bindings, &parser->binding_capacity,
                                        parser->binding_count + 1, sizeof(*parser->bindings)) == 0))
        return NULL;
    int32_t *innermost = family ? &symbol->family : &symbol->plain;
    struct binding *binding = &parser->bindings[parser->binding_count++];
    *binding = (struct binding){
        symbol, *innermost, family, (uint8_t)kind, index, .serial = ++parser->serials,
    };
    *innermost = (int32_t)parser->binding_count;
    return binding;
}

static int32_t add_register(struct parser *parser, const struct binding *binding)
{
    struct ptx_function *function = parser->function;
    if (!parser_allocated(parser, array_reserve(&function->registers, &parser->register_capacity,
                                                function->register_count + 1,
                                                sizeof(*function->registers)) == 0))
        return 0;
    function->registers[function->register_count] = binding->declared;
    return (int32_t)function->register_count++;
}

/* %r12 is number 12 of %r<N>, or number 2 of %r1<N>. Returns the innermost family that has it. */
static int32_t find_family(const struct parser *parser, const char *text, size_t len,
                           int64_t *number)
{
    int32_t best = 0;
    int64_t value = 0;
    int64_t unit = 1;
    for (size_t digits = 1; digits < len && digits <= NUMBER_DIGITS_MAX; digits++, unit *= 10) {
        char digit = text[len - digits];
        if (digit < '0' || digit > '9')
            break;
        value += (digit - '0') * unit;
        const struct symbol *stem = dict_find(&parser->module->texts, text, len - digits);
        int32_t found = stem ? stem->family : 0;
        for (int hops = 0; found && value >= parser->bindings[found - 1].value; hops++)
            found = hops < PTX_NESTING_MAX ? parser->bindings[found - 1].hidden : 0;
        if (found > best) {
            best = found;
            *number = value;
        }
    }
    return best;
}

static int32_t member_of(struct parser *parser, const struct binding *family, int64_t number)
{
    uint64_t key = (uint64_t)family->serial << 32 | (uint64_t)number;
    uint64_t known = idmap_get(&parser->members, key);
    if (known)
        return (int32_t)(known - 1);
    int32_t index = add_register(parser, family);
    parser_allocated(parser, idmap_put(&parser->members, key, (uint64_t)index + 1) == 0);
    return index;
}

bool parser_resolve(struct parser *parser, const char *text, size_t len, struct ptx_term *term)
{
    const struct symbol *symbol = dict_find(&parser->module->texts, text, len);
    int32_t plain = symbol ? symbol->plain : 0;
    int64_t number = 0;
    int32_t family = find_family(parser, text, len, &number);
    if (!plain && !family)
        return false;

    struct binding *binding = &parser->bindings[(plain > family ? plain : family) - 1];
    if (binding->kind == PTX_TERM_LABEL || binding->kind == PTX_TERM_TARGETS)
        return false;
    if (binding->kind == PTX_TERM_REGISTER && !binding->family && binding->index == PTX_NONE)
        binding->index = add_register(parser, binding);
    term->kind = binding->kind;
    term->index = binding->kind == PTX_TERM_REGISTER && binding->family
                      ? member_of(parser, binding, number)
                      : binding->index;
    return true;
}

void parser_leave_loose(struct parser *parser, const struct symbol *symbol, bool is_target,
                        size_t place)
{
    if (symbol &&
        parser_allocated(parser, array_reserve(&parser->loose_ends, &parser->loose_end_capacity,
                                               parser->loose_end_count + 1,
                                               sizeof(*parser->loose_ends)) == 0))
        parser->loose_ends[parser->loose_end_count++] =
            (struct loose_end){symbol, is_target, (uint32_t)place, parser->token.line};
}

struct scope parser_open_scope(const struct parser *parser)
{
    return (struct scope){parser->binding_count, parser->loose_end_count};
}

/* A label is known in all of its scope, also above itself, so uses of it wait until here. */
static bool tie(struct parser *parser, struct scope scope, const struct loose_end *end)
{
    if ((size_t)end->symbol->plain <= scope.first_binding)
        return false;
    const struct binding *binding = &parser->bindings[end->symbol->plain - 1];
    if (end->is_target && binding->kind == PTX_TERM_LABEL) {
        parser->function->targets[end->place] = binding->index;
        return true;
    }
    if (end->is_target || (binding->kind != PTX_TERM_LABEL && binding->kind != PTX_TERM_TARGETS))
        return false;
    struct ptx_term *term = &parser->function->terms[end->place];
    term->kind = binding->kind;
    term->index = binding->index;
    term->value = binding->value;
    return true;
}

void parser_close_scope(struct parser *parser, struct scope scope)
{
    size_t kept = scope.first_loose_end;
    for (size_t i = kept; parser->status == 0 && i < parser->loose_end_count; i++)
        if (!tie(parser, scope, &parser->loose_ends[i]))
            parser->loose_ends[kept++] = parser->loose_ends[i];
    parser->loose_end_count = kept;

    while (parser->binding_count > scope.first_binding) {
        const struct binding *binding = &parser->bindings[--parser->binding_count];
        *(binding->family ? &binding->symbol->family : &binding->symbol->plain) = binding->hidden;
    }
}

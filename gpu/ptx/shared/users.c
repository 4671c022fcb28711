#include "gpu/ptx/shared/users.h"

#include <errno.h>
#include <stdlib.h>

#include "base/array.h"

enum {
    STEPS_A_USE = 256,
};

static int32_t variable_node(const struct ptx_module *module, int32_t variable)
{
    return (int32_t)module->function_count + variable;
}

static int32_t indirect_node(const struct ptx_module *module)
{
    return (int32_t)(module->function_count + module->variable_count);
}

static int add_use(struct ptx_users *users, int32_t node, int32_t user)
{
    int32_t last = users->last_use[node];
    if (last && users->uses[last - 1].user == user)
        return 0;
    if (array_reserve(&users->uses, &users->use_capacity, users->use_count + 1,
                      sizeof(*users->uses)) < 0)
        return -ENOMEM;
    users->uses[users->use_count++] = (struct ptx_use){user, last};
    users->last_use[node] = (int32_t)users->use_count;
    return 0;
}

/* The callee stands after the list of results, if there is one. A name that is not declared above
 * the call is neither a function nor a register. */
static int32_t callee_node(const struct ptx_module *module, const struct ptx_function *function,
                           const struct ptx_instruction *call)
{
    const struct ptx_term *terms = ptx_terms(function, call);
    for (size_t i = 0; i < call->term_count; i++) {
        if (terms[i].kind == PTX_TERM_FUNCTION)
            return terms[i].index;
        if (terms[i].kind == PTX_TERM_REGISTER && !terms[i].written)
            return indirect_node(module);
    }
    return PTX_NONE;
}

/* Except in debug code, ptxas takes the holding of any function's address for an indirect call. */
static int32_t operand_node(const struct ptx_module *module, const struct ptx_term *term)
{
    bool is_variable = term->kind == PTX_TERM_VARIABLE;
    if (is_variable && module->variables[term->index].space == PTX_SPACE_SHARED)
        return variable_node(module, term->index);
    bool holds = is_variable
                     ? module->variables[term->index].holds_function
                     : term->kind == PTX_TERM_FUNCTION && !module->functions[term->index].entry;
    return holds && !module->debug ? indirect_node(module) : PTX_NONE;
}

static int add_instruction(struct ptx_users *users, int32_t user,
                           const struct ptx_instruction *instruction)
{
    const struct ptx_module *module = users->module;
    const struct ptx_function *function = &module->functions[user];
    if (instruction->mnemonic->control == PTX_CALLS) {
        int32_t callee = callee_node(module, function, instruction);
        return callee == PTX_NONE ? 0 : add_use(users, callee, user);
    }
    const struct ptx_term *terms = ptx_terms(function, instruction);
    for (size_t i = 0; i < instruction->term_count; i++) {
        int32_t node = operand_node(module, &terms[i]);
        if (terms[i].kind == PTX_TERM_VARIABLE)
            users->named[terms[i].index] = true;
        if (node != PTX_NONE && add_use(users, node, user) < 0)
            return -ENOMEM;
    }
    return 0;
}

static int add_function(struct ptx_users *users, int32_t index)
{
    const struct ptx_function *function = &users->module->functions[index];
    int rc = 0;
    if (function->alias_of != PTX_NONE)
        rc = add_use(users, function->alias_of, index);
    if (rc == 0 && function->address_taken && !function->entry)
        rc = add_use(users, index, indirect_node(users->module));
    for (size_t i = 0; rc == 0 && i < function->instruction_count; i++)
        rc = add_instruction(users, index, &function->instructions[i]);
    return rc;
}

int ptx_users_build(struct ptx_users *users, const struct ptx_module *module)
{
    size_t nodes = (size_t)indirect_node(module) + 1;
    *users = (struct ptx_users){
        .module = module,
        .last_use = calloc(nodes, sizeof(*users->last_use)),
        .named = calloc(nodes, sizeof(*users->named)),
        .incomplete = calloc(nodes, sizeof(*users->incomplete)),
        .seen = calloc(nodes, sizeof(*users->seen)),
        .found = calloc(2 * nodes, sizeof(*users->found)),
    };
    if (!users->last_use || !users->named || !users->incomplete || !users->seen || !users->found)
        return -ENOMEM;

    int rc = 0;
    for (int32_t i = 0; rc == 0 && i < (int32_t)module->function_count; i++)
        rc = add_function(users, i);
    for (int32_t i = 0; rc == 0 && i < (int32_t)module->variable_count; i++)
        if (module->variables[i].space == PTX_SPACE_SHARED &&
            module->variables[i].function != PTX_NONE)
            rc = add_use(users, variable_node(module, i), module->variables[i].function);
    users->steps_left = STEPS_A_USE * (int64_t)(users->use_count + nodes);
    return rc;
}

void ptx_users_free(struct ptx_users *users)
{
    free(users->last_use);
    free(users->uses);
    free(users->named);
    free(users->incomplete);
    free(users->seen);
    free(users->found);
    *users = (struct ptx_users){0};
}

static void find_direct(struct ptx_users *users, int32_t node)
{
    for (int32_t use = users->last_use[node]; use; use = users->uses[use - 1].previous) {
        int32_t user = users->uses[use - 1].user;
        users->steps_left--;
        if (users->seen[user] != users->searches)
            users->found[users->found_count++] = user;
        users->seen[user] = users->searches;
    }
}

/* The second half of `found` is its stack. Uses are dropped, so that none is followed twice. */
static void abandon_callers(struct ptx_users *users, int32_t function)
{
    int32_t *stack = users->found + indirect_node(users->module) + 1;
    size_t depth = 0;
    stack[depth++] = function;
    while (depth) {
        int32_t node = stack[--depth];
        for (int32_t use = users->last_use[node]; use; use = users->uses[use - 1].previous) {
            int32_t user = users->uses[use - 1].user;
            if (!users->incomplete[user])
                stack[depth++] = user;
            users->incomplete[user] = true;
        }
        users->last_use[node] = 0;
    }
}

void ptx_users_find(struct ptx_users *users, int32_t variable)
{
    bool spent = users->steps_left < 0;
    users->searches++;
    users->found_count = 0;
    find_direct(users, variable_node(users->module, variable));

    size_t kept = 0;
    for (size_t i = 0; i < users->found_count; i++) {
        int32_t node = users->found[i];
        if (spent)
            abandon_callers(users, node);
        else
            find_direct(users, node);
        if (node != indirect_node(users->module))
            users->found[kept++] = node;
    }
    users->found_count = kept;
}

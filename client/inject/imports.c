#include "client/inject/imports.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#elif defined(__aarch64__)
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#else
#define IS_IMPORT(type) false
#endif

enum {
    OBJECTS_MAX = 16
};

struct object {
    char *name; /* "": the program */
    void *handle;
    uintptr_t base;
    const ElfW(Dyn) * dynamic;
    uintptr_t sealed_from; /* the pages that the loader made read-only */
    uintptr_t sealed_to;
};

struct importers {
    const char *library;
    struct object objects[OBJECTS_MAX];
    size_t count;
};

static uintptr_t page_of(uintptr_t address)
{
    return address & ~((uintptr_t)getpagesize() - 1);
}

static uintptr_t value_of(const struct object *object, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates these entries in some objects and not in others. */
static const void *table_of(const struct object *object, ElfW(Sxword) tag)
{
    uintptr_t address = value_of(object, tag);
    return (const void *)(address < object->base ? address + object->base : address);
}

static bool needs(const struct object *object, const char *library)
{
    const char *strings = table_of(object, DT_STRTAB);
    for (const ElfW(Dyn) *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strncmp(strings + entry->d_un.d_val, library, strlen(library)) == 0)
            return true;
    return false;
}

static int collect(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct importers *importers = context;
    struct object object = {.base = info->dlpi_addr};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.base + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC) {
            object.dynamic = (const ElfW(Dyn) *)start;
        } else if (segment->p_type == PT_GNU_RELRO) {
            object.sealed_from = page_of(start);
            object.sealed_to = page_of(start + segment->p_memsz);
        }
    }
    if (object.dynamic && needs(&object, importers->library)) {
        object.name = strdup(info->dlpi_name);
        if (object.name)
            importers->objects[importers->count++] = object;
    }
    return importers->count == OBJECTS_MAX;
}

static void rewrite(const struct object *object, uintptr_t slot, void (*replacement)(void))
{
    bool sealed = slot >= object->sealed_from && slot < object->sealed_to;
    void *page = (void *)page_of(slot);
    if (sealed && mprotect(page, (size_t)getpagesize(), PROT_READ | PROT_WRITE) != 0)
        return;
    __atomic_store_n((uintptr_t *)slot, (uintptr_t)replacement, __ATOMIC_RELEASE);
    if (sealed)
        (void)mprotect(page, (size_t)getpagesize(), PROT_READ);
}

/* Looks where the loader does: in the global scope, and then in what the object needs. */
static bool reaches_original(const struct object *object, const struct redirection *redirection)
{
    void *bound = dlsym(RTLD_DEFAULT, redirection->symbol);
    if (!bound)
        bound = dlsym(object->handle, redirection->symbol);
    return (uintptr_t)bound == (uintptr_t)redirection->original;
}

static void redirect_table(const struct object *object, ElfW(Sxword) table, ElfW(Sxword) table_size,
                           const struct redirection *redirections, size_t count)
{
    const ElfW(Rela) *entries = table_of(object, table);
    const ElfW(Sym) *symbols = table_of(object, DT_SYMTAB);
    const char *strings = table_of(object, DT_STRTAB);
    size_t entry_count = value_of(object, table_size) / sizeof(*entries);

    for (size_t i = 0; i < entry_count; i++) {
        if (!IS_IMPORT(ELF64_R_TYPE(entries[i].r_info)))
            continue;
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
        for (size_t j = 0; j < count && symbol->st_shndx == SHN_UNDEF; j++)
            if (strcmp(strings + symbol->st_name, redirections[j].symbol) == 0 &&
                reaches_original(object, &redirections[j]))
                rewrite(object, object->base + entries[i].r_offset, redirections[j].replacement);
    }
}

void imports_redirect(const char *library, const struct redirection *redirections, size_t count)
{
    struct importers importers = {.library = library};
    (void)dl_iterate_phdr(collect, &importers);

    for (size_t i = 0; i < importers.count; i++) {
        /* Opening it waits for a thread that is still relocating it, and keeps it in place. */
        struct object *object = &importers.objects[i];
        void *handle = dlopen(*object->name ? object->name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        object->handle = handle;
        struct link_map *loaded;
        if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 &&
            loaded->l_ld == object->dynamic) {
            redirect_table(object, DT_JMPREL, DT_PLTRELSZ, redirections, count);
            redirect_table(object, DT_RELA, DT_RELASZ, redirections, count);
        }
        if (handle)
            (void)dlclose(handle);
        free(object->name);
    }
}

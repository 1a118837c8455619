#include "plugin/elf_note.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

#include "sdk/checked.h"

#if defined(__x86_64__)
#define THIS_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define THIS_MACHINE EM_AARCH64
#else
#error "name this machine's ELF id"
#endif

#define REMEDY_THIS_MACHINE "install the plugin's build for this machine"

static const char *machine_name(unsigned machine)
{
    switch (machine) {
    case EM_X86_64:
        return "x86-64";
    case EM_AARCH64:
        return "aarch64";
    case EM_RISCV:
        return "RISC-V";
    case EM_PPC64:
        return "PowerPC";
    default:
        return "an unknown processor";
    }
}

/* The system's loader maps what the headers describe without looking at the file's size, and then takes a SIGBUS. */
static tenon_status check_inside(const tenon_mapping *file, uint64_t offset, uint64_t bytes, tenon_fault *fault)
{
    if (tenon_sum(offset, bytes) <= file->bytes)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_DAMAGED, "copy or install the plugin again",
                      "it is truncated: it has %" PRIu64 " bytes, but needs at least %" PRIu64, file->bytes,
                      tenon_sum(offset, bytes));
}

static tenon_status read_header(const tenon_mapping *file, Elf64_Ehdr *header, tenon_fault *fault)
{
    if (file->bytes < SELFMAG || memcmp(file->data, ELFMAG, SELFMAG) != 0)
        return tenon_fail(fault, TENON_ERR_DAMAGED, "remove it, or install the plugin's build for Linux", "it is %s",
                          file->bytes == 0 ? "empty" : "not an ELF shared library");
    TENON_TRY(check_inside(file, 0, sizeof *header, fault));
    memcpy(header, file->data, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_THIS_MACHINE,
                          "it is built for another machine, a %s one, and this is %s",
                          header->e_ident[EI_CLASS] != ELFCLASS64 ? "32-bit" : "big-endian",
                          machine_name(THIS_MACHINE));
    if (header->e_type != ET_DYN || header->e_phentsize != sizeof(Elf64_Phdr))
        return tenon_fail(fault, TENON_ERR_DAMAGED, "build it with tenon_add_arch() or tenon_add_backend()",
                          "it is an ELF file, but not a shared library");
    return check_inside(file, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), fault);
}

/* `*budget` is the bytes of notes that may still be read, since segments can all name the same ones. */
static void search_notes(const tenon_mapping *file, const Elf64_Phdr *segment, uint64_t *budget, struct elf_note *note)
{
    const unsigned char *notes = file->data + segment->p_offset;
    const uint64_t bytes = tenon_min(segment->p_filesz, *budget);
    const uint64_t alignment = segment->p_align == 8 ? 8 : 4;
    *budget -= bytes;

    Elf64_Nhdr header;
    for (uint64_t at = 0; at + sizeof header <= bytes && !note->text;) {
        memcpy(&header, notes + at, sizeof header);
        const uint64_t owner_at = at + sizeof header;
        const uint64_t text_at = tenon_round_up(owner_at + header.n_namesz, alignment);
        if (text_at + header.n_descsz > bytes)
            return;
        if (header.n_type == TENON_NOTE_MANIFEST && header.n_namesz == sizeof TENON_NOTE_OWNER &&
            memcmp(notes + owner_at, TENON_NOTE_OWNER, sizeof TENON_NOTE_OWNER) == 0) {
            note->text = (const char *)notes + text_at;
            note->length = strnlen(note->text, header.n_descsz);
        }
        at = tenon_round_up(text_at + header.n_descsz, alignment);
    }
}

tenon_status elf_find_manifest(const tenon_mapping *file, struct elf_note *note, tenon_fault *fault)
{
    *note = (struct elf_note){0};
    Elf64_Ehdr header;
    TENON_TRY(read_header(file, &header, fault));

    uint64_t budget = file->bytes;
    uint64_t needed = tenon_sum(header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize);
    for (uint64_t index = 0; index < header.e_phnum; index++) {
        Elf64_Phdr segment;
        memcpy(&segment, file->data + header.e_phoff + index * sizeof segment, sizeof segment);
        const uint64_t end = segment.p_filesz > 0 ? tenon_sum(segment.p_offset, segment.p_filesz) : 0;
        needed = tenon_max(needed, end);
        if (segment.p_type == PT_NOTE && end > 0 && end <= file->bytes)
            search_notes(file, &segment, &budget, note);
    }
    TENON_TRY(check_inside(file, 0, needed, fault));
    if (header.e_machine != THIS_MACHINE)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, REMEDY_THIS_MACHINE,
                          "it is built for another machine, %s (ELF id %u), and this is %s",
                          machine_name(header.e_machine), header.e_machine, machine_name(THIS_MACHINE));
    if (!note->text)
        return tenon_fail(fault, TENON_ERR_PLUGIN, "build it with tenon_add_arch() or tenon_add_backend()",
                          "it has no manifest, so it is not a tenon plugin");
    return TENON_OK;
}

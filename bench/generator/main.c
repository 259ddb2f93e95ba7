#include <stdio.h>
#include <stdlib.h>

#include "generator.h"

enum { FEWEST = 100, MOST = 500000000 };

static const struct kind {
    const char *name, *content;
    void (*write)(uint32_t count);
} kinds[] = {
    {"graph", "a Java heap dump like an app's, encoded as ART does", write_graph},
    {"chain", "the same, with most objects in one linked list", write_chain},
    {"shuffled", "the objects of `graph`, with their ids in random order", write_shuffled},
    {"list", "one linked list", write_list},
    {"zigzag", "one linked list in which two classes take turns", write_zigzag},
    {"star", "one array and its elements", write_star},
    {"roots", "roots that refer to nothing", write_roots},
    {"profile", "20 continuous dumps of two heaps; COUNT is their call stacks", write_profile},
    {"dumps", "two heaps with 100 call stacks; COUNT is their dumps", write_long_profile},
    {"processes", "3 dumps of two such heaps in each of COUNT processes", write_processes},
};

static void write_process(void)
{
    enum { PROCESSES = 1, PROCESS_PID = 1, PARENT_PID = 2, COMMAND_LINE = 3 };
    struct hs_buffer process = new_buffer();
    struct hs_buffer tree = new_buffer();
    put_number(&process, PROCESS_PID, PID);
    put_number(&process, PARENT_PID, 1);
    put_text(&process, COMMAND_LINE, "com.example.app");
    put_nested(&tree, PROCESSES, &process);
    write_packet(HS_PACKET_PROCESS_TREE, &tree, 1000, 0);
}

static int usage(void)
{
    fprintf(stderr, "usage: generate KIND COUNT > TRACE\n\nCOUNT is from %d to %d objects. KIND is:\n",
            FEWEST, MOST);
    for (const struct kind *kind = kinds; kind < kinds + HS_COUNT(kinds); kind++)
        fprintf(stderr, "  %-9s %s\n", kind->name, kind->content);
    return 1;
}

int main(int argc, char **argv)
{
    char *rest = NULL;
    long count = argc == 3 ? strtol(argv[2], &rest, 10) : 0;
    if (count < FEWEST || count > MOST || *rest)
        return usage();
    for (const struct kind *kind = kinds; kind < kinds + HS_COUNT(kinds); kind++) {
        if (strcmp(kind->name, argv[1]) != 0)
            continue;
        write_process();
        kind->write((uint32_t)count);
        if (fflush(stdout) == 0 && !ferror(stdout))
            return 0;
        perror("generate");
        return 1;
    }
    return usage();
}

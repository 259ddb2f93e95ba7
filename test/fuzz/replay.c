/* Stands in for libFuzzer, so that any compiler can run a target on the files that are named. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* The input has a block of exactly its size, so that a sanitizer sees a read past it. */
static void replay(const char *path)
{
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rbe");
    struct stat status = {0};
    require(file && fstat(fileno(file), &status) == 0, "the file cannot be opened");
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(HS_MAX(size, 1));
    require(data && fread(data, 1, size, file) == size, "the file cannot be read");
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return 0;
}

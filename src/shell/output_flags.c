#include "shell/output_flags.h"

const struct flag force_flag = {"force", "", NULL, "Let the output replace any file but an input"};
const struct flag output_file_flag = {"output", "o", "FILE", "Where to write; - is standard output"};

struct output_place place_at(const char *path, const struct arguments *arguments)
{
    return (struct output_place){path, .is_forced = flag_value(arguments, &force_flag)};
}

struct output_place place_named(const char *path, const struct arguments *arguments)
{
    struct output_place place = place_at(path, arguments);
    place.is_named = true;
    return place;
}

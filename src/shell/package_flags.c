#include "shell/package_flags.h"

static const struct flag add_flag = {"add-sql-package", "", "DIR[@NAME]",
                                     "Make DIR/x/y.sql the module NAME.x.y", FLAG_REPEATABLE};
static const struct flag override_flag = {"override-sql-package", "", "DIR[@NAME]",
                                          "The same, in place of package NAME", FLAG_REPEATABLE};
const struct flag *const package_flags[] = {&add_flag, &override_flag, NULL};

bool packages_read_flags(struct packages *packages, const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        struct given_flag given = arguments->given[i];
        if ((given.flag == &add_flag || given.flag == &override_flag) &&
            !packages_read(packages, given.value, given.flag == &override_flag))
            return false;
    }
    return true;
}

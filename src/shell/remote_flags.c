#include "shell/remote_flags.h"

const struct flag remote_flag = {"remote", "", "NAME|URL", "Ask this server, and name no TRACE"};
const struct flag token_flag = {"token-file", "", "FILE", "With --remote URL: send the token in FILE"};
const struct flag *const remote_flags[] = {&remote_flag, &token_flag, NULL};

/* The heap of anonymous mappings. They are few and large, so every one is recorded. */
#ifndef RECORD_PRELOAD_MAPPINGS_H
#define RECORD_PRELOAD_MAPPINGS_H

void mappings_open(void);

/* In a new child. */
void mappings_forget(void);

#endif

/* Opens an address in the user's browser. */
#ifndef EXPLORER_BROWSER_H
#define EXPLORER_BROWSER_H

/* Runs $BROWSER, or xdg-open if there is a display, and does not wait for it. The address has been printed,
 * so a failure needs no message. */
void browser_open(const char *url);

#endif

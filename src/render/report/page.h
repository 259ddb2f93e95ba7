/* What the build makes of web/: the page's policy and style, and its script. */
#ifndef HS_RENDER_REPORT_PAGE_H
#define HS_RENDER_REPORT_PAGE_H

extern const char hs_page_head_html[], hs_page_tail_html[];

#endif

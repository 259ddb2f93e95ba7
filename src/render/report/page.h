/* The files under page/. The build makes each a name of its own, so that a wrong one does not link. */
#ifndef HS_RENDER_REPORT_PAGE_H
#define HS_RENDER_REPORT_PAGE_H

extern const char hs_page_head_html[], hs_page_flame_html[], hs_page_style_css[], hs_page_script_js[];

#endif

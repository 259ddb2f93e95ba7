/* What the build makes of web/. Each file has a name of its own, so that a wrong one does not link. */
#ifndef EXPLORER_ASSETS_H
#define EXPLORER_ASSETS_H

extern const char asset_index_html[], asset_explorer_css[], asset_explorer_js[], asset_editor_js[],
    asset_icon_svg[];

#endif

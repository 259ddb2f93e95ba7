#include "sql/functions/scan_macros.h"

#include "sql/dialect/tokens.h"

void hs_quote_tokens(struct hs_bytes tokens, struct hs_buffer *out)
{
    hs_buffer_add_text(out, "'");
    for (; hs_contains(tokens, "'"); tokens = hs_after(tokens, "'")) {
        hs_buffer_add(out, hs_before(tokens, "'"));
        hs_buffer_add_text(out, "''");
    }
    hs_buffer_add(out, tokens);
    hs_buffer_add_text(out, "'");
}

static void list_columns(struct hs_bytes list, bool as_aliases, struct hs_buffer *out)
{
    struct hs_lexer lexer = hs_lexer_start(list);
    hs_lexer_take(&lexer, "(");
    hs_buffer_add_text(out, as_aliases ? "c0 AS id" : "id");
    for (unsigned column = 1; column == 1 ? !hs_lexer_is(&lexer, ")") : hs_lexer_take(&lexer, ",");
         column++) {
        hs_buffer_add_text(out, ", ");
        if (as_aliases)
            hs_buffer_format(out, "c%u AS ", column);
        hs_buffer_add(out, hs_lexer_take_item(&lexer));
    }
}

void hs_list_scan_columns(struct hs_bytes list, struct hs_buffer *out)
{
    list_columns(list, false, out);
}

void hs_list_scan_aliases(struct hs_bytes list, struct hs_buffer *out)
{
    list_columns(list, true, out);
}
